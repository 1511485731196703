"""Setting a label's text as large as its page allows.

All lengths are shares of the page's height, so a layout serves for a picture of any size, and for
judging legibility without one.
"""

import re
import textwrap
from functools import lru_cache

from egoworld.printing.content import PICTURE_STYLES, Print
from egoworld.printing.designs import design
from egoworld.printing.fonts import Face, text_width
from egoworld.printing.page import Page, Text

_MARGIN = 0.05
_LEADING = 1.22
_COLUMN_GAP = 0.9
"""In font sizes."""
_SCANNED_PRINT = 0.036
_SIGNS = (
    *("short_string", "capacity_label", "number", "date", "placard", "price_tag"),
    *("waste_stream_label", "package", *PICTURE_STYLES),
)


def smallest_print(content: Print, aspect: float) -> float:
    """The font size of the smallest text that matters."""
    if content.image:
        return _SCANNED_PRINT if aspect < 2 else 0.25
    return lay_out(content, aspect).smallest_print or 0.5


@lru_cache(maxsize=512)
def lay_out(content: Print, aspect: float) -> Page:
    if content.designed:
        return design(content, aspect)
    plain = len(content.rows) <= 3 and all(len(row) == 1 for row in content.rows)
    if not content.rows or (content.style in _SIGNS and plain):
        return _sign(content, aspect)
    return _document(content, aspect)


def _wrapped(text: str, characters: int) -> list[str]:
    # A number stays with its unit.
    joined = re.sub(r"(?<=\d) (?=[a-z]|[A-Z]{1,2}\b)", "\N{NO-BREAK SPACE}", text)
    lines = textwrap.wrap(joined, characters, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\N{NO-BREAK SPACE}", " ") for line in lines]


def _sign(content: Print, aspect: float) -> Page:
    """A few centred lines, broken wherever that makes them largest."""
    lines = [line for line in (content.title, content.subtitle) if line]
    lines += [" ".join(row) for row in content.rows]
    lines += [content.footnote] if content.footnote else []
    if not lines:
        return Page(())
    margin = _MARGIN * 2 * min(1.0, aspect)

    def size_of(broken: list[str]) -> float:
        widest = max(text_width(line, "Bold") for line in broken)
        return min((aspect - 2 * margin) / widest, (1 - 2 * margin) / len(broken) / 1.12, 0.6)

    longest = max(map(len, lines))
    limits = sorted(
        {longest, *(max(1, longest * share // 10) for share in range(2, 10))}, reverse=True
    )
    choices = [
        [part for line in lines for part in _wrapped(line, limit)] or [" "] for limit in limits
    ]
    # Each further line must earn its keep.
    broken = max(choices, key=lambda choice: size_of(choice) * 0.9 ** len(choice))
    size = size_of(broken)
    top = 0.5 - (len(broken) - 1) * size * 1.12 / 2
    return Page(
        tuple(
            Text(line, aspect / 2, top + index * size * 1.12, size, "Bold", "body", centred=True)
            for index, line in enumerate(broken)
        )
    )


def _document(content: Print, aspect: float) -> Page:
    inner = aspect - 2 * _MARGIN
    texts: list[Text] = []
    header = top = 0.0
    if content.title:
        size = min(0.095, inner / text_width(content.title, "Bold"))
        header = top = size * 1.5
        texts.append(Text(content.title, aspect / 2, header / 2, size, "Bold", "title", True))
    if content.subtitle:
        size = min(0.05, inner / text_width(content.subtitle, "Semibold"))
        texts.append(
            Text(content.subtitle, aspect / 2, top + size, size, "Semibold", "aside", True)
        )
        top += size * 1.6
    bottom = 1 - _MARGIN / 2
    if content.footnote:
        size = min(0.044, inner / text_width(content.footnote, "Semibold"))
        texts.append(
            Text(content.footnote, _MARGIN, bottom - size * 0.6, size, "Semibold", "aside")
        )
        bottom -= size * 1.4
    weight: Face = "SemiboldIt" if content.style == "handwritten_note" else "Semibold"
    longest = max(len(cell) for row in content.rows for cell in row)
    tables = [
        _Table(content.rows, weight, max(6, longest * share // 10), inner, bottom - top - 0.02)
        for share in (10, 8, 6, 5, 4)
    ]
    table = max(tables, key=lambda table: table.size * 0.96**table.lines)
    body, rules = table.place(top + 0.015)
    return Page((*texts, *body), header, rules)


class _Table:
    """Rows of cells, with cells longer than `limit` characters broken into lines."""

    def __init__(
        self,
        rows: tuple[tuple[str, ...], ...],
        weight: Face,
        limit: int,
        width: float,
        height: float,
    ) -> None:
        self._weight, self._width, self._height = weight, width, height
        self._rows = [[_wrapped(cell, limit) or [""] for cell in row] for row in rows]
        split = [row for row in self._rows if len(row) > 1]
        self._columns = [
            max(
                text_width(line, weight)
                for row in split
                if column < len(row)
                for line in row[column]
            )
            for column in range(max(map(len, split), default=0))
        ]
        whole = [text_width(line, weight) for row in self._rows if len(row) == 1 for line in row[0]]
        widest = max([sum(self._columns) + _COLUMN_GAP * (len(self._columns) - 1), *whole])
        self.lines = sum(max(map(len, row)) for row in self._rows)
        self.size = min(width / widest, height / (self.lines * _LEADING + 0.2 * len(rows)), 0.1)

    def place(self, top: float) -> tuple[list[Text], tuple[float, ...]]:
        size = self.size
        padding = min(size, (self._height - self.lines * size * _LEADING) / len(self._rows))
        spare = (self._width - sum(self._columns) * size) / max(1, len(self._columns) - 1)
        gap = min(spare, size * (0.9 if self._columns and self._columns[0] < 1.5 else 2.5))
        texts, rules = [], []
        for row in self._rows:
            for column, cell in enumerate(row):
                x = _MARGIN + sum(self._columns[:column]) * size + column * gap
                for index, line in enumerate(cell):
                    y = top + padding / 2 + (index + 0.5) * size * _LEADING
                    texts.append(Text(line, x, y, size, self._weight, "body"))
            top += padding + max(map(len, row)) * size * _LEADING
            rules.append(top)
        return texts, tuple(rules[:-1])
