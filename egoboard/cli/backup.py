"""`egoboard backup` and `restore`."""

import os
from collections.abc import Iterable
from pathlib import Path

import typer

from egoboard.cli.server import DataDir, open_server, warn_of_lost_keys

app = typer.Typer()


@app.command()
def backup(file: Path, data_dir: DataDir = None) -> None:
    """Write the database and all objects to one zip file. The server may keep running."""
    open_server(data_dir)
    from webapp.operations.backup import back_up

    typer.echo(f"Wrote the database and {back_up(file, _track):,} objects to {file}.")


@app.command()
def restore(file: Path, data_dir: DataDir = None) -> None:
    """Load a backup into a new install. Do it before the first start, embedded or cluster."""
    folder = open_server(data_dir, create=True)
    from webapp.operations.backup import restore

    typer.echo(f"Restored the database and {restore(file, _track):,} objects.")
    if not os.environ.get("DATABASE_URL"):
        typer.echo(f"The install is in {folder}.")
    warn_of_lost_keys()


def _track(names: list[str]) -> Iterable[str]:
    from rich.console import Console
    from rich.progress import track

    return track(names, "Objects", console=Console(stderr=True), transient=True)
