"""Patterns on china, tiles, cloth and rubber stamps."""

import cmath
import math
from random import Random

from egoworld.printing.figures.canvas import Canvas, quarter_circle, rounded
from taskpacks.schema.figure import Figure

_LEAF = rounded([1, 1, -0.6 + 0.66j, -1, -0.6 - 0.66j], passes=2)
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def sprigs(canvas: Canvas, figure: Figure) -> None:
    """Each value turns one leaf by so many quarters from where the seed has it."""
    rng, count = Random(figure.seed), len(figure.values)
    spacing = 0.8 / math.sqrt(count)
    canvas.ring(0.99, 0.03, canvas.ink)
    for n, quarters in enumerate(figure.values):
        # A sunflower's spiral spreads them evenly, and the nudge hides it.
        centre = cmath.rect(spacing * math.sqrt(n + 0.5), n * _GOLDEN_ANGLE)
        centre += cmath.rect(spacing * 0.2, rng.random() * math.tau)
        heading = cmath.rect(min(spacing * 0.62, 0.22), (rng.random() + quarters / 4) * math.tau)
        canvas.polygon((centre + heading * point for point in _LEAF), canvas.ink)


def weave(canvas: Canvas, figure: Figure) -> None:
    """Truchet's tiles, row by row. Each value says which way one lies."""
    size = math.isqrt(len(figure.values))
    half = 0.96 / size
    for n, flipped in enumerate(figure.values):
        centre = complex(2 * (n % size) + 1, 2 * (n // size) + 1) * half - 0.96 - 0.96j
        for side in (half, -half):
            down = side * (-1j if flipped else 1j)
            arc = quarter_circle(centre + side + down, centre + side, centre + down)
            canvas.line(arc, min(half * 0.36, 0.07), canvas.ink)
