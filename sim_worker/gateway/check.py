"""The endpoint check: find out before a run what would otherwise void every episode of it."""

import threading
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from egobench.chat import ChatMessage, ChatReply, ChatRequest, EndpointError
from sim_worker.gateway.advice import blames_model_name
from sim_worker.gateway.episode import Speaker, endpoint_failure
from sim_worker.gateway.faults import Cause
from sim_worker.gateway.model import CallContext, CallFailed, RemoteModel, Retries
from sim_worker.gateway.urls import base_url_of
from sim_worker.messages import CheckJob, CheckResult, Endpoint, Engine, Failure, TokenParameter

SMALL_CAP = 16

# Someone is watching the form, so a dead endpoint is reported in a second or two.
_IMPATIENT = Retries(tries=2, tries_when_busy=4, grace_s=0)
_COUNTING = ChatRequest("", (ChatMessage("user", "Count from 1 to 40."),), SMALL_CAP)
_OTHER: dict[TokenParameter, TokenParameter] = {
    "max_tokens": "max_completion_tokens",
    "max_completion_tokens": "max_tokens",
}


def check_endpoints(
    job: CheckJob,
    engine: Engine = "builtin",
    stop: threading.Event | None = None,
    *,
    human_frame_cap: int | None = None,
) -> CheckResult | Failure:
    from sim_worker.gateway import samples  # Pillow, which the web process has no use for here

    line = CallContext(job.addresses, stop=stop or threading.Event(), retries=_IMPATIENT)
    result = CheckResult()
    speaker: Speaker = "assistant"
    try:
        if job.assistant:
            largest = samples.largest_assistant_request(job.settings, engine)
            result = _Check(job.assistant, line).run(largest)
        speaker = "human"
        if job.human:
            largest = samples.largest_human_request(job.settings, engine, human_frame_cap)
            human = _Check(job.human, line).run(largest)
            warnings = (*result.warnings, *(f"The Human: {each}" for each in human.warnings))
            result = result.model_copy(
                update={"human_token_parameter": human.token_parameter, "warnings": warnings}
            )
    except EndpointError as error:
        return endpoint_failure(speaker, str(error))
    return result


class _Check:
    def __init__(self, endpoint: Endpoint, line: CallContext) -> None:
        self._endpoint = endpoint
        self._line = line
        self._is_openai = endpoint.provider in ("openai", "openai-compatible")
        self._warnings: list[str] = []

    def run(self, largest: ChatRequest) -> CheckResult:
        """A small request first, so that a wrong key is not mistaken for a limit on size."""
        try:
            self._find_token_parameter()
        except CallFailed as failed:
            raise EndpointError(f"{failed.account} {self._diagnose(failed)}".strip()) from None
        own_cap = self._endpoint.max_tokens or largest.max_tokens
        largest = replace(largest, max_tokens=own_cap or SMALL_CAP)
        try:
            reply = self._ask(largest)
        except CallFailed as failed:
            raise EndpointError(self._explain_size(largest, failed)) from None
        if own_cap and reply.truncated and not reply.text.strip():
            self._warnings.append(
                f"The model spent all {own_cap} tokens before it said anything, which would count "
                "as silence. Raise the token cap or lower the reasoning effort."
            )
        if not (reply.truncated or reply.text.strip()):
            reason = f" ({reply.finish_reason})" if reply.finish_reason else ""
            self._warnings.append(f"The reply was empty{reason}, which would count as silence.")
        if reply.latency_s > self._endpoint.timeout_s / 2:
            self._warnings.append(
                f"The largest request took {reply.latency_s:.0f} s of the "
                f"{self._endpoint.timeout_s:.0f} s allowed. Under load it may time out."
            )
        return CheckResult(
            token_parameter=self._endpoint.token_parameter,
            latency_s=reply.latency_s,
            warnings=tuple(self._warnings),
        )

    def _ask(self, request: ChatRequest, **changes: object) -> ChatReply:
        endpoint = self._endpoint.model_copy(update={"max_tokens": request.max_tokens, **changes})
        return RemoteModel(endpoint, self._line, "check").complete(request)

    def _find_token_parameter(self) -> None:
        """Some servers refuse one of the two names, and some silently ignore it."""
        other = _OTHER[self._endpoint.token_parameter]
        switched = self._endpoint.model_copy(update={"token_parameter": other})
        try:
            reply = self._ask(_COUNTING)
        except CallFailed as failed:
            if not (self._is_openai and failed.fault.mentions(self._endpoint.token_parameter)):
                raise
            self._endpoint = switched
            reply = self._ask(_COUNTING)
        else:
            if self._is_openai and _overran(reply):
                with suppress(CallFailed):
                    if not _overran(second := self._ask(_COUNTING, token_parameter=other)):
                        self._endpoint, reply = switched, second
        if self._endpoint.max_tokens and _overran(reply):
            self._warnings.append("The endpoint ignores the token cap.")

    def _diagnose(self, failed: CallFailed) -> str:
        fault = failed.fault
        wrong_place = fault.cause in (Cause.NOT_FOUND, Cause.MALFORMED, Cause.REDIRECT)
        if not self._is_openai or not (wrong_place or fault.cause is Cause.REJECTED):
            return failed.advice
        if blames_model_name(fault):
            return self._suggest_model() or failed.advice
        url = base_url_of(self._endpoint)
        if wrong_place and not url.endswith("/v1") and self._finds_api_at(f"{url}/v1"):
            return f"The URL lacks /v1: use {url}/v1"
        return failed.advice

    def _finds_api_at(self, url: str) -> bool:
        try:
            self._ask(_COUNTING, base_url=url)
        except CallFailed as failed:
            fault = failed.fault
            return fault.cause in (Cause.KEY, Cause.REJECTED) or blames_model_name(fault)
        return True

    def _suggest_model(self) -> str:
        with suppress(CallFailed):
            if served := RemoteModel(self._endpoint, self._line, "check").served_models():
                nearest = get_close_matches(self._endpoint.model, served[:1000], n=5, cutoff=0)
                return f"Check the model's name. The nearest that it lists: {', '.join(nearest)}."
        return ""

    def _explain_size(self, largest: ChatRequest, failed: CallFailed) -> str:
        images = largest.messages[-1].images
        advice = failed.advice
        if images and failed.fault.cause in (Cause.REJECTED, Cause.NOT_FOUND, Cause.BROKEN):
            one_image = (replace(_COUNTING.messages[0], images=images[:1]),)
            try:
                self._ask(replace(_COUNTING, messages=one_image))
            except CallFailed as again:
                return (
                    f"Text works, but not a request with one image. {again.account} "
                    "Episodes need a vision model, served with image input on."
                )
            advice = f"One image works. {advice or 'Raise the limits of the server.'}"
        megabytes = sum(map(len, images)) * 4 / 3 / 1e6
        return (
            f"A small request works, but not the largest that an episode sends ({len(images)} "
            f"images, {megabytes:.1f} MB). {failed.account} {advice}"
        ).strip()


def _overran(reply: ChatReply) -> bool:
    return (reply.output_tokens or len(reply.text.split())) > 2 * SMALL_CAP
