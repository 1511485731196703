"""Print as it is met in real life: packaging, receipts, shelf tags, pages and handwriting.

Unlike a sign, it is set no larger than such print really is, so that it takes a close look. Lengths
are shares of the page's height, as in `layout`.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from egoworld.printing.content import Print
from egoworld.printing.fonts import Face, text_width
from egoworld.printing.page import Ink, Page, Patch, Rect, Role, Text

_BRANDS = (
    *("Aldermoor", "Brightwell", "Calloway", "Dunmere", "Fernhill", "Harlow's", "Kestrel"),
    *("Larkfield", "Marwick", "Northcote", "Oakhaven", "Pembury", "Redfern", "Wexley"),
)
_DISPLAY_FACES: tuple[Face, ...] = ("Serif", "Rounded", "Black", "Bold")
_LEADING = 1.28


def house_brand(product: str) -> str:
    """An invented brand, the same for all packages of one product."""
    return _BRANDS[zlib.crc32(product.lower().encode()) % len(_BRANDS)]


@lru_cache(maxsize=1024)
def design(content: Print, aspect: float) -> Page:
    """At its usual size, or as much smaller as it takes to fit."""
    scale = 1.0
    while True:
        sheet = _Sheet(aspect, scale)
        fill = _illustrated if content.figure else _DESIGNS[content.style]
        if fill(sheet, content) or scale < 0.08:
            return Page(tuple(sheet.texts), patches=tuple(sheet.patches), figure=sheet.figure)
        scale *= 0.94


@dataclass
class _Sheet:
    """A page being filled from the top down."""

    aspect: float
    scale: float
    margin: float = 0.0
    y: float = 0.0
    texts: list[Text] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    figure: Rect | None = None

    @property
    def inner(self) -> float:
        return self.aspect - 2 * self.margin

    def write(
        self, text: str, size: float, face: Face, role: Role = "body", *, centred: bool = False
    ) -> None:
        if not text.strip():
            return
        widest = max(text_width(word, face) for word in text.split())
        size = min(size * self.scale, self.inner / widest)
        x = self.aspect / 2 if centred else self.margin
        for line in _broken(text, face, self.inner / size):
            self.texts.append(Text(line, x, self.y + size * 0.62, size, face, role, centred))
            self.y += size * _LEADING

    def table(self, rows: tuple[tuple[str, ...], ...], size: float, face: Face) -> bool:
        """The first column wraps, and the others are set to the right. False if they don't fit."""
        em = size * self.scale
        # A wider space keeps a figure from running into its unit.
        rows = tuple((row[0], *(cell.replace(" ", "  ") for cell in row[1:])) for row in rows)
        widths = [
            max(text_width(row[column], face) for row in rows if len(row) > column) * em + em * 0.9
            for column in range(1, max(map(len, rows), default=0))
        ]
        first = (self.inner - sum(widths)) / em
        for row in rows:
            if len(row) == 1:
                self.write(row[0], size, face)
            else:
                x = self.margin + first * em
                for cell, width in zip(row[1:], widths, strict=False):
                    x += width
                    left = x - text_width(cell, face) * em
                    self.texts.append(Text(cell, left, self.y + em * 0.62, em, face, "body"))
                for line in _broken(row[0], face, first) or [""]:
                    self.texts.append(Text(line, self.margin, self.y + em * 0.62, em, face, "body"))
                    self.y += em * _LEADING
                # A line leads the eye across, since the page is never quite level.
                self.patch("box", (self.margin, self.y, x, self.y + em * 0.05), "rule")
            self.y += em * 0.16
        heads = [text_width(row[0], face) for row in rows if len(row) > 1]
        return min(max(heads, default=0.0), 11.0) <= first

    def rule(self, ink: Ink = "ink", gap: float = 0.01) -> None:
        y = self.y + gap
        self.patch("box", (self.margin, y, self.aspect - self.margin, y + 0.003), ink)
        self.y += gap * 2.2

    def patch(self, form: str, box: tuple[float, float, float, float], ink: Ink) -> None:
        self.patches.append(Patch(form, box, ink))

    def lower(self, distance: float) -> None:
        self.texts = [replace(text, y=text.y + distance) for text in self.texts]
        self.y += distance


