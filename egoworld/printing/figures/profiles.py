"""Things that are told apart by their edge: keys, torn tickets and cut parts."""

import cmath
import math

from egoworld.printing.figures.canvas import Canvas, rounded
from taskpacks.schema.figure import Figure

_FELT, _CLEAR = (44, 56, 70), (0, 0, 0, 0)
_BRASS, _BRASS_SHADE = (214, 178, 92), (168, 132, 58)
_STEEL, _STEEL_SHADE = (74, 82, 94), (40, 44, 52)
_TICKET, _TICKET_RULE = (240, 190, 170), (190, 110, 96)


def key(canvas: Canvas, figure: Figure) -> None:
    """Each value is the depth of a cut, from the bow to the tip."""
    canvas.ground(_FELT)
    pitch = 1.2 / len(figure.values)
    cuts = [
        complex(-0.32 + (n + share) * pitch, -0.17 + depth * 0.048)
        for n, depth in enumerate(figure.values)
        for share in (0.35, 0.7)
    ]
    blade = [-0.5 - 0.19j, -0.36 - 0.19j, *cuts, 0.96 + 0.09j, 0.9 + 0.16j, -0.5 + 0.16j]
    canvas.polygon(blade, _BRASS)
    canvas.line([-0.36 + 0.1j, 0.88 + 0.1j], 0.022, _BRASS_SHADE)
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
