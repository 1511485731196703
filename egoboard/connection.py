"""Talking to a server's `/api/v1/`."""

import json
import time
from collections.abc import Iterator, Sequence
from typing import Any

from egoboard.errors import ServerUnreachable
from taskpacks.errors import InputError

POLL_S = 1.0
MOST_MISSED_POLLS = 120


def is_under_way(run: Any) -> bool:
    """A paused run needs its owner, so waiting for it is no use."""
    return run["state"] in ("checking", "running")


class Connection:
    """Errors name where the address and the token came from: `server_from` and `token_from`."""

    def __init__(self, server: str, token: str, server_from: str, token_from: str) -> None:
        import httpx2

        if not server.startswith(("http://", "https://")):
            raise InputError(f"{server_from} must start with https:// or http://.")
        self.server = server.rstrip("/")
        self._server_from, self._token_from = server_from, token_from
        token = token.strip()
        if not (token.isascii() and token.isprintable()):
            raise InputError(f"{token_from} holds characters that no token has.")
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

    def follow(self, runs: Sequence[Any]) -> Iterator[Sequence[Any]]:
        """The runs afresh every second, until none is under way."""
        missed = 0
        while any(map(is_under_way, runs)):
            time.sleep(POLL_S)
            try:
                runs = [self.get(f"runs/{it['id']}/") if is_under_way(it) else it for it in runs]
                missed = 0
            except ServerUnreachable:
                if (missed := missed + 1) > MOST_MISSED_POLLS:
                    raise
            yield runs

    def close(self) -> None:
        self._http.close()

    def _send(self, method: str, path: str, **options: Any) -> Any:
        return json.loads(self.exchange(method, f"api/v1/{path}", **options))

    def exchange(self, method: str, path: str, **options: Any) -> bytes:
        """The JSON at any path of the server, unread. Empty if it has nothing to say."""
        import httpx2

        try:
            response = self._http.request(method, f"{self.server}/{path}", **options)
        except httpx2.InvalidURL as error:
            raise InputError(f"{self._server_from} is not a URL: {error}") from None
        except httpx2.HTTPError as error:
            problem = f"Can't reach {self.server}: {error}. See {self._server_from}."
            raise ServerUnreachable(problem) from None
        # A proxy in front of it may time out or ration requests.
        if response.is_server_error or response.status_code in (408, 429):
            raise ServerUnreachable(f"{self.server} failed, with status {response.status_code}.")
        if response.status_code == 401:
            raise InputError(f"Put an API token from {self.server}/account/ in {self._token_from}.")
        is_json = response.headers.get("Content-Type") == "application/json"
        if not is_json and response.status_code != 204:
            raise InputError(f"{self.server} has no /{path} ({response.status_code}).")
        if response.is_client_error:
            raise InputError(_explain(response.json()))
        return response.content


def _explain(body: dict[str, Any]) -> str:
    problems = (
        str(problem) if field == "detail" else f"{field}: {_joined(problem)}"
        for field, problem in body.items()
    )
    return "\n".join(problems)


def _joined(problem: object) -> str:
    return " ".join(map(str, problem)) if isinstance(problem, list) else str(problem)
