"""Tangled leads, each from a letter to a number. They meet only to cross at right angles."""

import cmath
import math
from collections.abc import Iterator
from random import Random
from string import ascii_uppercase

from egoworld.printing.figures.canvas import Canvas, quarter_circle
from taskpacks.schema.figure import Figure

_GROUND, _CABLE, _LETTER, _NUMBER = (226, 222, 212), (26, 26, 30), (160, 24, 24), (16, 50, 150)
_FIELD = 0.86

Step = tuple[complex, complex, complex]
"""A cell, and the headings on which a lead enters and leaves it."""


def leads(canvas: Canvas, figure: Figure) -> None:
    """The values are the numbers at the far ends of leads A, B and so on."""
    rng, size = Random(figure.seed), figure.winding
    routes = sorted(_routes(rng, size), key=len, reverse=True)[: len(figure.values)]
    routes.sort(key=lambda _: rng.random())
    cell, phase = 2 * _FIELD / size, rng.random() * math.tau
    width = min(cell * 0.2, 0.03)

    def placed(point: complex) -> complex:
        """Slightly warped, as nothing on a floor lies on a grid."""
        point = (point - (size - 1) * (0.5 + 0.5j)) * cell
        return point + 0.018 * complex(
            math.sin(6 * point.imag + phase), math.sin(6 * point.real - phase)
        )

    canvas.ground(_GROUND)
    steps = [step for route in routes for step in route]
    # The stretches that run straight across come last, and lie on top.
    for step in sorted(steps, key=lambda it: it[1] == it[2] and not it[1].imag):
        points = [placed(it) for it in _through(*step)]
        if step[1] == step[2]:
            canvas.line(points[1:-1], width * 2.2, _GROUND, caps=False)
        canvas.line(points, width, _CABLE)
    for letter, number, route in zip(ascii_uppercase, figure.values, routes, strict=False):
        (first, entry, _), (last, _, leaving) = route[0], route[-1]
        ends = ((first, -entry, letter, _LETTER), (last, leaving, str(number), _NUMBER))
        for at, outward, text, colour in ends:
            tip = placed(at + outward / 2)
            canvas.disc(tip, width * 0.95, colour)
            canvas.text(tip + outward * 0.075, text, 0.11, colour)


def _routes(rng: Random, size: int) -> Iterator[list[Step]]:
    """Every way from edge to edge of a field in which each cell is a crossing or two bends."""
    cells = {complex(x, y): int(rng.random() * 3.4) for x in range(size) for y in range(size)}
    entries = [(at, way) for at in cells for way in (1, -1, 1j, -1j) if at - way not in cells]
    while entries:
        at, heading = entries.pop(int(rng.random() * len(entries)))
        route: list[Step] = []
        while at in cells:
            mirrored = complex(heading.imag, heading.real)
            onward = (mirrored, -mirrored, heading, heading)[cells[at]]
            route.append((at, heading, onward))
            at, heading = at + onward, onward
        entries.remove((at - heading, -heading))
        yield route


def _through(cell: complex, entry: complex, leaving: complex) -> list[complex]:
    start, end = cell - entry / 2, cell + leaving / 2
    if cmath.isclose(entry, leaving):
        return [start + entry * share for share in (0, 0.25, 0.75, 1)]
    return quarter_circle(start + leaving / 2, start, end)
