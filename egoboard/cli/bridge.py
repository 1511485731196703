"""`egoboard bridge`: another project's model server, behind one of our formats."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from taskpacks.errors import InputError

app = typer.Typer(help="Enter a model that another project's server runs.", no_args_is_help=True)


@app.command()
def world_in_world(
    manager: Annotated[str, typer.Option(metavar="HOST:PORT", help="Its worker manager.")],
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8002,
    host: Annotated[str, typer.Option(help="Any but loopback needs a key.")] = "127.0.0.1",
    api_key_env: Annotated[
        str | None, typer.Option(help="The variable that holds the key that callers must give.")
    ] = None,
    freetext: Annotated[
        bool, typer.Option("--freetext", help="The manager runs with --task_type=freetext.")
    ] = False,
    timeout_s: Annotated[float, typer.Option(min=1, help="For each of its replies.")] = 1800,
) -> None:
    """Serve a World-in-World manager in our format."""
    from egoboard.integrations.world_in_world import Bridge, Manager
    from webapp.environment import is_loopback

    name, _, number = manager.strip().removeprefix("tcp://").rpartition(":")
    if not name or "/" in name or not number.isdecimal() or not 0 < int(number) < 65536:
        raise InputError("--manager: should be HOST:PORT, such as 127.0.0.1:7000")
    key = os.environ.get(api_key_env, "").strip() if api_key_env else ""
    if api_key_env and not key:
        raise InputError("--api-key-env names a variable that is not set")
    if not key and not is_loopback(host):
        raise InputError("Whoever reaches this address could use your GPUs: give --api-key-env")
    try:
        bridge = Bridge(
            host, port, Manager(name.strip("[]"), int(number), freetext, timeout_s), key
        )
    except OSError as error:
        raise InputError(f"Can't listen on {host}:{port}: {error.strerror}") from None
    typer.echo(f"Serving http://{host}:{port}/. As the model, give the name that the manager has.")
    if not freetext:
        typer.echo("Its action ids can't rearrange things, so those tasks will gain nothing.")
    with bridge, suppress(KeyboardInterrupt):
        bridge.serve_forever()
