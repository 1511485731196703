"""Tables for the terminal."""

from collections.abc import Iterable, Sequence


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    if not console.is_terminal:
        # Into a pipe, nothing should be cut or wrapped.
        console.width = 1000
    console.print(table)


def printable(value: object) -> str:
    """Names are other people's text, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in str(value))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
