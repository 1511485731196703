"""What is printed or written on things. In any line, a bar starts a new column."""

from collections.abc import Sequence
from dataclasses import dataclass

from taskpacks.schema.figure import Figure


@dataclass(frozen=True)
class Print:
    renderer: str
    title: str
    lines: tuple[str, ...] = ()
    args: tuple[tuple[str, str], ...] = ()
    figure: Figure | None = None

    @property
    def text(self) -> str:
        figure = f"a figure of {self.figure.form}" if self.figure else None
        parts = (self.title, *(it for _, it in self.args), *self.lines, figure)
        return " / ".join(filter(None, parts))


def _print(renderer: str, title: str, lines: Sequence[str], **args: str) -> Print:
    return Print(renderer, title, tuple(lines), tuple((k, v) for k, v in args.items() if v))


def sticker(title: str, *lines: str) -> Print:
    """Large and plain: up to four rows of 16 characters, which fit a jar."""
    return Print("short_string", title, lines)


def document(title: str, lines: Sequence[str], renderer: str = "instruction_sheet") -> Print:
    """Large and plain: up to ten rows of 40 characters."""
    return Print(renderer, title, tuple(lines))


def packaging(title: str, *lines: str, brand: str = "", net: str = "", note: str = "") -> Print:
    """As a label, a product's name over three short lines. As a back, 250 characters."""
    return _print("packaging", title, lines, brand=brand, net=net, note=note)


def shelf_tag(product: str, price: str, *lines: str) -> Print:
    """On the shelf's edge, under a product: up to two lines below the price."""
    return _print("shelf_tag", product, lines, price=price)


def receipt(shop: str, lines: Sequence[str], *, date: str = "", note: str = "") -> Print:
    """Up to 14 rows."""
    return _print("receipt", shop, lines, date=date, note=note)


def printed_page(title: str, lines: Sequence[str], *, subtitle: str = "", note: str = "") -> Print:
    """Up to 12 rows of 45 characters."""
    return _print("printed_page", title, lines, subtitle=subtitle, note=note)


def handwriting(title: str, lines: Sequence[str]) -> Print:
    """Up to 8 rows of 24 characters."""
    return _print("handwriting", title, lines)


def sticky_note(text: str, *lines: str) -> Print:
    """Up to 60 characters."""
    return _print("sticky_note", text, lines)


def window(figure: Figure, title: str = "", *lines: str) -> Print:
    """A package with a figure on it, under three short lines at most."""
    return Print("packaging", title, lines, figure=figure)


def illustration(figure: Figure, title: str = "", *lines: str) -> Print:
    """The same, on a page."""
    return Print("printed_page", title, lines, figure=figure)


def pattern(figure: Figure) -> Print:
    """On the face of a flat thing, such as a plate, a tile or a shirt."""
    return Print("pattern", "", figure=figure)
