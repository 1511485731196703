"""`egoboard backup` and `restore`."""

import os
from collections.abc import Iterable
from pathlib import Path

import typer

from egoboard.cli.output import CommandFailed
from egoboard.cli.server import DataDir, open_server, warn_of_lost_keys

app = typer.Typer()


@app.command()
def backup(file: Path, data_dir: DataDir = None) -> None:
    """Write the database and all objects to one zip file. The server may keep running."""
    # A backup that upgraded the install would be no way back to the earlier version.
    open_server(data_dir, migrate=False)
    from django.db import OperationalError

    from webapp.operations.backup import back_up

    try:
        objects = back_up(file, _track)
    except OperationalError as error:
        raise CommandFailed(f"Can't use the database: {error}") from None
    typer.echo(f"Wrote the database and {objects:,} objects to {file}.")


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

    console = Console(stderr=True)
    return track(names, "Objects", console=console, transient=True, disable=not console.is_terminal)
