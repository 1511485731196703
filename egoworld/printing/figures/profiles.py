"""Things that are told apart by their edge: keys, torn tickets and cut parts."""

import cmath
import math
from collections.abc import Sequence

from egoworld.printing.figures.canvas import Canvas, rounded
from taskpacks.schema.figure import Figure

_FELT, _CLEAR = (44, 56, 70), (0, 0, 0, 0)
_BRASS, _BRASS_SHADE = (214, 178, 92), (168, 132, 58)
_STEEL, _STEEL_SHADE = (74, 82, 94), (40, 44, 52)
_TICKET, _TICKET_RULE = (240, 190, 170), (190, 110, 96)
_MOST_CUTS_ON_ONE_EDGE = 12


def key(canvas: Canvas, figure: Figure) -> None:
    """Each value is the depth of a cut, from the bow to the tip, and past 12 back again."""
    canvas.ground(_FELT)
    count = len(figure.values)
    split = count if count <= _MOST_CUTS_ON_ONE_EDGE else math.ceil(count / 2)
    step, half = (0.048, 0.17) if split == count else (0.034, 0.19)

    def edge(depths: Sequence[int], side: int) -> list[complex]:
        return [
            complex(-0.32 + (n + share) * 1.2 / len(depths), side * (half - depth * step))
            for n, depth in enumerate(depths)
            for share in (0.35, 0.7)
        ]

    back = edge(figure.values[: split - 1 : -1], 1)[::-1] or [0.9 + half * 1j]
    shoulders = [-0.36 + half * 1j, -0.5 + half * 1j, -0.5 - half * 1j, -0.36 - half * 1j]
    canvas.polygon([*edge(figure.values[:split], -1), 0.96 + 0.03j, *back, *shoulders], _BRASS)
    groove = 0.1j if split == count else 0.0
    canvas.line([groove - 0.36, groove + 0.86], 0.022, _BRASS_SHADE)
    canvas.disc(-0.66, 0.3, _BRASS_SHADE)
    canvas.disc(-0.66, 0.275, _BRASS)
    canvas.disc(-0.78, 0.07, _FELT)


def torn_ticket(canvas: Canvas, figure: Figure) -> None:
    """Each value is how far the tear wanders. A `stub` is the half that fits its `ticket`."""
    canvas.ground(_FELT)
    side, last = 1 if figure.form == "stub" else -1, len(figure.values) - 1
    tear = [
        complex(-0.76 + 1.52 * n / last, (value - 3) * 0.055 - side * 0.25)
        for n, value in enumerate(figure.values)
    ]
    canvas.polygon([*tear, 0.76 + side * 0.5j, -0.76 + side * 0.5j], _TICKET)
    for inset in (0.3, 0.4):
        canvas.line([-0.64 + side * inset * 1j, 0.64 + side * inset * 1j], 0.02, _TICKET_RULE)


def outline(canvas: Canvas, figure: Figure) -> None:
    """Each value is how far the edge stands from the middle, going round clockwise."""
    step = math.tau / len(figure.values)
    edge = rounded([cmath.rect(0.5 + 0.075 * it, n * step) for n, it in enumerate(figure.values)])
    canvas.polygon(edge, _STEEL)
    canvas.disc(0, 0.17, _STEEL_SHADE)
    canvas.disc(0, 0.13, _CLEAR)
