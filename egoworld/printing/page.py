"""A laid-out page. All lengths are shares of its height, measured from its top left."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from egoworld.printing.fonts import Face, text_width

Role = Literal["title", "body", "aside"]
Ink = Literal["main", "dark", "second", "paper", "ink", "faint", "rule", "highlight"]
Rect = tuple[float, float, float, float]

FONT_SIZES_IN_A_FIGURE = 18
"""A figure is as legible as print of which this many sizes would span it."""


@dataclass(frozen=True)
class Text:
    text: str
    x: float
    y: float
    """Of the line's middle."""
    size: float
    face: Face
    role: Role
    centred: bool = False

    @property
    def rect(self) -> Rect:
        width = text_width(self.text, self.face) * self.size
        left = self.x - width / 2 * self.centred
        return (left, self.y - self.size * 0.6, left + width, self.y + self.size * 0.6)


@dataclass(frozen=True)
class Patch:
    form: str
    """`box`, `card` or `oval`; `bars` for a bar code; `lines` for print too fine ever to read."""
    rect: Rect
    ink: Ink


@dataclass(frozen=True)
class Page:
    texts: tuple[Text, ...]
    header: float = 0.0
    """The height of the band behind the title."""
    rules: tuple[float, ...] = ()
    patches: tuple[Patch, ...] = ()
    figure: Rect | None = None

    @cached_property
    def smallest_print(self) -> float | None:
        """The font size of the smallest text that matters, or what a figure's detail equals."""
        sizes = [text.size for text in self.texts if text.role != "aside"]
        if self.figure:
            sizes.append((self.figure[2] - self.figure[0]) / FONT_SIZES_IN_A_FIGURE)
        return min(sizes, default=None)

    @cached_property
    def written(self) -> Rect | None:
        """What the text and the figure take up."""
        rects = [text.rect for text in self.texts] + ([self.figure] if self.figure else [])
        if not rects:
            return None
        left, top, right, bottom = zip(*rects, strict=True)
        return (min(left), min(top), max(right), max(bottom))
