"""The flags that name a server and a token."""

import os
from typing import Annotated

import typer

from egoboard.connection import Connection

DEFAULT_SERVER = "http://127.0.0.1:8000"
DEFAULT_TOKEN_VARIABLE = "EGOBOARD_TOKEN"

Server = Annotated[str, typer.Option(help="The server's URL.", envvar="EGOBOARD_SERVER_URL")]
TokenEnv = Annotated[str, typer.Option(help="The variable that holds your API token.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the server's JSON.")]


def connect(server: str, token_env: str) -> Connection:
    return Connection(server, os.environ.get(token_env, ""), "--server", token_env)
