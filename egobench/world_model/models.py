"""Reference world models: the anchors of a board, and controls that must gain nothing."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from egobench.world_model.actions import FORWARD, LEFT, RIGHT, SWAPS
from egobench.world_model.episode import Episode, Imagine
from egobench.world_model.events import Ending
from egobench.world_model.images import Pixels

Model = Callable[[Episode, Imagine], Pixels]


def frozen(episode: Episode, call: Imagine) -> Pixels:
    """The present frame, repeated."""
    return np.broadcast_to(call.view, (len(call.plans), len(call.plans[0]), *call.view.shape))


def engine(episode: Episode, call: Imagine) -> Pixels:
    """The simulator itself."""
    return episode.true_frames(call.plans)


def noise(episode: Episode, call: Imagine) -> Pixels:
    return _rng(call).integers(0, 256, frozen(episode, call).shape, dtype=np.uint8)


def action_ignoring(episode: Episode, call: Imagine) -> Pixels:
    """Flawless frames, of plans other than those asked for."""
    return Degraded(ignored=1.0)(episode, call)


@dataclass(frozen=True)
class Degraded:
    """The engine, made worse in the two ways that learned models are."""

    ignored: float = 0.0
    """The share of the actions that are replaced by random ones."""
    blur: float = 0.0
    """As a share of the frame's side."""

    def __call__(self, episode: Episode, call: Imagine) -> Pixels:
        rng, asked = _rng(call), np.array(call.plans)
        actions = list(SWAPS) if asked[0, 0] in SWAPS else [FORWARD, FORWARD, LEFT, RIGHT]
        done = np.where(
            rng.random(asked.shape) < self.ignored, rng.choice(actions, asked.shape), asked
        )
        frames = episode.true_frames(tuple(map(tuple, done.tolist())))
        if not self.blur:
            return frames
        blur = ImageFilter.GaussianBlur(self.blur * len(call.view))
        return np.array([[Image.fromarray(it).filter(blur) for it in row] for row in frames])


ANCHORS: dict[str, Model | None] = {"none": None, "frozen": frozen, "engine": engine}


def play(episode: Episode, model: Model) -> Ending:
    """Play a task whose planner needs no model, against a world model in this process."""
    last = episode.reset()
    while isinstance(last.call, Imagine):
        last = episode.step(model(episode, last.call))
    assert last.ending
    return last.ending


def _rng(call: Imagine) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(call.plans).encode(), int(call.view.sum())))
