"""`egoboard admin`: what an operator needs before, or without, a browser."""

from typing import Annotated

import typer

from taskpacks.errors import InputError
from webapp.cli.server import DataDir, open_server

app = typer.Typer(help="Operate a server from its own machine.", no_args_is_help=True)


@app.command()
def migrate(data_dir: DataDir = None) -> None:
    """Bring the database up to date, and load the built-in suites. `up` does this itself."""
    open_server(data_dir)
    from webapp.first_start import load_home, load_smoke

    load_smoke()
    load_home()


@app.command("sign-in-link")
def sign_in_link(
    username: Annotated[str, typer.Argument(help="The default is the first admin.")] = "",
    data_dir: DataDir = None,
) -> None:
    """Print a link that signs someone in, once."""
    open_server(data_dir)
    from webapp.accounts.models import User
    from webapp.accounts.services import first_admin, issue_sign_in_link

    user = User.objects.filter(username__iexact=username).first() if username else first_admin()
    if user is None:
        raise InputError(f"Nobody here is called {username}.")
    typer.echo(issue_sign_in_link(user))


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
