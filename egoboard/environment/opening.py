"""Starting an environment's episodes: on demand, or one ahead."""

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
    rng_state: object
    """Of the generator that it was drawn from, before the draw."""
    rng_after: np.random.Generator
    opening: Future[Opening]


class Opener:
    """With `prefetch` it opens the task that a plain `reset()` would draw next, in a second engine.

    An opening draws up to 32 frames and a step up to four, and a vector waits for its slowest.
    """

    def __init__(self, tasks: TaskSampler, *, frames: bool, prefetch: bool, rewards: bool) -> None:
        self._rewards = rewards
        self._tasks, self._frames, self._prefetch = tasks, frames, prefetch and frames
        self._next: _Prefetched | None = None

    def open(self, rng: np.random.Generator, options: dict[str, Any]) -> Opening:
        ahead, self._next = self._next, None
        if ahead and not options and ahead.rng_state == rng.bit_generator.state:
            opening = ahead.opening.result()
            rng.bit_generator.state = ahead.rng_after.bit_generator.state
            return opening
        return self._open(rng, options)

    def look_ahead(self, rng: np.random.Generator) -> None:
        if self._prefetch:
            thread, own_rng = ThreadPoolExecutor(1), deepcopy(rng)
            opening = thread.submit(self._open, own_rng, {}, ahead=True)
            self._next = _Prefetched(rng.bit_generator.state, own_rng, opening)
            thread.shutdown(wait=False)

    def close(self) -> None:
        self._next = None  # an episode leaves its engine when it is collected

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_next": None}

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
