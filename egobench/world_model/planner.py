"""The planner that needs no model. It is given images and a seed, and never the world's state."""

import numpy as np

from egobench.rng import Rng
from egobench.world_model.actions import FORWARD, LEFT, RIGHT, SWAPS, Plan
from egobench.world_model.images import Floats, Pixels, crop, features
from egobench.world_model.tasks import RULES, Task

_HORIZON = RULES["navigation"].horizon
_WALKS: list[Plan] = [
    (*[FORWARD] * before, *[way] * turns, *[FORWARD] * _HORIZON)[:_HORIZON]
    for before, turns in ((0, 1), (0, 2), (0, 3), (0, 5), (1, 1), (2, 1))
    for way in (LEFT, RIGHT)
] + [(FORWARD,) * _HORIZON]

_HORIZON_HEIGHT = 0.366
"""How far down a walker's frame the horizon lies. Walking expands the view from there."""
_ZOOMS = (1.0, 0.85, 0.7, 0.55)
_ASIDE = (-0.1, 0.0, 0.1)
_COST_OF_ZOOM = 0.05
_COST_OF_ASIDE = 0.03


def propose(task: Task, decision: int, count: int) -> tuple[Plan, ...]:
    """Plans with different beginnings, in random order. A larger `count` only adds to them.

    With no world model the first is taken. Any other is as good on average, so a model whose
    frames say nothing gains nothing.
    """
    rng = Rng(task.seed, "plans", decision)
    if task.kind != "rearrangement":
        return tuple(rng.sample(_WALKS, count))
    swaps = list(SWAPS)
    plans = [(first, rng.pick([s for s in swaps if s != first])) for first in rng.shuffled(swaps)]
    return tuple(plans[:count])


def costs(task: Task, imagined: Pixels, goal: Pixels) -> list[float]:
    """For each plan, how unlike the goal image it is where its prefix ends, and where it ends."""
    frames = features(imagined[:, [task.rules.executes - 1, -1]])
    distance = _changed if task.kind == "rearrangement" else _way_to_go
    prefix, whole = distance(frames, features(goal)).T
    return [round(cost, 5) for cost in (0.7 * prefix + 0.3 * whole).tolist()]


def _changed(frames: Floats, goal: Floats) -> Floats:
    """The share of the picture that differs. Slight differences, such as blur, count for little."""
    squared = np.square(frames - goal).sum(axis=-3)
    return np.asarray((squared / (squared + 0.02)).mean(axis=(-2, -1)))


def _way_to_go(frames: Floats, goal: Floats) -> Floats:
    """How well the goal image fits some window of the frame, and how far off that window is.

    From farther back, the goal's view is a small window straight ahead.
    """
    wanted, fits = crop(goal, 0.1, 0.1, 0.8, 8), []
    for zoom in _ZOOMS:
        top = _HORIZON_HEIGHT - (_HORIZON_HEIGHT - 0.1) * zoom
        for aside in _ASIDE:
            window = crop(frames, 0.5 - 0.4 * zoom + aside, top, 0.8 * zoom, 8)
            unlike = np.abs(window - wanted).mean(axis=(-3, -2, -1))
            fits.append(unlike + _COST_OF_ZOOM * (1 - zoom) + _COST_OF_ASIDE * abs(aside))
    return np.asarray(np.min(fits, axis=0))
