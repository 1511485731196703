"""What a relay calls: an endpoint that this machine reaches, or a Python function."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol, cast

from pydantic import SecretStr

from egobench.chat import ChatReply, ChatRequest, EndpointError
from egobench.completions import read_completion
from egobench.tracks import TRACKS
from egoboard.evaluation.agents import Agent, AgentRunner, is_async
from sim_worker.gateway import check_endpoints, normalise_base_url, samples
from sim_worker.gateway.cleaning import clean_reply
from sim_worker.gateway.model import CallContext, RemoteModel
from sim_worker.gateway.notes import for_writing
from sim_worker.messages import AddressPolicy, Failure, Provider
from sim_worker.messages.turns import Answer, RelayBrief, RelayedTurn, TurnRole
from taskpacks import InputError

ANYWHERE = AddressPolicy(allow_loopback=True, allowed=("0.0.0.0/0", "::/0"))
"""The address is the user's own choice, on their own machine. The server has no say in it."""
CONVERSATIONS_KEPT = 256


class ModelDown(Exception):
    """The model did not pass its check. The text has the cause, and may name its address."""


class LocalModel(Protocol):
    def check(self) -> tuple[str, ...]:
        """Try it with the largest real request. Gives warnings, or raises `ModelDown`."""

    def answer(self, turn: RelayedTurn, request: ChatRequest) -> Answer:
        """Raises `EndpointError`."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Target:
    """All that stays on this machine."""

    base_url: str = ""
    api_key: str = field(default="", repr=False)
    provider: str = ""
    """Empty means the run's."""
    agent: Agent | None = None
    is_thread_safe: bool = False
    """A plain function need not be, and is then called for one turn at a time."""

    def model_for(self, brief: RelayBrief) -> LocalModel:
        if self.agent and (track := TRACKS[brief.check.track]).provider:
            raise InputError(f"A {track.subject.lower()} needs an endpoint: give --base-url.")
        if self.agent:
            return _Function(self.agent, self.is_thread_safe, brief)
        return _Endpoint(self, brief)


class _Endpoint:
    def __init__(self, target: Target, brief: RelayBrief) -> None:
        assert brief.check.assistant
        provider = cast(Provider, target.provider or brief.check.assistant.provider)
        try:
            base_url = normalise_base_url(provider, target.base_url)
        except InputError as error:
            raise InputError(f"--base-url: {error}") from None
        own = {"provider": provider, "base_url": base_url, "api_key": SecretStr(target.api_key)}
        self._endpoint = brief.check.assistant.model_copy(update=own)
        self._brief = brief
        self._stop = threading.Event()
        self._model = lru_cache(CONVERSATIONS_KEPT)(self._new_model)

    def check(self) -> tuple[str, ...]:
        own = {"assistant": self._endpoint, "human": None, "addresses": ANYWHERE}
        job = self._brief.check.model_copy(update=own)
        # Only the server knows how many calls at once the run allows.
        result = check_endpoints(job, self._brief.engine, self._stop, calls_at_once=1)
        if isinstance(result, Failure):
            raise ModelDown(result.message)
        self._endpoint = result.adjusted(self._endpoint, "assistant")
        self._model.cache_clear()
        return result.warnings

    def answer(self, turn: RelayedTurn, request: ChatRequest) -> Answer:
        model = self._model(turn.conversation, turn.role)
        model.turn = turn.number
        return _answer_of(model.complete(request))

    def close(self) -> None:
        self._stop.set()

    def _new_model(self, conversation: str, role: TurnRole) -> RemoteModel:
        endpoint = for_writing(self._endpoint) if role == "notes" else self._endpoint
        return RemoteModel(endpoint, CallContext(ANYWHERE, conversation, self._stop), role)


class _Function:
    def __init__(self, agent: Agent, is_thread_safe: bool, brief: RelayBrief) -> None:
        self._runner = AgentRunner(agent)
        self._turn = nullcontext() if is_thread_safe or is_async(agent) else threading.Lock()
        self._brief = brief

    def check(self) -> tuple[str, ...]:
        request = samples.largest_assistant_request(self._brief.check.settings, self._brief.engine)
        try:
            with self._turn:
                self._runner.call(request)
        except EndpointError as error:
            raise ModelDown(str(error)) from None
        return ()

    def answer(self, turn: RelayedTurn, request: ChatRequest) -> Answer:
        with self._turn:
            _, call = self._runner.call(request)
        reply = ChatReply(call.reply, truncated=call.truncated, latency_s=call.latency_s)
        return _answer_of(clean_reply(reply, ""))

    def close(self) -> None:
        self._runner.close()


def _answer_of(reply: ChatReply) -> Answer:
    """With the raw text, unless it takes what the check learned here to read that rightly."""
    is_plain = reply.raw is not None and read_completion(reply.raw).answer == reply.text
    return Answer.model_validate(vars(reply) | {"text": reply.raw if is_plain else reply.text})
