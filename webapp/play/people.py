"""The People row: how people do in the Assistant's seat, beside a board's models."""

from dataclasses import dataclass

from webapp.catalog.models import Board
from webapp.play.models import Game
from webapp.runs.summary import TaskResult, Totals


@dataclass(frozen=True)
class People:
    totals: Totals
    people: int
    episodes: int
    slots: int
    """How many of the board's tasks they cover."""


def people_on(board: Board, protocol: int) -> People | None:
    """First tries, pooled. Only figures are read, so the games themselves stay private."""
    games = Game.objects.filter(
        run__board=board, run__protocol=protocol, is_first_try=True, passed__isnull=False
    )
    rows = list(
        games.values_list(
            *("slot__category", "slot__scenario", "passed", "completion", "run__owner", "slot"),
        )
    )
    if not rows:
        return None
    results = [TaskResult(*row[:4]) for row in rows]
    owners, slots = {row[4] for row in rows}, {row[5] for row in rows}
    return People(Totals.of(results), len(owners), len(rows), len(slots))
