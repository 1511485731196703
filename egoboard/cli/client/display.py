"""Tables for the terminal."""

from collections.abc import Iterable, Sequence

from egoboard.text import printable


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
