"""How many calls each endpoint gets from this worker, and so how many of its episodes it takes."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from sim_worker.concurrency import ConcurrencyLimit
from sim_worker.messages import Claim, Endpoint, EpisodeJob, Pace

SPARE_EPISODES = 1.25
"""Episodes under way for each call at once, so that one is ready while another is being drawn."""
REMEMBERED_S = 300.0


@dataclass
class _Lane:
    limit: ConcurrencyLimit
    asked: list[int | None] = field(default_factory=list)
    """The calls at once that each running episode's run asks for."""
    left_at: float = 0.0

    def settle(self) -> None:
        self.limit.fix(min(filter(None, self.asked), default=None))


@dataclass(frozen=True)
class CallLimits:
    """One episode's way into its endpoints' limits."""

    assistant: ConcurrencyLimit = field(default_factory=ConcurrencyLimit)
    human: ConcurrencyLimit = field(default_factory=ConcurrencyLimit)

    def slot(self, speaker: str) -> AbstractContextManager[None]:
        return (self.human if speaker == "human" else self.assistant).slot()

    def overloaded(self) -> None:
        """Only the limit whose slot this thread holds takes notice."""
        self.assistant.overloaded()
        self.human.overloaded()


class Pacer:
    def __init__(self) -> None:
        self._lanes: dict[str, _Lane] = {}
        self._humans: dict[str, _Lane] = {}
        self._lock = threading.Lock()

    @contextmanager
    def playing(self, claim: Claim, job: EpisodeJob) -> Iterator[CallLimits]:
        human = (
            f"{job.human.base_url} {job.human.model}"
            if job.human and not job.human.is_relayed
            else ""
        )
        with (
            self._joined(self._lanes, claim.lane, job.assistant, claim.calls_at_once) as assistant,
            self._joined(self._humans, human, job.human, None) as partner,
        ):
            yield CallLimits(assistant, partner)

    def paces(self) -> dict[str, Pace]:
        with self._lock:
            return {name: _pace(lane) for name, lane in self._lanes.items() if lane.asked}

    @contextmanager
    def _joined(
        self, lanes: dict[str, _Lane], name: str, endpoint: Endpoint | None, asked: int | None
    ) -> Iterator[ConcurrencyLimit]:
        with self._lock:
            long_ago = time.monotonic() - REMEMBERED_S
            for old in [key for key, it in lanes.items() if not it.asked and it.left_at < long_ago]:
                del lanes[old]
            slowest_s = endpoint.timeout_s / 3 if endpoint else math.inf
            lane = _Lane(ConcurrencyLimit(slowest_s=slowest_s))
            lane = lanes.setdefault(name, lane) if name else lane
            lane.asked.append(asked)
            lane.settle()
        try:
            yield lane.limit
        finally:
            with self._lock:
                lane.asked.remove(asked)
                lane.left_at = time.monotonic()
                lane.settle()


def _pace(lane: _Lane) -> Pace:
    calls = lane.limit.limit
    is_full = len(lane.asked) >= math.ceil(calls * SPARE_EPISODES)
    return Pace(calls=calls, is_full=is_full, bound=lane.limit.bound)
