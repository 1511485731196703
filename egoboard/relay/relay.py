"""Answering one run's turns until it ends, through outages of the server and of the model."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from uuid import uuid4

from egobench.chat import ChatRequest, EndpointError
from egoboard.errors import ServerUnreachable
from egoboard.relay.local_models import LocalModel, ModelDown
from egoboard.relay.server import RelayServer
from sim_worker.messages.turns import Answer, AnsweredTurn, Leave, Poll, RelayedTurn, RunProgress
from taskpacks import InputError

_T = TypeVar("_T")

IMAGE_CACHE_BYTES = 256 << 20
LONGEST_RECONNECT_S = 5.0
RECHECK_S = 20.0


class _Stopped(Exception):
    pass


class Relay:
    """Each turn gets a thread. The server holds a run to its concurrency, so they stay few."""

    def __init__(self, server: RelayServer, model: LocalModel, tell: Callable[[str], None]) -> None:
        self.progress: RunProgress | None = None
        self.calls = 0
        self.trouble = ""
        """Why nothing is being answered just now."""
        self._server, self._model, self._tell = server, model, tell
        self._id = uuid4()
        self._in_hand: set[int] = set()
        self._images = _ImageCache()
        self._checking = threading.Lock()
        self._model_is_down = threading.Event()
        self._stop = threading.Event()

    def check(self) -> None:
        """Before `run`. Raises `ModelDown`."""
        for warning in self._model.check():
            self._tell(f"warning: {warning}")

    def run(self) -> None:
        """Until the run ends, or `stop`. Raises `InputError` if the server turns it away."""
        with suppress(_Stopped):
            while self.progress is None or self.progress.is_active:
                if self._model_is_down.is_set():
                    self._wait_for_model()
                self._take_turns()

    def stop(self) -> None:
        """Leave, so that the run pauses at once and its workers are free for others."""
        self._stop.set()
        self._model.close()
        if self.progress and self.progress.is_active:
            with suppress(ServerUnreachable, InputError):
                self._server.leave(Leave(relay=self._id))

    def _take_turns(self) -> None:
        def poll() -> Poll:
            is_first = self.progress is None
            return Poll(relay=self._id, takes_over=is_first, in_hand=tuple(self._in_hand.copy()))

        delivery = self._insisting(lambda: self._server.poll(poll()))
        self.progress = delivery.progress
        self._images.add(delivery.images)
        for turn in delivery.turns:
            self._in_hand.add(turn.id)
            threading.Thread(target=self._work_on, args=(turn,), daemon=True).start()

    def _work_on(self, turn: RelayedTurn) -> None:
        try:
            if (request := self._request_of(turn)) and (answer := self._answer(turn, request)):
                # It is kept until the server has it, so that the model is asked only once.
                answered = AnsweredTurn(id=turn.id, answer=answer)
                self._insisting(lambda: self._server.answer(answered))
        except (_Stopped, InputError):  # the next poll meets the same refusal
            pass
        finally:
            self._in_hand.discard(turn.id)

    def _request_of(self, turn: RelayedTurn) -> ChatRequest | None:
        """None if its episode has ended meanwhile."""
        images = self._images.find(turn.request.digests)
        if missing := tuple(turn.request.digests - images.keys()):
            self._images.add(fetched := self._insisting(lambda: self._server.images(missing)))
            images |= fetched
        return turn.request.to_chat(images) if turn.request.digests <= images.keys() else None

    def _answer(self, turn: RelayedTurn, request: ChatRequest) -> Answer | None:
        """None if the model is down altogether. The run then pauses, and the turn comes again."""
        try:
            answer = self._model.answer(turn, request)
        except EndpointError as error:
            if self._stop.is_set() or not self._model_is_up():
                return None
            self._tell(f"A call failed, which voids its attempt. {error}")
            return Answer(failed=True)
        self.calls += 1
        return answer

    def _model_is_up(self) -> bool:
        with self._checking:
            if not self._model_is_down.is_set():
                try:
                    self._model.check()
                except ModelDown as error:
                    self._model_is_down.set()
                    self._tell(f"The model is down, so the run pauses until it is back. {error}")
            return not self._model_is_down.is_set()

    def _wait_for_model(self) -> None:
        self._insisting(lambda: self._server.leave(Leave(relay=self._id)))
        self.trouble = "waiting for the model"
        while self._model_is_down.is_set():
            self._pause(RECHECK_S)
            with suppress(ModelDown):
                self._model.check()
                self._model_is_down.clear()
        self.trouble = ""
        self._tell("The model answers again.")

    def _insisting(self, request: Callable[[], _T]) -> _T:
        pause_s = 0.0
        while True:
            self._pause(pause_s)
            try:
                result = request()
            except ServerUnreachable as error:
                if pause_s and not self.trouble:
                    self.trouble = "reconnecting"
                    self._tell(f"Reconnecting. {error}")
                pause_s = min(2 * pause_s + 0.1, LONGEST_RECONNECT_S)
                continue
            if self.trouble == "reconnecting":
                self.trouble = ""
                self._tell("Connected again.")
            return result

    def _pause(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise _Stopped


class _ImageCache:
    """Most of a request's images were in the one before. The least recently used go first."""

    def __init__(self) -> None:
        self._images: OrderedDict[str, bytes] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def add(self, images: dict[str, bytes]) -> None:
        with self._lock:
            for digest in images.keys() - self._images.keys():
                self._images[digest] = images[digest]
                self._bytes += len(images[digest])
            while self._bytes > IMAGE_CACHE_BYTES:
                self._bytes -= len(self._images.popitem(last=False)[1])

    def find(self, digests: set[str]) -> dict[str, bytes]:
        with self._lock:
            found = {digest: self._images[digest] for digest in digests if digest in self._images}
            for digest in found:
                self._images.move_to_end(digest)
            return found
