"""`egoboard.Client`: what `submit`, `status` and `leaderboard` do, from Python."""

import time
from typing import Any, Literal, Self
from urllib.parse import quote
from uuid import UUID

from egoboard.connection import Connection, is_under_way
from egoboard.run_requests import checked_body
from taskpacks.errors import InputError

Json = dict[str, Any]


class Client:
    """A client of an Egoboard server. Results are the JSON of its `/api/v1/`.

    Every method raises `InputError` for what the server refuses, with its reason, and
    `ServerUnreachable` if it gives no answer.

    Args:
        url: The server's address.
        token: An API token from its account page. Public results need none.
    """

    def __init__(self, url: str, token: str | None = None) -> None:
        self._connection = Connection(url, token or "", "url", "Client(url, token)")

    def submit(self, board: str, model: str, **settings: Any) -> Json:
        """Submit a model's endpoint to a board.

        Args:
            board: A slug, as `boards()` lists them.
            model: The name that the endpoint knows it by.
            **settings: Other fields of `POST /api/v1/runs/`, such as `base_url`, `provider`,
                `api_key`, `name` and `is_public`, or a trial's `tasks` and `max_ticks`.

        Returns:
            The new run, with its `id`, `state` and `url`.
        """
        run: Json = self._connection.post("runs/", checked_body(board, model, settings))
        return run

    def status(self, run: Json | str | UUID) -> Json:
        """Look a run up.

        Args:
            run: A run, or its id.

        Returns:
            The run as it is now, with its `state`, any `problem`, and scores in `summary`.
        """
        try:
            run_id = UUID(str(run["id"] if isinstance(run, dict) else run))
        except ValueError:
            raise InputError(f"{run!r} is not a run's id") from None
        found: Json = self._connection.get(f"runs/{run_id}/")
        return found

    def wait(self, run: Json | str | UUID, timeout_s: float | None = None) -> Json:
        """Wait until a run has ended or is paused, through short outages of the server.

        Args:
            run: A run, or its id.
            timeout_s: After this long, raise `TimeoutError`. The run carries on.

        Returns:
            The run. Its `state` is "finished" if all went well.
        """
        started, latest = time.monotonic(), self.status(run)
        for runs in self._connection.follow([latest]):
            latest = runs[0]
            if timeout_s is not None and time.monotonic() - started > timeout_s:
                break
        if is_under_way(latest):
            raise TimeoutError(f"{latest['url']} is still {latest['state']}")
        return latest

    def runs(self) -> list[Json]:
        """List runs.

        Returns:
            The twenty latest that this client may see.
        """
        runs: list[Json] = self._connection.get("runs/", page_size=20)["results"]
        return runs

    def boards(self) -> list[Json]:
        """List the boards.

        Returns:
            Each with its `slug`, `title`, `engine` and `human`.
        """
        return self._connection.every("boards/")

    def leaderboard(self, board: str, score: Literal["rubric", "native"] = "rubric") -> Json:
        """Fetch a board's ranking.

        Args:
            board: A slug.
            score: Rank by reviewers' verdicts, or by the simulator's own checks.

        Returns:
            The ranking: its rows in `results`, and its `permanent_url`.
        """
        path = f"boards/{quote(board, safe='')}/leaderboard/"
        ranking: Json = self._connection.get(path, score=score)
        return ranking

    def close(self) -> None:
        """Close its connections, as leaving a `with` block does."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
