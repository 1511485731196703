"""What the commands that work on a server's own data share."""

import os
from pathlib import Path
from typing import Annotated

import typer

from egoboard.cli.output import CommandFailed
from webapp.datadir import VARIABLE, holds_install, use_data_dir

UPGRADING = "Upgrading an earlier version's database. CHANGELOG.md says what changes."

DataDir = Annotated[
    Path | None,
    typer.Option(
        help="Holds the database, the objects and the secret key.",
        envvar=VARIABLE,
        show_default="./egoboard-data",
    ),
]


def open_server(data_dir: Path | None, *, migrate: bool = True, create: bool = False) -> Path:
    """Set Django up on the data folder, with its database at the current version.

    Only with `create` does a folder without an install get a new one.
    """
    import django
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from filelock import FileLock

    from webapp.core.versions import is_from_earlier_version, is_from_later_version

    folder = start_install(data_dir) if create else use_data_dir(data_dir, create=False)
    django.setup()
    if migrate:
        try:
            with FileLock(folder / "migrate.lock"):
                if is_from_later_version(connection):
                    raise CommandFailed(
                        "A later version of Egoboard has upgraded this database. Install that "
                        "version, or restore a backup from before it into a new install."
                    )
                if connection.introspection.table_names() and is_from_earlier_version(connection):
                    typer.echo(UPGRADING, err=True)
                call_command("migrate", verbosity=0)
        except OperationalError as error:
            raise CommandFailed(f"Can't use the database: {error}") from None
    return folder


def start_install(data_dir: Path | None) -> Path:
    """Says so if the install is new, since a mistyped folder would look like lost data."""
    is_new = not (holds_install(data_dir) or os.environ.get("DATABASE_URL"))
    folder = use_data_dir(data_dir)
    if is_new:
        typer.echo(f"Starting a new install in {folder}. --data-dir opens another.", err=True)
    return folder


def warn_of_lost_keys() -> None:
    from webapp.runs.services.keys import lost_keys_warning

    if warning := lost_keys_warning():
        typer.echo(f"warning: {warning}", err=True)
