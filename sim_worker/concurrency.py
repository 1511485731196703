"""How many calls an endpoint gets at once."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Literal

FIRST_LIMIT, HIGHEST_LIMIT = 4, 64
FEWEST_SAMPLES = 8
_STEP = 1.25
_ROUNDS_AFTER_REFUSAL = 4
"""A limit that was refused is tried again only after this many times the usual samples."""
_NO_QUEUE = 1.25
"""A latency within this factor of the best so far shows that calls are not queueing."""


class CapacitySearch:
    """Climbs toward the limit past which more calls at once only queue at the endpoint.

    A round is one limit's calls. Throughput is the limit over the latency, so latency that follows
    the limit shows a queue, and latency that ignores it shows room. Comparing neighbouring rounds
    lets latency drift, as it does while conversations grow.
    """

    def __init__(self, slowest_s: float = math.inf) -> None:
        self.limit = FIRST_LIMIT
        self.round = 0
        self._setback: tuple[int, Literal["", "refusals", "latency"]] = (0, "")
        self._slowest_s = slowest_s
        self._latencies: list[float] = []
        self._best_s = math.inf
        self._last: tuple[int, float] | None = None
        self._growth = 2.0
        self._floor = 0
        """While it is backing off from refusals, the lowest that it goes: half of what it was."""

    @property
    def bound(self) -> Literal["", "refusals", "latency"]:
        """What last lowered the limit, unless it has since got past there."""
        limit, cause = self._setback
        return cause if self.limit <= limit * 1.5 else ""

    def answered(self, latency_s: float) -> None:
        self._latencies.append(latency_s)
        samples = max(self.limit, FEWEST_SAMPLES) if self.round else FIRST_LIMIT
        if len(self._latencies) < samples * (_ROUNDS_AFTER_REFUSAL if self._floor else 1):
            return
        self._floor = 0
        latency_s = max(median(self._latencies), 1e-6)
        self._best_s = min(self._best_s, latency_s)
        has_room = latency_s <= self._slowest_s and self._has_room(latency_s)
        self._last = self.limit, latency_s
        if has_room:
            self._start_round(math.ceil(self.limit * self._growth))
        else:
            self._growth, self._setback = _STEP, (self.limit, "latency")
            self._start_round(math.floor(self.limit / _STEP))

    def overloaded(self, accepted: int = 0) -> None:
        """The endpoint refused a call or let it time out, while it had `accepted` others."""
        self._growth, self._last, self._setback = 1.1, None, (self.limit, "refusals")
        self._floor = max(1, self.limit // 2)
        self._start_round(max(self._floor, min(accepted, self.limit - 1)))

    def still_overloaded(self, accepted: int) -> None:
        """The same, while more calls than the limit are still under way."""
        if self._floor:
            self.limit = max(self._floor, min(accepted, self.limit))

    def _has_room(self, latency_s: float) -> bool:
        if self._last is None or latency_s <= _NO_QUEUE * self._best_s:
            return True
        limit_before, latency_before_s = self._last
        if limit_before == self.limit:
            return self.limit == 1
        return math.log(latency_s / latency_before_s) / math.log(self.limit / limit_before) < 0.5

    def _start_round(self, limit: int) -> None:
        self.limit = min(max(1, limit), HIGHEST_LIMIT)
        self.round += 1
        self._latencies.clear()


class ConcurrencyLimit:
    """Lets threads call in the order in which they came: `fixed` at once, or as many as help.

    While replies take longer than `slowest_s`, a limit that is not fixed falls.
    """

    def __init__(self, fixed: int | None = None, *, slowest_s: float = math.inf) -> None:
        self._fixed = fixed
        self._search = CapacitySearch(slowest_s)
        self._changed = threading.Condition()
        self._waiting: deque[object] = deque()
        self._rounds: dict[int, int] = {}
        """The round in which each calling thread's call began."""
        self._refused: set[int] = set()

    @property
    def limit(self) -> int:
        return self._fixed or self._search.limit

    @property
    def bound(self) -> Literal["", "refusals", "latency"]:
        return "" if self._fixed else self._search.bound

    def fix(self, limit: int | None) -> None:
        with self._changed:
            self._fixed = limit
            self._changed.notify_all()

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Hold this for one call."""
        thread = threading.get_ident()
        with self._changed:
            self._waiting.append(thread)
            self._changed.wait_for(
                lambda: self._waiting[0] == thread and len(self._rounds) < self.limit
            )
            self._waiting.popleft()
            self._rounds[thread] = self._search.round
            # A call made below the limit says nothing about the limit.
            at_limit = not self._fixed and (bool(self._waiting) or len(self._rounds) == self.limit)
            self._changed.notify_all()
        started, answered = time.monotonic(), False
        try:
            yield
            answered = True
        finally:
            with self._changed:
                self._refused.discard(thread)
                if self._rounds.pop(thread) == self._search.round and answered and at_limit:
                    self._search.answered(time.monotonic() - started)
                self._changed.notify_all()

    def overloaded(self) -> None:
        """Call this inside `slot()`. The limit falls to what the endpoint has accepted."""
        with self._changed:
            if self._fixed or (thread := threading.get_ident()) not in self._rounds:
                return
            self._refused.add(thread)
            accepted = len(self._rounds) - len(self._refused)
            if len(self._rounds) <= self._search.limit:
                self._search.overloaded(accepted)
            else:
                self._search.still_overloaded(accepted)
