"""`egoboard worker` and `egoboard doctor`."""

import logging
import os
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from taskpacks.errors import InputError

if TYPE_CHECKING:
    from sim_worker.worker.stage import EngineDriver

app = typer.Typer(no_args_is_help=True)


class EngineName(StrEnum):
    builtin = "builtin"
    isaac = "isaac"


EngineOption = Annotated[EngineName, typer.Option(help="What simulates the episodes.")]
GpuOption = Annotated[int | None, typer.Option(min=0, help="The GPU's physical index.")]


@app.command()
def worker(
    engine: EngineOption = EngineName.builtin,
    gpu: GpuOption = None,
    slots: Annotated[int, typer.Option(min=1, max=256, help="Episodes to play at once.")] = 1,
    server: Annotated[
        str,
        typer.Option(metavar="URL", envvar="EGOBOARD_SERVER_URL", help="The Egoboard server."),
    ] = "",
    token_env: Annotated[
        str, typer.Option(metavar="V", help="The variable that holds the worker's token.")
    ] = "EGOBOARD_WORKER_TOKEN",
) -> None:
    """Play a server's episodes on this machine.

    With EGOBOARD_BROKER_URL or REDIS_URL set, Celery wakes the worker. Without, it polls.
    """
    from sim_worker.worker.server import TokenRefused
    from sim_worker.worker.service import run_worker

    _start_logging()
    server_url, token = _server_url(server), _token(token_env)
    try:
        run_worker(
            _driver(engine, gpu),
            server_url=server_url,
            token=token,
            episodes=slots,
            gpu="" if gpu is None else str(gpu),
            broker_url=os.environ.get("EGOBOARD_BROKER_URL") or os.environ.get("REDIS_URL", ""),
        )
    except TokenRefused as error:
        raise InputError(str(error)) from None


def _driver(engine: EngineName, gpu: int | None) -> "EngineDriver":
    from sim_worker.worker.builtin_driver import BuiltinDriver

    return BuiltinDriver(gpu)


def _server_url(text: str) -> str:
    from sim_worker.gateway import normalise_base_url

    if not text.strip():
        raise InputError("Name the server with --server URL, or in EGOBOARD_SERVER_URL.")
    try:
        return normalise_base_url("http-json", text)
    except InputError as error:
        raise InputError(f"--server: {error}") from None


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not token:
        # A token given in place of a name must not be printed.
        where = variable if variable.isupper() else "the variable that --token-env names"
        raise InputError(f"Put the worker's token in {where}. An admin can issue one.")
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"{variable} holds a character that no token has. Paste it again.")
    return token


def _start_logging() -> None:
    # Only our own lines: the HTTP libraries' would hold signed URLs.
    logging.basicConfig(format="%(asctime)s worker %(levelname)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("sim_worker").setLevel(logging.INFO)
