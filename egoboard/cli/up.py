"""`egoboard up`: the whole embedded install, from one command."""

import os
import socket
from typing import Annotated

import typer

from egoboard.cli.output import print_error
from egoboard.cli.server import DataDir, open_server, start_install, warn_of_lost_keys
from egoboard.cli.worker import BUILTIN_SLOTS
from taskpacks.errors import InputError
from webapp.datadir import URL_FILE
from webapp.supervisor import Child, supervise

app = typer.Typer()


@app.command()
def up(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    data_dir: DataDir = None,
    slots: Annotated[
        int, typer.Option(min=0, help="The most episodes at once; 0 starts no worker.")
    ] = BUILTIN_SLOTS,
) -> None:
    """Start the site, with its queue and a built-in worker."""
    from filelock import FileLock, Timeout

    folder = start_install(data_dir)
    try:
        with FileLock(folder / "up.lock", timeout=0), _listen(host, port) as listener:
            _serve(host, listener, slots)
    except Timeout:
        raise InputError(f"Another `egoboard up` is already using {folder}.") from None


def _listen(host: str, port: int) -> socket.socket:
    """Held here, so that requests wait while the web process restarts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(
            f"Can't listen on {host}:{port}: {cause}. See --host and --port."
        ) from None


def _serve(host: str, listener: socket.socket, slots: int) -> None:
    local_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    authority = f"[{local_host}]" if ":" in local_host else local_host
    local_url = f"http://{authority}:{listener.getsockname()[1]}"
    if local_host != host and not os.environ.get("EGOBOARD_URL"):
        typer.echo("Set EGOBOARD_URL to the address that other machines will use.", err=True)
    os.environ["EGOBOARD_LISTEN_HOST"] = host
    os.environ["EGOBOARD_URL"] = os.environ.get("EGOBOARD_URL") or local_url
    os.environ["EGOBOARD_ALLOWED_HOSTS"] = f"{os.getenv('EGOBOARD_ALLOWED_HOSTS', '')} {authority}"
    (open_server(None) / URL_FILE).write_text(os.environ["EGOBOARD_URL"])

    from django.conf import settings

    from webapp.core.storage import prepare_storage
    from webapp.first_start import prepare_boards
    from webapp.runs.services.keys import pause_runs_with_lost_keys
    from webapp.runs.services.workers import renew_own_token

    worker_environment = {
        "EGOBOARD_SERVER_URL": local_url,
        "EGOBOARD_WORKER_TOKEN": renew_own_token(),
        "EGOBOARD_BROKER_URL": settings.BROKER_URL,
    }
    warn_of_lost_keys()
    pause_runs_with_lost_keys()
    prepare_storage()
    prepare_boards()
    fd = listener.fileno()
    children = [
        Child("web server", ["serve", "web", "--fd", str(fd)], pass_fds=[fd]),
        Child("web queue's worker", ["serve", "queue"]),
    ]
    if slots:
        children.append(Child("worker", ["worker", "--slots", str(slots)], worker_environment))
    supervise(
        children,
        on_start=lambda: _welcome(local_url),
        on_stop=lambda: typer.echo("Stopping…", err=True),
        report=print_error,
    )


def _welcome(local_url: str) -> None:
    import httpx2
    from django.conf import settings
    from django.db import connection

    from webapp.accounts.services import first_admin, issue_sign_in_link
    from webapp.first_start import load_drawn_suites

    lines = [f"Egoboard is at {settings.PUBLIC_URL}"]
    if not (admin := first_admin()).has_usable_password():
        lines.append(f"Sign in as {admin}, once, with {issue_sign_in_link(admin)}")
    lines.append(f"Its data is in {settings.DATA_DIR}. Ctrl-C stops it.")
    httpx2.get(f"{local_url}/healthz", timeout=None, trust_env=False)
    typer.echo("\n".join(lines))
    load_drawn_suites()
    connection.close()
