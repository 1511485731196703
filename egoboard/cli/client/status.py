"""`egoboard status`, and watching runs until they end."""

import time
from collections.abc import Sequence
from typing import Annotated, Any
from uuid import UUID

import typer

from egoboard.cli.client.connection import (
    DEFAULT_SERVER,
    DEFAULT_TOKEN_VARIABLE,
    AsJson,
    Connection,
    Server,
    TokenEnv,
    Unreachable,
)
from egoboard.cli.client.display import percent, print_table, printable
from egoboard.cli.output import EXIT_FAILED, print_error, print_json

Watch = Annotated[bool, typer.Option("--watch", help="Wait until it ends; exit 1 if it fails.")]
POLL_S = 1.0
MOST_MISSED_POLLS = 120


def status(
    run: Annotated[UUID | None, typer.Argument(help="Without one, the latest runs.")] = None,
    watch: Watch = False,
    server: Server = DEFAULT_SERVER,
    token_env: TokenEnv = DEFAULT_TOKEN_VARIABLE,
    as_json: AsJson = False,
) -> None:
    """Show a run's progress and scores."""
    connection = Connection(server, token_env)
    runs = (
        [connection.get(f"runs/{run}/")]
        if run
        else connection.get("runs/", page_size=20)["results"]
    )
    report(connection, runs, watch=watch, as_json=as_json, as_list=run is None)


def report(
    connection: Connection, runs: Sequence[Any], *, watch: bool, as_json: bool, as_list: bool
) -> None:
    if watch:
        runs = _wait_for(connection, list(runs))
    if as_json:
        print_json(runs if as_list else runs[0])
    else:
        headers = ("Run", "Name", "Board", "State", "Played", "Native", "Rubric")
        print_table(headers, map(_cells, runs))
        if not as_list:
            typer.echo(runs[0]["url"])
    for run in runs:
        for warning in run["warnings"]:
            typer.echo(printable(f"warning: {run['name']}: {warning}"), err=True)
        if run["problem"]:
            print_error(printable(f"{run['name']} is {run['state']}: {run['problem']}"))
    if watch and any(run["state"] != "finished" or run["summary"]["void"] for run in runs):
        raise typer.Exit(EXIT_FAILED)


def _cells(run: Any) -> list[str]:
    summary = run["summary"]
    void = f" ({summary['void']} void)" if summary["void"] else ""
    return [
        *(run[field] for field in ("id", "name", "board", "state")),
        f"{summary['finished']}/{summary['episodes']}{void}",
        *(percent(summary[score]["overall"]["pass_rate"]) for score in ("native", "rubric")),
    ]


def _wait_for(connection: Connection, runs: list[Any]) -> list[Any]:
    """A paused run needs its owner, so it ends the wait too."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    missed = 0
    with Progress(console=Console(stderr=True), transient=True) as progress:
        bars = [progress.add_task("", total=run["summary"]["episodes"]) for run in runs]
        while active := [
            i for i, run in enumerate(runs) if run["state"] in ("checking", "running")
        ]:
            time.sleep(POLL_S)
            try:
                for index in active:
                    run = runs[index] = connection.get(f"runs/{runs[index]['id']}/")
                    progress.update(
                        bars[index],
                        description=escape(printable(f"{run['name']}: {run['state']}")),
                        completed=run["summary"]["finished"] + run["summary"]["void"],
                    )
                missed = 0
            except Unreachable:
                if (missed := missed + 1) > MOST_MISSED_POLLS:
                    raise
    return runs
