"""Starting an environment's episodes: on demand, or ahead."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from copy import deepcopy
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from egoboard.environment.sampling import TaskSampler
from egoboard.evaluation.tasks import Task
from egoworld.clip import Pixels
from sim_worker.engines import Playthrough, RemotePlaythrough, Setup, Tick


class Opening(NamedTuple):
    task: Task
    episode: Playthrough | RemotePlaythrough
    tick: Tick
    frames: tuple[Pixels, ...]


class _Prefetched(NamedTuple):
    opening: Opening
    rng: np.random.Generator
    """As the draw left it."""


class Opener:
    """It keeps open the `prefetch` tasks that plain resets would draw next, each in an engine.

    An opening draws up to 32 frames and a step up to four, and a vector waits for its slowest.
    """

    def __init__(self, tasks: TaskSampler, *, frames: bool, prefetch: int, rewards: bool) -> None:
        self._rewards = rewards
        self._tasks, self._frames, self._prefetch = tasks, frames, prefetch if frames else 0
        self._next: deque[Future[_Prefetched]] = deque()
        self._rng_state: object = None
        """Of the generator that the first of those was drawn from, before the draw."""

    def open(self, rng: np.random.Generator, options: dict[str, Any]) -> Opening:
        ahead, self._next = self._next, deque()
        if ahead and not options and self._rng_state == rng.bit_generator.state:
            opening, rng_after = ahead.popleft().result()
            rng.bit_generator.state, self._next = rng_after.bit_generator.state, ahead
            return opening
        return self._open(rng, options)

    def look_ahead(self, rng: np.random.Generator) -> None:
        self._rng_state, thread = rng.bit_generator.state, ThreadPoolExecutor(1)
        while len(self._next) < self._prefetch:
            earlier = self._next[-1] if self._next else None
            self._next.append(thread.submit(self._open_after, earlier, deepcopy(rng)))
        thread.shutdown(wait=False)

    def close(self) -> None:
        self._next.clear()  # an episode leaves its engine when it is collected

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_next": deque()}

    def _open_after(
        self, earlier: Future[_Prefetched] | None, rng: np.random.Generator
    ) -> _Prefetched:
        rng = deepcopy(earlier.result().rng) if earlier else rng
        return _Prefetched(self._open(rng, {}, ahead=True), rng)

    def _open(
        self, rng: np.random.Generator, options: dict[str, Any], ahead: bool = False
    ) -> Opening:
        task = self._tasks.draw(rng, options)
        setup = Setup(
            task.pack,
            render=self._frames,
            labels_dir=task.labels_dir,
            diagnosis="rewards" if self._rewards else "off",
        )
        if not self._frames:
            local = Playthrough(setup)
            return Opening(task, local, local.reset(), ())
        # OpenGL does not survive the fork that starts a vector's workers, so an engine draws.
        episode = RemotePlaythrough(setup)
        tick = episode.reset(in_background=ahead)
        return Opening(task, episode, tick, new_frames(tick))


def new_frames(tick: Tick) -> tuple[Pixels, ...]:
    return tuple(map(pixels_of, tick.request.messages[-1].images)) if tick.request else ()


def pixels_of(image: bytes) -> Pixels:
    """From the file that a board sends, so that a policy is trained on what it will be shown."""
    return np.array(Image.open(BytesIO(image)))
