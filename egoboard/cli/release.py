"""`egoboard release`: InteractiveWorld's tasks, and other suites in its layout."""

from pathlib import Path
from typing import Annotated

import typer

from egoboard.cli.server import DataDir, open_server

app = typer.Typer(
    help="Load InteractiveWorld's tasks, or any suite in its layout.", no_args_is_help=True
)


@app.command("import")
def import_release(
    directory: Annotated[Path, typer.Argument(help="A checkout, or a generated suite.")],
    partial: Annotated[bool, typer.Option("--partial", help="Tolerate missing files.")] = False,
    title: Annotated[str, typer.Option(help="The suite's title.")] = "",
    hidden: Annotated[bool, typer.Option("--hidden", help="Show tasks to curators only.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Verify every pinned hash, then create the suite and its boards."""
    open_server(data_dir)
    from webapp.catalog.services.importing import import_suite

    report = import_suite(None, directory, partial=partial, title=title[:100], hidden=hidden)
    typer.echo(report)
    for warning in report.warnings:
        typer.echo(f"  warning: {warning}")
    for gap in report.suite.missing:
        typer.echo(f"  missing: {gap}")
    for board in report.suite.boards.all():
        ranked = "ranked" if board.is_ranked else "unranked"
        typer.echo(f"  board {board.slug}: {board.engine} engine, {ranked}")
