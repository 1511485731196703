"""The endpoint check: find out before a run what would otherwise void every episode of it."""

import functools
import re
import threading
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING

from egobench.chat import ChatMessage, ChatReply, ChatRequest, EndpointError
from egobench.tracks import TRACKS
from sim_worker.gateway.advice import FIX_REASONING_PARSER, SERVE_IMAGES, blames_model_name
from sim_worker.gateway.ahead import Call, CallsAhead
from sim_worker.gateway.episode import Speaker, endpoint_failure
from sim_worker.gateway.faults import Cause
from sim_worker.gateway.model import CallContext, CallFailed, RemoteModel, Retries
from sim_worker.gateway.urls import base_url_of
from sim_worker.messages import (
    CheckJob,
    CheckResult,
    Endpoint,
    Engine,
    Failure,
    Findings,
    TokenParameter,
)

if TYPE_CHECKING:
    from sim_worker.gateway.delivery import DeliveryProof

SMALL_CAP = 16
LOWEST_DEFAULT_CAP = 1024
CALLS_AT_ONCE = 5
HEAD_START_S = 0.5
"""For the small request. A wrong key or address is refused within it, and is sent nothing large."""

# Someone is watching the form, so a dead endpoint is reported in a second or two.
_IMPATIENT = Retries(tries=2, tries_when_busy=4, grace_s=0)
_NO_ANSWER = (Cause.UNREACHABLE, Cause.TIMED_OUT)
_COUNTING = ChatRequest("", (ChatMessage("user", "Count from 1 to 40."),), SMALL_CAP)
_OTHER: dict[TokenParameter, TokenParameter] = {
    "max_tokens": "max_completion_tokens",
    "max_completion_tokens": "max_tokens",
}
_RESPONSES_ONLY = ("responses", "not a chat model", "operationnotsupported", "chat/completions")
_FILTERED = re.compile("filter|refusal|safety|prohibited|block|sensitive|guardrail|spii", re.I)
_RELAX_FILTER = (
    "Relax the deployment's filter or guardrail (Azure: Prompt Shields, for jailbreaks)."
)


def check_endpoints(
    job: CheckJob,
    engine: Engine = "builtin",
    stop: threading.Event | None = None,
    *,
    human_frame_cap: int | None = None,
    calls_at_once: int | None = None,
) -> CheckResult | Failure:
    """With fewer `calls_at_once` than the check has calls, it makes them one at a time."""
    # These load Pillow, which the web process has no use for here.
    from sim_worker.gateway import samples, world_model_check
    from sim_worker.gateway.delivery import DeliveryProof

    line = CallContext(job.addresses, stop=stop or threading.Event(), retries=_IMPATIENT)

    def run(endpoint: Endpoint, largest: ChatRequest, camera: samples.Camera) -> CheckResult:
        check = _Check(endpoint, line, (calls_at_once or CALLS_AT_ONCE) >= CALLS_AT_ONCE)
        try:
            return check.run(DeliveryProof(largest, camera, check.count, check.ask))
        finally:
            check.ahead.hang_up()

    result, settings, track = CheckResult(), job.settings, TRACKS[job.track]
    speaker: Speaker = "assistant"
    try:
        if job.assistant and job.assistant.provider == "world-model":
            result = world_model_check.check_world_model(job.assistant, job, line)
        elif job.assistant:
            largest = samples.largest_assistant_request(settings, engine)
            result = run(job.assistant, largest, samples.assistant_camera(settings, engine))
        speaker = "human"
        if job.human:
            largest = (
                samples.largest_human_request(settings, engine, human_frame_cap)
                if track.plays_taskpacks
                else world_model_check.largest_planner_request(job)
            )
            human = run(job.human, largest, samples.human_camera(settings, engine))
            warnings = (
                *result.warnings,
                *(f"The {track.partner}: {each}" for each in human.warnings),
            )
            result = result.model_copy(
                update={
                    "human_token_parameter": human.token_parameter,
                    "human_findings": human.findings,
                    "warnings": warnings,
                }
            )
    except EndpointError as error:
        return endpoint_failure(speaker, str(error), track.partner)
    return result


