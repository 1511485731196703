"""Claims jobs while there is room for them."""

import logging
import os
import socket
import threading
import time

from sim_worker.messages import Claim, ClaimRequest, EpisodeResult, Failure, JobKind, Outcome
from sim_worker.worker.attempt import Attempt
from sim_worker.worker.context import EngineDriver, WarmEngine
from sim_worker.worker.server import Server, ServerError, TokenRefused

CHECK_SLOTS = 4
"""Checks have slots of their own, because someone is waiting at the form."""
FAILURES_BEFORE_RESTING = 3
LONGEST_REST_S = 60.0
_RECONNECT_S = 1.0

logger = logging.getLogger(__name__)


def worker_name() -> str:
    return f"{socket.gethostname()[:90]}:{os.getpid()}"


class Slots:
    def __init__(
        self, server: Server, driver: EngineDriver, *, episodes: int, poll_s: float, gpu: str = ""
    ) -> None:
        self._server = server
        self._driver = driver
        self._room: dict[JobKind, int] = {"check": CHECK_SLOTS, "episode": episodes}
        self._poll_s = poll_s
        self._gpu = gpu[:100]
        self._running: dict[Attempt, threading.Thread] = {}
        self._starting = threading.Lock()
        self._woken = threading.Event()
        self._stopping = False
        self._trouble = ""
        self._failures = 0
        self._rest_until = 0.0

    def wake(self) -> None:
        """Look for work now. Any number of wake-ups come to one look."""
        self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()

    def run(self) -> None:
        """Work until `stop`, or `TokenRefused`. Whatever is still running is then handed back."""
        try:
            while not self._stopping:
                self._woken.clear()
                resting = self._is_resting()
                self._claim_all()
                soon = self._trouble or resting
                if not self._stopping:
                    self._woken.wait(min(_RECONNECT_S, self._poll_s) if soon else self._poll_s)
        finally:
            self._stopping = True
            # An episode that ends just now may still start its successor.
            while running := self._attempts():
                for attempt in running:
                    attempt.interrupt()
                next(iter(running.values())).join(_RECONNECT_S)

    def _claim_all(self) -> None:
        while not self._stopping and (kinds := self._kinds_with_room()):
            request = ClaimRequest(
                engine=self._driver.name,
                kinds=kinds,
                worker=worker_name(),
                gpu=self._gpu,
                order=self._driver.order,
            )
            try:
                claim = self._server.claim(request)
            except TokenRefused:
                raise
            except ServerError as error:
                self._note_trouble(str(error))
                return
            self._note_trouble("")
            if claim is None:
                return
            self._start(claim)

    def _start(self, claim: Claim, engine: WarmEngine | None = None) -> None:
        attempt = Attempt(self._server, claim, engine or self._driver, self._hand_on)
        thread = threading.Thread(target=self._work, args=(attempt, engine))
        with self._starting:
            self._running[attempt] = thread
            thread.start()

    def _hand_on(self, attempt: Attempt, engine: WarmEngine) -> bool:
        if not (self._stopping or self._is_resting()) and (claim := attempt.claim_next(engine)):
            self._start(claim, engine)
            attempt.handed_on = True
        return attempt.handed_on

    def _attempts(self) -> dict[Attempt, threading.Thread]:
        with self._starting:
            return self._running.copy()

    def _kinds_with_room(self) -> tuple[JobKind, ...]:
        with self._starting:
            busy = [each.claim.job.kind for each in self._running.copy() if not each.handed_on]
        room = self._room | ({"episode": 0} if self._is_resting() else {})
        return tuple(kind for kind in self._room if busy.count(kind) < room[kind])

    def _is_resting(self) -> bool:
        return time.monotonic() < self._rest_until

    def _work(self, attempt: Attempt, engine: WarmEngine | None) -> None:
        try:
            self._note_outcome(attempt.run())
        finally:
            if engine and not attempt.handed_on:
                engine.close()
            del self._running[attempt]
            self.wake()

    def _note_outcome(self, outcome: Outcome | None) -> None:
        """A broken machine fails fastest, so unchecked it would use up every episode's attempts."""
        if isinstance(outcome, EpisodeResult):
            self._failures = 0
        elif isinstance(outcome, Failure) and outcome.fault == "platform" and not self._stopping:
            self._failures += 1
            if (excess := self._failures - FAILURES_BEFORE_RESTING) >= 0:
                rest_s = min(2 ** min(excess, 10), LONGEST_REST_S)
                self._rest_until = time.monotonic() + rest_s
                logger.warning("%d failures in a row: resting for %d s.", self._failures, rest_s)

    def _note_trouble(self, trouble: str) -> None:
        if trouble and trouble != self._trouble:
            logger.warning("Waiting for the server. %s", trouble)
        elif self._trouble and not trouble:
            logger.info("The server answers again.")
        self._trouble = trouble
