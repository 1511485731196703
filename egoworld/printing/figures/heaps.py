"""Things to count, as seen through a packet's window. None hides another."""

import cmath
import math
from random import Random

from egoworld.printing.figures.canvas import Canvas, rounded
from taskpacks.schema.figure import Figure

_GROUND, _EDGE = (52, 72, 102), (28, 30, 36)
_CHALK, _SCORE = (244, 242, 234), (190, 188, 182)
_WOOD, _BISCUIT, _CRUST = (226, 204, 160), (222, 184, 116), (70, 46, 22)
_END_CLEARANCE = 0.21
"""In half lengths of a stick."""

Stick = tuple[complex, complex]


def tablets(canvas: Canvas, figure: Figure) -> None:
    rng, radius = Random(figure.seed), 0.064 * _scale(figure, roomy=100, step=40)
    canvas.ground(_GROUND)
    centres: list[complex] = []
    while len(centres) < figure.values[0]:
        centre = _anywhere(rng, 0.88)
        if all(abs(centre - other) > 2.2 * radius for other in centres):
            centres.append(centre)
            score = cmath.rect(radius * 0.7, rng.random() * math.pi)
            canvas.disc(centre, radius, _CHALK)
            canvas.line([centre - score, centre + score], 0.01, _SCORE)


def sticks(canvas: Canvas, figure: Figure) -> None:
    """They cross freely, but each has both of its ends in the clear."""
    rng, reach = Random(figure.seed), 0.25 * _scale(figure, roomy=60, step=20)
    canvas.ground(_GROUND)
    lying: list[Stick] = []
    while len(lying) < figure.values[0]:
        centre, half = _anywhere(rng, 0.9), cmath.rect(reach, rng.random() * math.pi)
        ends = (centre - half, centre + half)
        is_inside = all(max(abs(end.real), abs(end.imag)) < 0.94 for end in ends)
        near = (it for it in lying if abs(it[0] - centre) < (2 + _END_CLEARANCE) * reach)
        if is_inside and all(_is_clear((centre, half), other) for other in near):
            lying.append((centre, half))
            canvas.line(ends, reach * 0.17, _EDGE)
            canvas.line(ends, reach * 0.105, _WOOD)


def stack(canvas: Canvas, figure: Figure) -> None:
    """Seen edge on. Thickness goes by the seed, so that a stack's height doesn't give its count."""
    rng, stacks = Random(figure.seed), len(figure.values)
    canvas.ground(_GROUND)
    for n, count in enumerate(figure.values):
        weights = [0.88 + 0.24 * rng.random() for _ in range(count)]
        height, bottom = min(1.72 + 0.16 * rng.random(), count * 0.16), 0.94
        for weight in weights:
            top = bottom - height * weight / sum(weights)
            middle = (2 * n + 1) / stacks - 1 + (rng.random() - 0.5) * 0.05
            left, right = middle - 0.72 / stacks, middle + 0.72 / stacks
            for inset, colour in ((0.0, _CRUST), (min(0.008, 0.27 / count), _BISCUIT)):
                xs = (left + inset, left + 0.05, right - 0.05, right - inset)
                upper = [complex(x, top + inset) for x in xs]
                lower = [complex(x, bottom - inset) for x in reversed(xs)]
                canvas.polygon(rounded([*upper, *lower]), colour)
            bottom = top


def _scale(figure: Figure, *, roomy: int, step: int) -> float:
    """Past `roomy` they shrink to fit, in steps, so that their size doesn't give their count."""
    steps = max(0, math.ceil((figure.values[0] - roomy) / step))
    return math.sqrt(roomy / (roomy + steps * step))


def _anywhere(rng: Random, reach: float) -> complex:
    return complex(2 * rng.random() - 1, 2 * rng.random() - 1) * reach


def _is_clear(one: Stick, other: Stick) -> bool:
    for (centre, half), (base, along) in ((one, other), (other, one)):
        for end in (centre - half, centre + half):
            local = (end - base) / along
            if math.hypot(max(0, abs(local.real) - 1), local.imag) < _END_CLEARANCE:
                return False
    return True
