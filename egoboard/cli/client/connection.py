"""Talking to a server's `/api/v1/`."""

import os
from typing import Annotated, Any

import typer

from egoboard.cli.output import CommandFailed
from taskpacks.errors import InputError

DEFAULT_SERVER = "http://127.0.0.1:8000"
DEFAULT_TOKEN_VARIABLE = "EGOBOARD_TOKEN"

Server = Annotated[str, typer.Option(help="The server's URL.", envvar="EGOBOARD_SERVER_URL")]
TokenEnv = Annotated[str, typer.Option(help="The variable that holds your API token.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the server's JSON.")]


class Unreachable(CommandFailed):
    """No answer, or a server's error: worth trying again."""


class Connection:
    def __init__(self, server: str, token_env: str) -> None:
        import httpx2

        if not server.startswith(("http://", "https://")):
            raise InputError("--server must start with https:// or http://.")
        self.server, self.token_env = server.rstrip("/"), token_env
        token = os.environ.get(token_env, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise InputError(f"{token_env} holds characters that no token has.")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx2.Client(headers=headers, timeout=60)

    def get(self, path: str, **query: Any) -> Any:
        return self._send("GET", path, params=query)

    def post(self, path: str, body: object) -> Any:
        return self._send("POST", path, json=body)

    def every(self, path: str, **query: Any) -> list[Any]:
        rows, page = [], 0
        while True:
            body = self.get(path, page=(page := page + 1), **query)
            rows += body["results"]
            if not body["next"]:
                return rows

    def _send(self, method: str, path: str, **options: Any) -> Any:
        import httpx2

        try:
            response = self._http.request(method, f"{self.server}/api/v1/{path}", **options)
        except httpx2.InvalidURL as error:
            raise InputError(f"--server is not a URL: {error}") from None
        except httpx2.HTTPError as error:
            raise Unreachable(f"Can't reach {self.server}: {error}. See --server.") from None
        if response.is_server_error:
            raise Unreachable(f"{self.server} failed, with status {response.status_code}.")
        if response.status_code == 401:
            raise InputError(f"Put an API token from {self.server}/account/ in {self.token_env}.")
        if response.headers.get("Content-Type") != "application/json":
            raise InputError(f"{self.server} has no /api/v1/{path} ({response.status_code}).")
        if response.is_client_error:
            raise InputError(_explain(response.json()))
        return response.json()


def _explain(body: dict[str, Any]) -> str:
    problems = (
        str(problem) if field == "detail" else f"{field}: {_joined(problem)}"
        for field, problem in body.items()
    )
    return "\n".join(problems)


def _joined(problem: object) -> str:
    return " ".join(map(str, problem)) if isinstance(problem, list) else str(problem)
