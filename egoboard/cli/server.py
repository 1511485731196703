"""What the commands that work on a server's own data share."""

from pathlib import Path
from typing import Annotated

import typer

from egoboard.cli.output import CommandFailed
from webapp.datadir import VARIABLE, use_data_dir

DataDir = Annotated[
    Path | None,
    typer.Option(
        help="Holds the database, the objects and the secret key.",
        envvar=VARIABLE,
        show_default="./egoboard-data",
    ),
]


def open_server(data_dir: Path | None, *, migrate: bool = True) -> Path:
    """Set Django up on the data folder, with its database at the current version."""
    import django
    from django.core.management import call_command
    from django.db import OperationalError
    from filelock import FileLock

    folder = use_data_dir(data_dir)
    django.setup()
    if migrate:
        try:
            with FileLock(folder / "migrate.lock"):
                call_command("migrate", verbosity=0)
        except OperationalError as error:
            raise CommandFailed(f"Can't use the database: {error}") from None
    return folder
