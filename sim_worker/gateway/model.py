"""A model behind an endpoint: guarded, timed and retried."""

import random
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar
from uuid import uuid4

import httpx2
from tenacity import RetryCallState, Retrying, retry_if_exception

from egobench.chat import ChatModel, ChatReply, ChatRequest, EndpointError
from sim_worker.gateway.addresses import check_address
from sim_worker.gateway.advice import advise
from sim_worker.gateway.cleaning import clean_quote, clean_reply, clean_text
from sim_worker.gateway.conversation import ConversationMonitor
from sim_worker.gateway.error_replies import models_own_result
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.gateway.providers import adapter_for
from sim_worker.gateway.sockets import Deadline, Network
from sim_worker.gateway.transport import GuardedTransport
from sim_worker.gateway.urls import base_url_of, split_api_version
from sim_worker.messages import AddressPolicy, Endpoint
from taskpacks.errors import InputError

_T = TypeVar("_T")

# Finish reasons that are the server's doing: vLLM's and SGLang's, routers', Z.ai's and DeepSeek's.
_GAVE_UP = re.compile("abort|error|cancel|timeout|insufficient_system_resource", re.IGNORECASE)


@dataclass(frozen=True)
class Retries:
    tries: int = 6
    tries_when_busy: int = 12
    tries_when_input_is_lost: int = 2
    first_wait_s: float = 0.5
    longest_wait_s: float = 30.0
    grace_s: float = 180.0

    def budget_s(self, endpoint: Endpoint) -> float:
        """The most that one call takes, with all its tries and waits."""
        return 2 * endpoint.timeout_s + self.grace_s


@dataclass(frozen=True)
class CallContext:
    """What all of a job's calls share."""

    addresses: AddressPolicy
    conversation: str = field(default_factory=lambda: uuid4().hex)
    stop: threading.Event = field(default_factory=threading.Event)
    """Setting it hangs up."""
    retries: Retries = field(default_factory=Retries)
    network: Network = field(default_factory=Network)
    on_send: Callable[[], None] = lambda: None
    """Told as each try's request leaves, which may be seconds after an SDK began to load."""
    on_overload: Callable[[], None] = lambda: None
    """Told, on the calling thread, of each try that finds the endpoint busy or too slow."""


Role = Literal["assistant", "human", "notes", "check"]


class CallFailed(EndpointError):
    def __init__(self, fault: Fault, endpoint: Endpoint) -> None:
        said = f": “{fault.said}”" if fault.said else ""
        self.fault = fault
        full_stop = "" if said.endswith(".”") else "."
        self.account = f"{fault.summary.removesuffix('.')}{said}{full_stop}"
        self.advice = advise(fault, endpoint)
        super().__init__(f"{self.account} {self.advice}".strip())


