"""`egoboard admin`: what an operator needs before, or without, a browser."""

import os
from typing import Annotated

import typer

from egoboard.cli.server import DataDir, open_server, warn_of_lost_keys
from taskpacks.errors import InputError

app = typer.Typer(help="Operate a server from its own machine.", no_args_is_help=True)

SHORTEST_TOKEN = 32
Username = Annotated[str, typer.Argument(help="The default is the first admin.")]
Create = Annotated[
    bool, typer.Option("--create", help="Make a new install if the data folder holds none.")
]


@app.command()
def migrate(data_dir: DataDir = None, create: Create = False) -> None:
    """Update the database, and load the built-in suites. `up` does this itself.

    With EGOBOARD_WORKER_TOKEN set, that token is admitted for all boards.
    """
    token = os.environ.get("EGOBOARD_WORKER_TOKEN", "").strip()
    if 0 < len(token) < SHORTEST_TOKEN:
        raise InputError(
            f"EGOBOARD_WORKER_TOKEN needs at least {SHORTEST_TOKEN} random characters."
        )
    open_server(data_dir, create=create)
    warn_of_lost_keys()
    from webapp.core.storage import prepare_storage
    from webapp.first_start import load_drawn_suites, prepare_boards
    from webapp.runs.services.workers import renew_own_token

    if token:
        renew_own_token(token)
    prepare_storage()
    prepare_boards()
    load_drawn_suites()


@app.command("sign-in-link")
def sign_in_link(
    username: Username = "",
    reset_password: Annotated[
        bool,
        typer.Option(
            "--reset-password", help="Erase their password, so that they can set a new one."
        ),
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Print a link that signs someone in, once."""
    open_server(data_dir)
    from webapp.accounts.services import first_admin, issue_sign_in_link, user_called

    user = user_called(username) if username else first_admin()
    typer.echo(issue_sign_in_link(user, reset_password=reset_password))


@app.command("api-token")
def api_token(name: str, username: Username = "", data_dir: DataDir = None) -> None:
    """Print a new API token. Prometheus needs one to read /metrics."""
    open_server(data_dir)
    from webapp.accounts.services import create_api_token, first_admin, user_called

    typer.echo(create_api_token(user_called(username) if username else first_admin(), name[:80]))


@app.command("worker-token")
def worker_token(
    name: str,
    board: Annotated[list[str] | None, typer.Option(help="Repeatable. The default is all.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Print a new token for a worker. Workers receive submitters' keys."""
    open_server(data_dir)
    from webapp.catalog.models import Board
    from webapp.runs.services.workers import issue_worker_token

    boards = Board.objects.in_bulk(board or [], field_name="slug")
    if unknown := [slug for slug in board or () if slug not in boards]:
        raise InputError(f"There is no board called {unknown[0]}.")
    typer.echo(issue_worker_token(None, name[:80], list(boards.values()) or None))
