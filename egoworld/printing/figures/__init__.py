"""Pictures to match, count or trace."""

from collections.abc import Callable

from PIL import Image

from egoworld.printing.figures import heaps, leads, patterns, profiles
from egoworld.printing.figures.canvas import Canvas, Colour
from taskpacks.schema.figure import Figure, FigureForm

_PAINTERS: dict[FigureForm, Callable[[Canvas, Figure], None]] = {
    "key": profiles.key,
    "ticket": profiles.torn_ticket,
    "stub": profiles.torn_ticket,
    "outline": profiles.outline,
    "sprigs": patterns.sprigs,
    "weave": patterns.weave,
    "tablets": heaps.tablets,
    "sticks": heaps.sticks,
    "stack": heaps.stack,
    "leads": leads.leads,
}


def figure_picture(figure: Figure, side: int, ink: Colour = (30, 52, 120)) -> Image.Image:
    """A square that is clear wherever the label should show through. `ink` is for patterns."""
    canvas = Canvas(side, figure.turn, ink)
    _PAINTERS[figure.form](canvas, figure)
    return canvas.finished()