class _Check:
    def __init__(self, endpoint: Endpoint, line: CallContext, side_by_side: bool) -> None:
        self.ahead, self._side_by_side = CallsAhead(line), side_by_side
        # A server may have changed since an earlier check.
        self._endpoint = endpoint.model_copy(update={"findings": Findings()})
        self._line = line
        self._is_openai = endpoint.provider in ("openai", "openai-compatible")
        self._warnings: list[str] = []

    def run(self, proof: "DeliveryProof") -> CheckResult:
        """A small request first, so that a wrong key is not mistaken for a limit on size."""
        try:
            first = self._begin(proof)
        except CallFailed as failed:
            self.ahead.hang_up()
            raise EndpointError(f"{failed.account} {self._diagnose(failed)}".strip()) from None
        try:
            reply = self._find_default_cap(proof.largest)
        except CallFailed as failed:
            raise EndpointError(self._explain_size(proof.largest, failed)) from None
        self._judge(proof.largest, reply)
        # The endpoint is alive, and several large requests in a row may meet its rate limit.
        self._line = replace(self._line, retries=Retries())
        delivery = proof.run(first.input_tokens or 0, reply.input_tokens or 0)
        if not delivery.proven:
            self._warnings.append(
                "The check could not prove that the whole request reaches the model: the endpoint "
                "does not count input tokens, and the model did not repeat a planted fact. Make "
                "sure that the server neither cuts the context nor drops images."
            )
        self._learn(
            tokens_per_image=delivery.tokens_per_image, tokens_per_word=delivery.tokens_per_word
        )
        return CheckResult(
            token_parameter=self._endpoint.token_parameter,
            findings=self._endpoint.findings,
            latency_s=reply.latency_s,
            warnings=tuple(self._warnings),
        )

    def ask(self, request: ChatRequest, **changes: object) -> ChatReply:
        """Under the request's own token cap, or else the one that episodes will have."""
        endpoint, _ = call = self._call(request, **changes)
        model = RemoteModel(endpoint, self._line, "check")
        reply = self.ahead.take(call)
        # A slow reply is warned of, so it is timed again alone: it may only have queued.
        if reply and (request.max_tokens or not self._is_slow(reply)):
            reply = model.receive(request, reply)
        else:
            reply = model.complete(request)
        self._learn(starts_in_reasoning=model.conversation.starts_in_reasoning)
        return reply

    def count(self, request: ChatRequest) -> int:
        """The request's input tokens. OpenAI gives none when a small cap goes all on reasoning."""
        quick = self.ask(replace(request, max_tokens=SMALL_CAP))
        return quick.input_tokens or self.ask(request).input_tokens or 0

    def _call(self, request: ChatRequest, **changes: object) -> Call:
        cap = request.max_tokens or self._endpoint.max_tokens
        return self._endpoint.model_copy(update={"max_tokens": cap, **changes}), request

    def _begin(self, proof: "DeliveryProof") -> ChatReply:
        """Find the API. Unless that fails at once, the later calls are sent meanwhile."""
        if not self._side_by_side:
            return self._find_api()
        counted = (replace(each, max_tokens=SMALL_CAP) for each in proof.counted_if_whole())
        later = (proof.largest, *counted)
        timer = threading.Timer(HEAD_START_S, self.ahead.send, [map(self._call, later)])
        self._line = replace(self._line, on_send=functools.cache(timer.start))
        try:
            first = self._find_api()
        except CallFailed as failed:
            timer.cancel()
            if not self.ahead.were_sent or failed.fault.cause in _NO_ANSWER:
                raise
            first = self._find_api()  # alone, this time
        timer.cancel()
        if first.input_tokens:
            self.ahead.send(map(self._call, later))
        # Those calls may use up a rate limit, which the largest must then be able to wait out.
        patient = replace(_IMPATIENT, tries_when_busy=7, grace_s=Retries.grace_s)
        self._line = replace(self._line, retries=patient)
        return first

    def _is_slow(self, reply: ChatReply) -> bool:
        return reply.latency_s > self._endpoint.timeout_s / 2

    def _learn(self, **facts: object) -> None:
        findings = self._endpoint.findings.model_copy(update=facts)
        self._endpoint = self._endpoint.model_copy(update={"findings": findings})

    def _judge(self, largest: ChatRequest, reply: ChatReply) -> None:
        empty = not reply.text.strip()
        if _is_blocked(reply):
            raise EndpointError(self._explain_filter(largest, reply))
        if reply.reasoning_only:
            raise EndpointError(
                "The model's answer came only in reasoning_content, and content was empty, so "
                f"every turn would count as silence. {FIX_REASONING_PARSER}"
            )
        if reply.truncated:
            cap = self._endpoint.max_tokens
            spent = f"all {cap} tokens" if cap else "all the tokens that it may have by default"
            outcome = (
                "before it said anything, which would count as silence"
                if empty
                else "on a question that takes one word, and was cut off"
            )
            self._warnings.append(
                f"The model spent {spent} {outcome}. Raise the token cap or lower the reasoning "
                "effort."
            )
        elif empty:
            reason = f" ({reply.finish_reason})" if reply.finish_reason else ""
            self._warnings.append(f"The reply was empty{reason}, which would count as silence.")
        if self._is_slow(reply):
            self._warnings.append(
                f"The largest request took {reply.latency_s:.0f} s of the "
                f"{self._endpoint.timeout_s:.0f} s allowed. Under load it may time out."
            )

    def _explain_filter(self, largest: ChatRequest, reply: ChatReply) -> str:
        blocked = "the check's harmless request"
        if not _is_blocked(self.ask(replace(largest, system=""))):
            blocked = "Egoboard's own system prompt"
        return (
            f"The endpoint's content filter blocks {blocked} ({reply.finish_reason}), so turns "
            f"would count as silence. {_RELAX_FILTER}"
        )

    def _find_api(self) -> ChatReply:
        """Chat Completions, or Responses for a model that is served only there."""
        try:
            return self._find_token_parameter()
        except CallFailed as failed:
            told = failed.fault.mentions(*_RESPONSES_ONLY)
            no_route = failed.fault.cause is Cause.NOT_FOUND and not blames_model_name(failed.fault)
            if not (self._is_openai and (told or no_route)):
                raise
            self._learn(responses_api=True)
            try:
                return self._try_responses()
            except CallFailed as again:
                if again.fault.cause not in (Cause.NOT_FOUND, Cause.MALFORMED):
                    raise
            self._learn(responses_api=False)
            raise

    def _try_responses(self) -> ChatReply:
        try:
            return self.ask(_COUNTING)
        except CallFailed as failed:
            if not failed.fault.mentions("temperature"):  # as all of OpenAI's such models do
                raise
        self._learn(refuses_temperature=True)
        self._warnings.append("The model refuses a temperature, so it is sent none.")
        return self.ask(_COUNTING)

    def _find_default_cap(self, largest: ChatRequest) -> ChatReply:
        """Anthropic's API needs a cap, and some of the models behind it allow only a small one."""
        ours = self._endpoint.provider == "anthropic" and not self._endpoint.max_tokens
        while True:
            cap = self._endpoint.findings.default_max_tokens
            try:
                return self.ask(largest)
            except CallFailed as failed:
                too_high = failed.fault.mentions("max_tokens", "max_completion_tokens", str(cap))
                if not (ours and too_high and cap > LOWEST_DEFAULT_CAP):
                    raise
            self._learn(default_max_tokens=cap // 2)

    def _find_token_parameter(self) -> ChatReply:
        """Some servers refuse one of the two names, and some silently ignore it."""
        other = _OTHER[self._endpoint.token_parameter]
        switch = {"token_parameter": other}
        try:
            reply = self.ask(_COUNTING)
        except CallFailed as failed:
            if not (self._is_openai and failed.fault.mentions(self._endpoint.token_parameter)):
                raise
            self._endpoint = self._endpoint.model_copy(update=switch)
            reply = self.ask(_COUNTING)
        else:
            if self._is_openai and _overran(reply):
                with suppress(CallFailed):
                    if not _overran(second := self.ask(_COUNTING, token_parameter=other)):
                        self._endpoint, reply = self._endpoint.model_copy(update=switch), second
        if self._endpoint.max_tokens and _overran(reply):
            self._warnings.append("The endpoint ignores the token cap.")
        return reply

    def _diagnose(self, failed: CallFailed) -> str:
        fault = failed.fault
        wrong_place = fault.cause in (Cause.NOT_FOUND, Cause.MALFORMED, Cause.REDIRECT)
        if not self._is_openai or not (wrong_place or fault.cause is Cause.REJECTED):
            return failed.advice
        if blames_model_name(fault):
            return self._suggest_model() or failed.advice
        url = base_url_of(self._endpoint)
        if wrong_place and not re.search(r"/v1$|\?", url) and self._finds_api_at(f"{url}/v1"):
            return f"The URL lacks /v1: use {url}/v1"
        return failed.advice

    def _finds_api_at(self, url: str) -> bool:
        try:
            self.ask(_COUNTING, base_url=url)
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
        images = tuple(image for message in largest.messages for image in message.images)
        advice = failed.advice
        if failed.fault.cause in (Cause.REJECTED, Cause.KEY):  # a guardrail's is often a 403
            try:
                self.ask(replace(_COUNTING, system=largest.system))
            except CallFailed as again:
                return (
                    "A small request works, but not with Egoboard's own system prompt. "
                    f"{again.account} If a content filter blocked it: {_RELAX_FILTER}"
                )
        if images and failed.fault.cause in (Cause.REJECTED, Cause.NOT_FOUND, Cause.BROKEN):
            one_image = (replace(_COUNTING.messages[0], images=images[:1]),)
            try:
                self.ask(replace(_COUNTING, messages=one_image))
            except CallFailed as again:
                account = f"Text works, but not a request with one image. {again.account}"
                return f"{account} {SERVE_IMAGES}"
            advice = f"One image works. {advice or 'Raise the limits of the server.'}"
        megabytes = sum(map(len, images)) * 4 / 3 / 1e6
        return (
            f"A small request works, but not the largest that an episode sends ({len(images)} "
            f"images, {megabytes:.1f} MB). {failed.account} {advice}"
        ).strip()


def _is_blocked(reply: ChatReply) -> bool:
    return _FILTERED.search(reply.finish_reason) is not None


def _overran(reply: ChatReply) -> bool:
    return (reply.output_tokens or len(reply.text.split())) > 2 * SMALL_CAP
