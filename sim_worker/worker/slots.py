"""Claims jobs while there is room for them."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from sim_worker.messages import (
    Busy,
    Claim,
    ClaimRequest,
    EpisodeJob,
    EpisodeResult,
    Failure,
    FilmJob,
    Films,
    JobKind,
    Outcome,
)
from sim_worker.worker.attempt import Attempt
from sim_worker.worker.builtin_driver import BuiltinDriver
from sim_worker.worker.context import EngineDriver, WarmEngine
from sim_worker.worker.filming import Filming
from sim_worker.worker.pacing import CallLimits, Pacer
from sim_worker.worker.server import Server, ServerError, TokenRefused

CHECK_SLOTS = 4
"""Checks have slots of their own, because someone is waiting at the form."""
GAME_SLOTS = 4
"""So have games, which are mostly a person thinking."""
FAILURES_BEFORE_RESTING = 3
LONGEST_REST_S = 60.0
BUSY_LOAD, QUIET_LOAD = 0.85, 0.3
"""Shares of the engines' time: above one they set the pace, and below the other there is time to
film what nobody has asked for."""
_LOOK_S = 0.25
_LOAD_MEMORY_S = 8.0
_RECONNECT_S = 1.0

logger = logging.getLogger(__name__)


def worker_name() -> str:
    return f"{socket.gethostname()[:90]}:{os.getpid()}"


class Slots:
    """`scratch` is the folder for the jobs' own, by default the system's temporary one."""

    def __init__(
        self,
        server: Server,
        driver: EngineDriver,
        *,
        episodes: int,
        poll_s: float,
        gpu: str = "",
        scratch: Path | None = None,
    ) -> None:
        self._server = server
        self._driver = driver
        self._builtin = driver if isinstance(driver, BuiltinDriver) else None
        self._episodes = episodes
        self._poll_s = poll_s
        self._gpu = gpu[:100]
        self._scratch = scratch
        self._pacer = Pacer()
        self._running: dict[Attempt | Filming, threading.Thread] = {}
        self._starting = threading.Lock()
        self._woken = threading.Event()
        self._stopping = False
        self._trouble = ""
        self._failures = 0
        self._rest_until = 0.0
        self._load = 0.0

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
                self._wait_for_news(self._claim_all())
        finally:
            self._stopping = True
            # An episode that ends just now may still start its successor.
            while running := self._jobs():
                for job in running:
                    job.interrupt()
                next(iter(running.values())).join(_RECONNECT_S)

    def _wait_for_news(self, asked: ClaimRequest) -> None:
        """Until a wake-up, the next poll, or a change in what this worker would ask for."""
        end = time.monotonic() + min(self._poll_s, _RECONNECT_S if self._trouble else self._poll_s)
        while not self._stopping and (left_s := end - time.monotonic()) > 0:
            if self._woken.wait(min(left_s, _LOOK_S)):
                return
            if self._builtin:
                self._load += (self._builtin.pool.load - self._load) * _LOOK_S / _LOAD_MEMORY_S
            if not self._trouble and self._request() != asked:
                return

    def _claim_all(self) -> ClaimRequest:
        """Gives the request that got nothing."""
        while True:
            request = self._request()
            try:
                claim = None if self._stopping else self._server.claim(request)
            except TokenRefused:
                raise
            except ServerError as error:
                self._note_trouble(str(error))
                return request
            self._note_trouble("")
            if claim is None:
                return request
            self._start(claim)

    def _request(self) -> ClaimRequest:
        attempts = [job for job in self._jobs() if isinstance(job, Attempt) and not job.handed_on]
        games = [it for it in attempts if getattr(it.claim.job, "is_game", False)]
        attempts = [attempt for attempt in attempts if attempt not in games]
        episodes = [attempt for attempt in attempts if attempt.claim.job.kind == "episode"]
        busy: Busy = "cores" if self._load > BUSY_LOAD else ""
        if len(episodes) >= self._episodes:
            busy = "slots"
        # An opening is most of an episode's drawing. One that can't start is left to other workers.
        opening = sum(attempt.is_opening for attempt in episodes)
        can_open = not self._builtin or opening < self._builtin.pool.size
        room: dict[JobKind, bool] = {
            "check": len(attempts) - len(episodes) < CHECK_SLOTS,
            "episode": busy != "slots" and can_open and not self._is_resting(),
        }
        return ClaimRequest(
            engine=self._driver.name,
            kinds=tuple(kind for kind in room if room[kind]),
            games=bool(self._builtin) and len(games) < GAME_SLOTS and not self._is_resting(),
            films=self._room_for_films(),
            worker=worker_name(),
            gpu=self._gpu,
            order=self._driver.order,
            paces=self._pacer.paces() if self._builtin else None,
            busy=busy,
        )

    def _room_for_films(self) -> Films:
        """Half the room is kept for videos that somebody is waiting for just now."""
        if not self._builtin or self._is_resting():
            return "none"
        half = max(1, self._builtin.pool.size // 2)
        films = [job for job in self._jobs() if isinstance(job, Filming)]
        if len(films) < half and self._load < QUIET_LOAD:
            return "all"
        pressing = sum(film.has_priority for film in films)
        if pressing < half:
            return "wanted"
        return "awaited" if pressing < 2 * half else "none"

    def _start(self, claim: Claim, engine: WarmEngine | None = None) -> None:
        job: Attempt | Filming
        held = ExitStack()
        if isinstance(claim.job, FilmJob):
            assert self._builtin
            job = Filming(self._server, claim, self._builtin.environment, self._scratch)
            work: Callable[[], None] = job.run
        else:
            limits = CallLimits()
            if self._builtin and isinstance(claim.job, EpisodeJob):
                limits = held.enter_context(self._pacer.playing(claim, claim.job))
            driver = engine or self._driver
            job = Attempt(self._server, claim, driver, self._hand_on, limits, self._scratch)
            work = partial(self._play, job, engine)

        def run() -> None:
            try:
                with held:
                    work()
            finally:
                del self._running[job]
                self.wake()

        with self._starting:
            self._running[job] = thread = threading.Thread(target=run)
            thread.start()

    def _hand_on(self, attempt: Attempt, engine: WarmEngine) -> bool:
        if not (self._stopping or self._is_resting()) and (claim := attempt.claim_next(engine)):
            self._start(claim, engine)
            attempt.handed_on = True
        return attempt.handed_on

    def _jobs(self) -> dict[Attempt | Filming, threading.Thread]:
        with self._starting:
            return self._running.copy()

    def _is_resting(self) -> bool:
        return time.monotonic() < self._rest_until

    def _play(self, attempt: Attempt, engine: WarmEngine | None) -> None:
        try:
            self._note_outcome(attempt.run())
        finally:
            if engine and not attempt.handed_on:
                engine.close()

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
