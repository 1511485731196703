"""`egoboard status`, and watching runs until they end."""

from collections.abc import Sequence
from typing import Annotated, Any
from uuid import UUID

import typer

from egoboard.cli.client.connection import (
    DEFAULT_SERVER,
    DEFAULT_TOKEN_VARIABLE,
    AsJson,
    Server,
    TokenEnv,
    connect,
)
from egoboard.cli.client.display import print_table
from egoboard.cli.output import EXIT_FAILED, print_json
from egoboard.connection import Connection
from egoboard.text import percent, printable

Watch = Annotated[bool, typer.Option("--watch", help="Wait until it ends; exit 1 if it fails.")]


def status(
    run: Annotated[UUID | None, typer.Argument(help="Without one, the latest runs.")] = None,
    owner: Annotated[str | None, typer.Option(help="Only this submitter's runs.")] = None,
    watch: Watch = False,
    server: Server = DEFAULT_SERVER,
    token_env: TokenEnv = DEFAULT_TOKEN_VARIABLE,
    as_json: AsJson = False,
) -> None:
    """Show a run's progress and scores."""
    connection = connect(server, token_env)
    if run:
        runs = [connection.get(f"runs/{run}/")]
    else:
        runs = connection.get("runs/", page_size=20, **{"owner": owner} if owner else {})["results"]
    report(connection, runs, watch=watch, as_json=as_json, as_list=run is None)


def report(
    connection: Connection, runs: Sequence[Any], *, watch: bool, as_json: bool, as_list: bool
) -> None:
    if watch:
        runs = _wait_for(connection, runs)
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
            kind = "error" if watch else "warning"
            line = f"{kind}: {run['name']} is {run['state']}: {run['problem']}"
            typer.echo(printable(line), err=True)
    if watch and any(run["state"] != "finished" or run["summary"]["void"] for run in runs):
        raise typer.Exit(EXIT_FAILED)


def _cells(run: Any) -> list[str]:
    summary = run["summary"]
    void = f" ({summary['void']} void)" if summary["void"] else ""
    return [
        *(run[field] for field in ("id", "name", "board", "state")),
        f"{summary['finished']}/{summary['episodes']}{void}",
        *(_headline(run, summary[score]["overall"]) for score in ("native", "rubric")),
    ]


def _headline(run: Any, tally: Any) -> str:
    """The figure that its board ranks by."""
    from egobench.tracks import TRACKS

    if not tally.get("metrics") or (track := TRACKS.get(run["track"])) is None:
        return percent(tally["pass_rate"])
    metric = track.headline
    return f"{metric.show(tally['metrics'][metric.name]['estimate'])}% {metric.title.lower()}"


def _wait_for(connection: Connection, runs: Sequence[Any]) -> Sequence[Any]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    latest = runs
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bars = [progress.add_task("", total=run["summary"]["episodes"]) for run in runs]
        for latest in connection.follow(runs):
            for bar, run in zip(bars, latest, strict=True):
                progress.update(
                    bar,
                    description=escape(printable(f"{run['name']}: {run['state']}")),
                    completed=run["summary"]["finished"] + run["summary"]["void"],
                )
    return latest
