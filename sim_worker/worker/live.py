"""The picture of a running episode. Motion is drawn only while somebody watches."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Self

from egoworld import FPS
from sim_worker.engines import Tick
from sim_worker.worker.context import AttemptContext
from sim_worker.worker.outbox import FRAMES_PER_SECOND

LONGEST_LAG_S = 4.0
"""Motion that would take longer than this to catch up with the episode is played faster."""


class LiveView:
    """Plays each action at its own speed, on a thread that the episode never waits for.

    `turns` is shared by a worker's episodes, so that watchers can't take all of its engines.
    """

    def __init__(
        self,
        context: AttemptContext,
        draw: Callable[[int, int], bytes | None],
        turns: threading.Semaphore,
    ) -> None:
        self._context, self._draw, self._turns = context, draw, turns
        self._changed = threading.Condition()
        self._unshown: deque[tuple[int, int]] = deque()
        self._speed = 1.0
        self._closed = False

    def __enter__(self) -> Self:
        threading.Thread(target=self._play, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def add(self, tick: Tick) -> None:
        with self._changed:
            if tick.motion and self._context.is_watched():
                self._unshown += ((step, i) for step, n in tick.motion.items() for i in range(n))
                self._speed = max(1, len(self._unshown) / FPS / LONGEST_LAG_S)
                self._changed.notify()
            elif tick.picture:
                self._unshown.clear()
                self._context.on_frame(tick.picture)

    def _play(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._unshown or self._closed)
                if self._closed:
                    return
                step, index = self._unshown.popleft()
            started = time.monotonic()
            with self._turns:
                jpeg = None if self._closed else self._draw(step, index)
            if jpeg:
                self._context.on_frame(jpeg)
            time.sleep(max(0, started + 1 / FRAMES_PER_SECOND - time.monotonic()))
            with self._changed:
                passed = round((time.monotonic() - started) * FPS * self._speed) - 1
                for _ in range(min(passed, len(self._unshown) - 1)):
                    self._unshown.popleft()
