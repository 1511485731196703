"""A square to draw on. Points are complex numbers, from -1 to 1 each way, with y downward."""

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from PIL import Image, ImageDraw

from egoworld.printing.fonts import font

Colour = tuple[int, int, int] | tuple[int, int, int, int]

_OVERSAMPLING = 2


class Canvas:
    def __init__(self, side: int, turn: int, ink: Colour) -> None:
        self.ink = ink
        self._image = Image.new("RGBA", (side * _OVERSAMPLING,) * 2, (*ink[:3], 0))
        self._draw = ImageDraw.Draw(self._image)
        self._unit = side * _OVERSAMPLING / 2
        self._turn = cmath.rect(1, math.radians(turn))

    def ground(self, colour: Colour) -> None:
        self._draw.rounded_rectangle((0, 0, *self._image.size), self._unit * 0.07, colour)

    def polygon(self, points: Iterable[complex], colour: Colour) -> None:
        self._draw.polygon([self._pixel(it) for it in points], colour)

    def disc(self, centre: complex, radius: float, colour: Colour) -> None:
        self._draw.circle(self._pixel(centre), radius * self._unit, colour)

    def ring(self, radius: float, width: float, colour: Colour) -> None:
        self._draw.circle(
            self._pixel(0), radius * self._unit, None, colour, round(width * self._unit)
        )

    def line(
        self, points: Sequence[complex], width: float, colour: Colour, *, caps: bool = True
    ) -> None:
        self._draw.line([self._pixel(it) for it in points], colour, round(width * self._unit))
        for point in points if caps else points[1:-1]:
            self.disc(point, width / 2 - 0.5 / self._unit, colour)

    def text(self, centre: complex, text: str, size: float, colour: Colour) -> None:
        face = font("Bold", max(1, round(size * self._unit)))
        self._draw.text(self._pixel(centre), text, colour, face, "mm")

    def finished(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def _pixel(self, point: complex) -> tuple[float, float]:
        point = (point * self._turn + 1 + 1j) * self._unit
        return point.real, point.imag


def rounded(corners: Sequence[complex], passes: int = 1) -> list[complex]:
    """A closed shape with its corners cut, by Chaikin's method."""
    points = list(corners)
    for _ in range(passes):
        edges = pairwise([*points, points[0]])
        points = [a + (b - a) * share for a, b in edges for share in (0.25, 0.75)]
    return points


def quarter_circle(centre: complex, start: complex, end: complex) -> list[complex]:
    sweep = cmath.phase((end - centre) / (start - centre))
    return [centre + (start - centre) * cmath.rect(1, sweep * step / 6) for step in range(7)]
