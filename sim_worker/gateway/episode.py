"""An episode's two models: recorded, replayed, and with any added memory."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import Literal

from egobench.chat import ChatModel, ChatReply, ChatRequest, EndpointError
from egobench.tracks import TRACKS
from sim_worker.gateway.model import CallContext, RemoteModel, Retries
from sim_worker.gateway.notes import WithNotes, for_writing
from sim_worker.gateway.relayed import RelayedModel
from sim_worker.messages import Endpoint, EpisodeJob, Failure, ModelCall, RecordedReply
from taskpacks import digest_of

Speaker = Literal["assistant", "human"]


class EpisodeModels:
    """Gives every answered call to `on_event`. The first unanswered one sets `stop`."""

    def __init__(
        self,
        job: EpisodeJob,
        on_event: Callable[[ModelCall], None],
        stop: threading.Event | None = None,
        retries: Retries | None = None,
        on_overload: Callable[[], None] = lambda: None,
        slot: Callable[[Speaker], AbstractContextManager[object]] = lambda speaker: nullcontext(),
    ) -> None:
        """Each call that is not replayed is made inside `slot`, which may hold it back."""
        self._slot = slot
        line = CallContext(
            job.addresses,
            stop=stop or threading.Event(),
            retries=retries or Retries(),
            on_overload=on_overload,
        )
        self._line = replace(line, conversation=job.conversation or line.conversation)
        self._on_event, self._partner = on_event, TRACKS[job.track].partner
        self._replay: dict[Speaker, deque[RecordedReply]] = {"assistant": deque(), "human": deque()}
        for recorded in job.replay:
            self._replay[recorded.role].append(recorded)
        self._waited_s = 0.0
        self._waiting_since: float | None = None
        endpoints = [endpoint for endpoint in (job.assistant, job.human) if endpoint]
        calls = 2 if job.settings.memory == "notes" else 1

        self.failure: Failure | None = None
        """Why the attempt is void, once an endpoint has failed."""
        self.patience_s = 60 + calls * max(map(line.retries.budget_s, endpoints), default=0)
        """How long an engine must be willing to wait for one answer."""
        self.human = self._model(job.human, "human") if job.human else None
        self.assistant = self._model(job.assistant, "assistant") if job.assistant else None
        if job.assistant and self.assistant and job.settings.memory == "notes":
            writer = self._model(for_writing(job.assistant), "notes")
            self.assistant = WithNotes(self.assistant, writer)

    @property
    def assistant_time_s(self) -> float:
        """How long the episode has waited for the endpoint under test, this call included."""
        since = self._waiting_since
        return self._waited_s + (0 if since is None else time.monotonic() - since)

    def _model(self, endpoint: Endpoint, role: Speaker | Literal["notes"]) -> ChatModel:
        remote = (RelayedModel if endpoint.is_relayed else RemoteModel)(endpoint, self._line, role)
        return _Answering(lambda request: self._answer(remote, role, request))

    def _answer(
        self, remote: RemoteModel, role: Speaker | Literal["notes"], request: ChatRequest
    ) -> ChatReply:
        speaker: Speaker = "human" if role == "human" else "assistant"
        # A protocol's cap suits the spoken words alone, and would cut a model off as it thinks.
        request = replace(request, max_tokens=None)
        digest = digest_of([request.system, [turn.text for turn in request.messages]])
        if self._replay[speaker] and self._replay[speaker][0].request_sha256 not in ("", digest):
            # The simulator has gone another way, and the recorded replies no longer fit.
            for replies in self._replay.values():
                replies.clear()
        replayed = bool(self._replay[speaker])
        if replayed:
            recorded = (
                self._replay[speaker].popleft().model_dump(exclude={"role", "request_sha256"})
            )
            reply = remote.receive(request, ChatReply(**recorded))
        else:
            with self._slot(speaker):
                reply = self._ask(remote, speaker, request)
        self._on_event(
            ModelCall(
                role=speaker,
                purpose="notes" if role == "notes" else "turn",
                reply=reply.text if reply.raw is None else reply.raw,
                answer=None if reply.raw is None else reply.text,
                reasoning_only=reply.reasoning_only,
                finish_reason=reply.finish_reason,
                truncated=reply.truncated,
                images=sum(len(message.images) for message in request.messages),
                input_tokens=reply.input_tokens,
                cached_tokens=reply.cached_tokens,
                output_tokens=reply.output_tokens,
                latency_s=reply.latency_s,
                request_sha256=digest,
                replayed=replayed,
            )
        )
        return reply

    def _ask(self, remote: RemoteModel, speaker: Speaker, request: ChatRequest) -> ChatReply:
        if speaker == "assistant":
            self._waiting_since = time.monotonic()
        try:
            return remote.complete(request)
        except EndpointError as error:
            if not self._line.stop.is_set():
                self.failure = endpoint_failure(speaker, str(error), self._partner)
                self._line.stop.set()
            raise
        finally:
            self._waited_s, self._waiting_since = self.assistant_time_s, None


def endpoint_failure(speaker: Speaker, message: str, partner: str) -> Failure:
    if speaker == "human":
        return Failure(fault="human", message=f"The {partner}'s endpoint failed. {message}"[:2000])
    return Failure(fault="endpoint", message=message[:2000])


@dataclass(frozen=True)
class _Answering:
    answer: Callable[[ChatRequest], ChatReply]

    def complete(self, request: ChatRequest) -> ChatReply:
        return self.answer(request)
