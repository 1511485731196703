"""`egoboard leaderboard`."""

from enum import StrEnum
from typing import Annotated, Any
from urllib.parse import quote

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
from egoboard.cli.output import print_json
from egoboard.text import percent


class RankBy(StrEnum):
    RUBRIC = "rubric"
    NATIVE = "native"


def leaderboard(
    board: Annotated[str | None, typer.Argument(help="Without one, lists the boards.")] = None,
    score: RankBy = RankBy.RUBRIC,
    server: Server = DEFAULT_SERVER,
    token_env: TokenEnv = DEFAULT_TOKEN_VARIABLE,
    as_json: AsJson = False,
) -> None:
    """Show a board's ranking."""
    connection = connect(server, token_env)
    if board is None:
        boards = connection.every("boards/")
        if as_json:
            print_json(boards)
        else:
            fields = ("slug", "title", "engine", "human")
            print_table(
                ("Board", "Title", "Engine", "Human"), ([b[f] for f in fields] for b in boards)
            )
        return
    ranking = connection.get(f"boards/{quote(board, safe='')}/leaderboard/", score=score.value)
    if as_json:
        print_json(ranking)
    elif ranking["results"] and ranking["results"][0]["overall"].get("metrics"):
        _print_metrics(ranking)
        typer.echo(ranking["permanent_url"])
    elif ranking["results"]:
        headers = ("Rank", "Range", "Model", "Pass rate", "95% interval", "Completion")
        print_table(headers, map(_cells, ranking["results"]))
        typer.echo(ranking["permanent_url"])
    else:
        hint = " Try --score native." if ranking["score"] == RankBy.RUBRIC else ""
        typer.echo(f"No run has a ranked {ranking['score']} score yet.{hint}")


def _print_metrics(ranking: Any) -> None:
    """For a track with metrics of its own. The first has its interval."""
    first, *others = ranking["metrics"]

    def cell(row: Any, metric: Any, part: str = "estimate") -> str:
        value = row["overall"]["metrics"].get(metric["name"], {}).get(part)
        return percent(value) if metric["is_share"] or value is None else f"{value:.1f}"

    print_table(
        ("Rank", "Range", "Model", first["title"], "95% interval", *(m["title"] for m in others)),
        (
            [
                *_cells(row)[:3],
                cell(row, first),
                f"{cell(row, first, 'low')} to {cell(row, first, 'high')}",
                *(cell(row, metric) for metric in others),
            ]
            for row in ranking["results"]
        ),
    )


def _cells(row: Any) -> list[str]:
    overall = row["overall"]
    pass_rate = percent(overall["pass_rate"])
    if voids := overall["tasks"] - row["scored_tasks"]:
        pass_rate += f" ({voids} void; InteractiveWorld: {percent(row['scored_pass_rate'])})"
    return [
        row["rank"],
        f"{row['best_rank']}-{row['worst_rank']}",
        row["name"]
        + (" (baseline)" if row["is_baseline"] else "")
        + ("" if row["source"] == "hosted" else f" ({row['source']})"),
        pass_rate,
        f"{percent(overall['pass_low'])} to {percent(overall['pass_high'])}",
        percent(overall["completion"]),
    ]