class RemoteModel:
    def __init__(self, endpoint: Endpoint, line: CallContext, role: Role = "assistant") -> None:
        self.turn = 0
        """The number that the next call carries."""
        self.conversation = ConversationMonitor(endpoint.findings)
        self._endpoint = endpoint
        self._line = line
        self._role = role
        self._key = endpoint.api_key.get_secret_value().strip()

    def complete(self, request: ChatRequest) -> ChatReply:
        adapter = adapter_for(self._endpoint)
        cache = self._role == "assistant" and self.conversation.is_worth_caching(request)
        request = replace(
            request,
            max_tokens=self._endpoint.max_tokens or request.max_tokens,
            cache=request.cache or cache,
        )
        started = time.monotonic()

        def send(http: httpx2.Client, endpoint: Endpoint) -> ChatReply:
            nonlocal started
            started = time.monotonic()
            reply = clean_reply(adapter.send(http, endpoint, request), self._key)
            if _GAVE_UP.search(reply.finish_reason):
                summary = "The endpoint failed while it was generating"
                raise Fault(Cause.BROKEN, summary, said=reply.finish_reason)
            self.conversation.check_count(request, reply)
            return reply

        try:
            reply = self._call(send)
        except CallFailed as failed:
            if (result := models_own_result(failed.fault)) is None:
                raise
            reply = result
        return self.receive(request, replace(reply, latency_s=round(time.monotonic() - started, 3)))

    def receive(self, request: ChatRequest, reply: ChatReply) -> ChatReply:
        """End a turn with its raw reply, fresh or replayed. Gives the reply for the episode."""
        self.turn += 1
        reply = self.conversation.add(request, reply)
        # Taking markup out may have joined the halves of an echoed key.
        return replace(reply, text=clean_text(reply.text, self._key))

    def served_models(self) -> list[str]:
        """The names that an OpenAI-compatible server lists."""

        def send(http: httpx2.Client, endpoint: Endpoint) -> list[str]:
            url, query = split_api_version(endpoint.base_url)
            rows = http.get(f"{url}/models", params=query).json()["data"]
            return [clean_quote(row["id"], self._key)[:100] for row in rows]

        return self._call(send)

    def _call(self, send: Callable[[httpx2.Client, Endpoint], _T]) -> _T:
        endpoint = self._checked_endpoint()
        end = time.monotonic() + self._line.retries.budget_s(endpoint)
        retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, Fault) and error.may_pass),
            wait=self._wait_s,
            stop=lambda state: self._tried_enough(state, end),
            sleep=self._pause,
            after=self._report_overload,
            reraise=True,
        )
        try:
            return retrying(lambda: self._try(send, endpoint, end))
        except Fault as fault:
            summary = clean_quote(fault.summary, self._key)
            if (tries := retrying.statistics["attempt_number"]) > 1:
                summary = f"{summary} ({tries} tries)"
            said = clean_quote(fault.said, self._key)
            code = clean_quote(fault.code, self._key)
            clean = Fault(fault.cause, summary, said=said, status=fault.status, code=code)
        # Raised out here, so that the error keeps no link to the one that may quote the key.
        raise CallFailed(clean, endpoint)

    def _checked_endpoint(self) -> Endpoint:
        try:
            url = base_url_of(self._endpoint)
            check_address(url, self._line.addresses)
            if not (self._key.isascii() and self._key.isprintable()):
                raise InputError("The key holds a character that no key has. Paste it again.")
        except InputError as error:
            raise CallFailed(Fault(Cause.REFUSED_ADDRESS, str(error)), self._endpoint) from None
        return self._endpoint.model_copy(update={"base_url": url})

    def _try(
        self, send: Callable[[httpx2.Client, Endpoint], _T], endpoint: Endpoint, end: float
    ) -> _T:
        line = self._line
        headers = adapter_for(endpoint).headers(self._key, endpoint.base_url) | {
            "Egoboard-Episode": line.conversation,
            "Egoboard-Role": self._role,
            "Egoboard-Turn": str(self.turn),
        }
        deadline = Deadline(min(endpoint.timeout_s, end - time.monotonic()), line.stop)
        transport = GuardedTransport(line.addresses, line.network, deadline, headers)
        try:
            hooks = {"request": [lambda _: line.on_send()]}
            with httpx2.Client(transport=transport, trust_env=False, event_hooks=hooks) as http:
                return send(http, endpoint)
        except Fault:
            raise
        except Exception as error:
            if isinstance(error.__cause__, Fault):  # the transport's, in an SDK's wrapping
                raise error.__cause__ from None
            # The SDKs trust a reply's shape, so a wrong one surfaces as any error at all.
            summary = f"The exchange does not fit the {endpoint.provider} API"
            raise Fault(Cause.MALFORMED, f"{summary} ({type(error).__name__})") from None

    def _report_overload(self, state: RetryCallState) -> None:
        if _fault_of(state).cause in (Cause.BUSY, Cause.TIMED_OUT):
            self._line.on_overload()

    def _wait_s(self, state: RetryCallState) -> float:
        if (asked_s := _fault_of(state).retry_after_s) is not None:
            return asked_s
        retries = self._line.retries
        doubled = retries.first_wait_s * 2.0 ** (state.attempt_number - 1)
        return min(doubled, retries.longest_wait_s) * random.uniform(0.75, 1)

    def _tried_enough(self, state: RetryCallState, end: float) -> bool:
        retries = self._line.retries
        most = {
            Cause.BUSY: retries.tries_when_busy,
            Cause.INPUT_LOST: retries.tries_when_input_is_lost,
        }.get(_fault_of(state).cause, retries.tries)
        return state.attempt_number >= most or time.monotonic() + state.upcoming_sleep >= end

    def _pause(self, seconds: float) -> None:
        self._line.stop.wait(seconds)


def connect(endpoint: Endpoint, addresses: AddressPolicy) -> ChatModel:
    """A model for one conversation. It holds no connection between calls, so needs no closing."""
    return RemoteModel(endpoint, CallContext(addresses))


def _fault_of(state: RetryCallState) -> Fault:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, Fault)
    return fault