def _broken(text: str, face: Face, ems: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", face) <= ems:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _front(sheet: _Sheet, content: Print) -> bool:
    """A brand's colour blocks, and a pale panel with the brand, the name and any small print."""
    brand = content.brand or house_brand(content.title)
    style, wide = zlib.crc32(brand.encode()), sheet.aspect
    unit = min(1.0, wide * 1.25)
    sheet.margin = wide * 0.1
    sheet.write(brand, 0.075 * unit, ("SemiboldIt", "Serif")[style % 2], centred=True)
    sheet.write(content.title, 0.135 * unit, _DISPLAY_FACES[style // 2 % 4], "title", centred=True)
    sheet.y += 0.012
    for line in (content.subtitle, *map("  ".join, content.rows), content.footnote):
        sheet.write(line, 0.06 * unit, "Semibold", centred=True)
    spare = 0.92 - sheet.y
    top = 0.04 + spare * (0.25, 0.7, 0.4)[motif := style // 8 % 3]
    sheet.lower(top)
    above, below = top - 0.035, sheet.y + 0.035
    sheet.patch("box", (0, 0, wide, 1), "main")
    if motif == 0:
        sheet.patch("oval", (-wide * 0.3, below + 0.05, wide * 0.9, 1.5), "dark")
        sheet.patch("oval", (wide * 0.5, below + 0.03, wide * 0.5 + 0.3, below + 0.33), "second")
        sheet.patch("box", (0, above, wide, below), "paper")
    elif motif == 1:
        radius = above * 0.4
        disc = (wide / 2 - radius, above * 0.12, wide / 2 + radius, above * 0.12 + 2 * radius)
        sheet.patch("box", (0, above * 0.42, wide, above * 0.62), "dark")
        sheet.patch("oval", disc, "second")
        sheet.patch("box", (0, above, wide, below), "paper")
        sheet.patch("box", (0, below, wide, below + 0.02), "second")
    else:
        for stripe in range(1, 10, 2):
            sheet.patch("box", (wide * stripe / 11, below, wide * (stripe + 1) / 11, 1), "dark")
        sheet.patch("box", (0, 0, wide, above * 0.4), "second")
        sheet.patch("card", (wide * 0.03, above, wide * 0.97, below), "paper")
    return spare > 0.14


def _back(sheet: _Sheet, content: Print) -> bool:
    wide = sheet.aspect
    size = min(0.052 * max(1.0, wide) ** 0.8, wide * 0.078)
    sheet.margin, sheet.y = wide * 0.085, 0.1
    sheet.patch("box", (0, 0, wide, 1), "main")
    sheet.patch("box", (wide * 0.025, 0.06, wide * 0.975, 0.96), "paper")
    sheet.write(content.title, size * 1.2, "Bold", "title")
    sheet.write(content.subtitle, size, "Semibold")
    sheet.y += 0.012
    fits = sheet.table(content.rows, size, "Semibold")
    sheet.write(content.footnote, size, "Semibold")
    if sheet.y < 0.66:
        sheet.patch("lines", (sheet.margin, sheet.y + 0.05, wide - sheet.margin, 0.79), "faint")
    if sheet.y < 0.78:
        sheet.patch("bars", (wide * 0.52, 0.83, wide - sheet.margin, 0.93), "ink")
    return fits and sheet.y < 0.95


def _packaging(sheet: _Sheet, content: Print) -> bool:
    return _back(sheet, content) if content.on_back else _front(sheet, content)


def _receipt(sheet: _Sheet, content: Print) -> bool:
    size = min(sheet.aspect * 0.066, 0.05)
    sheet.margin, sheet.y = sheet.aspect * 0.08, 0.04
    sheet.write(content.title, size * 1.35, "Bold", "title", centred=True)
    sheet.write(content.subtitle, size, "Regular", centred=True)
    sheet.rule("faint")
    fits = sheet.table(content.rows, size, "Regular")
    sheet.rule("faint")
    sheet.write(content.footnote, size, "Regular", centred=True)
    if sheet.y < 0.85:
        bars = (sheet.aspect * 0.22, sheet.y + 0.05, sheet.aspect * 0.78, sheet.y + 0.11)
        sheet.patch("bars", bars, "ink")
    return fits and sheet.y < 0.97


def _printed_page(sheet: _Sheet, content: Print) -> bool:
    size = min(sheet.aspect * 0.04, 0.06)
    sheet.margin, sheet.y = min(sheet.aspect * 0.11, 0.1), 0.07
    sheet.write(content.title, size * 1.45, "Serif", "title")
    sheet.write(content.subtitle, size, "Regular")
    sheet.rule("faint")
    fits = sheet.table(content.rows, size, "Regular")
    sheet.y += size * 0.5
    sheet.write(content.footnote, size, "Regular")
    if sheet.y < 0.8:
        sheet.patch("lines", (sheet.margin, 0.88, sheet.aspect - sheet.margin, 0.95), "faint")
    return fits and sheet.y < 0.95


def _handwriting(sheet: _Sheet, content: Print) -> bool:
    sticky = content.style == "sticky_note"
    size = 0.125 if sticky else min(sheet.aspect * 0.062, 0.11)
    sheet.margin, sheet.y = min(sheet.aspect * 0.1, 0.1), 0.09
    lines = (content.title, content.subtitle, *map(" - ".join, content.rows), content.footnote)
    for line in filter(None, lines):
        sheet.write(line, size, "Hand")
        sheet.y += size * sheet.scale * (0.5 if line == content.title else 0.2)
    return sheet.y < 0.97


def _shelf_tag(sheet: _Sheet, content: Print) -> bool:
    sheet.margin, sheet.y = 0.09, 0.06
    sheet.write(content.title, 0.15, "Semibold", "title")
    sheet.write(content.subtitle, 0.125, "Semibold")
    top = sheet.y
    sheet.write(content.price, 0.3, "Bold")
    sheet.patch("box", (0, top, sheet.aspect, sheet.y - 0.02), "highlight")
    for line in (*map("  ".join, content.rows), content.footnote):
        sheet.write(line, 0.125, "Semibold")
    return sheet.y < 0.97


def _illustrated(sheet: _Sheet, content: Print) -> bool:
    """A few lines over a figure that is as large as the page allows."""
    wide, border = sheet.aspect, 0.0 if content.style == "pattern" else 0.1
    side = min(wide, 1.0) * (1 - 2 * border) * sheet.scale
    sheet.margin, size = (wide - side) / 2, side / 16 / sheet.scale
    sheet.write(content.title, size, "Bold", "title", centred=True)
    for line in (content.subtitle, *map("  ".join, content.rows), content.footnote):
        sheet.write(line, size, "Semibold", centred=True)
    sheet.y += side * 0.015 * bool(sheet.texts)
    top = (1 - sheet.y - side) / 2
    sheet.lower(top)
    sheet.figure = (sheet.margin, sheet.y, sheet.margin + side, sheet.y + side)
    if content.style == "packaging":
        edge = side * 0.04
        sheet.patch("box", (0, 0, wide, 1), "main")
        sheet.patch("box", (0, 0.9, wide, 1), "dark")
        panel = (sheet.margin - edge, top - edge, wide - sheet.margin + edge, 1 - top + edge)
        sheet.patch("card", panel, "paper")
    return top >= border * 0.6


_DESIGNS: dict[str, Callable[[_Sheet, Print], bool]] = {
    "packaging": _packaging,
    "receipt": _receipt,
    "printed_page": _printed_page,
    "handwriting": _handwriting,
    "sticky_note": _handwriting,
    "shelf_tag": _shelf_tag,
}
