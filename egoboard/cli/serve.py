"""`egoboard serve`: one process of a server, for whoever supervises them."""

import os
import socket
import warnings
from contextlib import suppress
from typing import Annotated

import typer

from egoboard.cli.server import DataDir, open_server, warn_of_lost_keys
from taskpacks.errors import InputError

app = typer.Typer(help="Run one process of a server.", no_args_is_help=True)


@app.command()
def web(
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    fd: Annotated[int | None, typer.Option(hidden=True)] = None,
    data_dir: DataDir = None,
) -> None:
    """Pages, the API and sockets."""
    import uvicorn

    if fd is None:
        os.environ["EGOBOARD_LISTEN_HOST"] = host
        if os.environ.get("DATABASE_URL") and not os.environ.get("EGOBOARD_SECRET_KEY"):
            raise InputError("Set EGOBOARD_SECRET_KEY, to the same value for every web process.")
    open_server(data_dir, migrate=False)
    if fd is None:
        _warn_if_reachable()
    config = uvicorn.Config(
        "webapp.asgi:application",
        host=host,
        port=port,
        lifespan="off",
        log_config=None,
        # URLs hold sign-in links and signed objects.
        access_log=False,
        # Frames are JPEGs already, and viewers send nothing.
        ws_per_message_deflate=False,
        ws_max_size=1024,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run(None if fd is None else [socket.socket(fileno=fd)])


@app.command()
def queue(data_dir: DataDir = None) -> None:
    """The `web` queue's worker: imports, ranking, mail and the sweeper."""
    open_server(data_dir, migrate=False)
    from celery.exceptions import SecurityWarning

    from webapp.celery import app as celery

    # Celery alone of the processes would complain of being run as root, over seven lines.
    warnings.simplefilter("ignore", SecurityWarning)
    options = ["--queues=web", "--pool=threads", "--concurrency=3"]
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    celery.worker_main(["--quiet", "worker", *options, *quiet])


@app.command()
def openenv(
    suite: Annotated[
        str | None, typer.Option(help="A name or a folder.", show_default="home")
    ] = None,
    taskpack: Annotated[str | None, typer.Option(help="One TaskPack, in place of a suite.")] = None,
    frames: Annotated[bool, typer.Option(help="Without them, nothing is drawn.")] = True,
    sessions: Annotated[int, typer.Option(min=1, help="The most clients at once.")] = 64,
    host: Annotated[str, typer.Option(help="Whoever reaches it can play.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8001,
) -> None:
    """The Assistant's environment, for OpenEnv clients. It needs no other process."""
    import uvicorn

    from egoboard.environment.assistant import AssistantEnv
    from egoboard.integrations.openenv_server import make_app

    application = make_app(AssistantEnv(suite, taskpack, frames), sessions)
    # Frames are JPEGs already. A trainer may block for minutes, and then answers no ping.
    uvicorn.run(
        application, host=host, port=port, ws_per_message_deflate=False, ws_ping_timeout=None
    )


def _warn_if_reachable() -> None:
    """A web process starts without its database too, and says so on `/readyz`."""
    from django.db import DatabaseError, connection

    with suppress(DatabaseError):
        warn_of_lost_keys()
    connection.close()
