"""Reading rankings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import Max, Q, QuerySet

from egobench.metrics import Metric
from webapp.accounts.access import Viewer
from webapp.catalog.models import Board
from webapp.catalog.selectors import listed_boards
from webapp.leaderboard.eligibility import why_unranked
from webapp.leaderboard.models import Entry, Snapshot
from webapp.leaderboard.rows import Placing, Row
from webapp.runs.models import Run
from webapp.runs.models.run import GAMES
from webapp.runs.scores import Measure, summary_for, totals_of
from webapp.runs.summary import Tally

KINDS: dict[str, dict[str, object]] = {
    "models": {"data__is_baseline": False},
    "hosted": {"data__is_baseline": False, "data__source": "hosted"},
}


@dataclass(frozen=True)
class Selection:
    """The table that a page shows. Its downloads and links carry it, so they give the same."""

    measure: Measure
    q: str = ""
    """Words in the run's name."""
    show: str = ""
    """One of `KINDS`."""
    sort: str = ""
    """`name`, a metric or a category. Anything else means by rank."""

    @property
    def query(self) -> str:
        values = {"score": self.measure, "q": self.q, "show": self.show, "sort": self.sort}
        return urlencode({name: value for name, value in values.items() if value})

    @property
    def is_filtered(self) -> bool:
        return bool(self.q or self.show)


def latest_snapshot(board: Board, protocol: int | None = None) -> Snapshot | None:
    """By default, of the latest protocol that has a ranking at all."""
    snapshots = board.snapshots.all()
    return (snapshots.filter(protocol=protocol) if protocol else snapshots).first()


def ranked_protocols(board: Board) -> list[int]:
    """The latest first."""
    found = board.snapshots.values_list("protocol").annotate(Max("turn")).order_by("-protocol")
    return [protocol for protocol, _ in found]


def front_board() -> Board | None:
    """Of the boards that rank something now, the official one, or else the largest."""

    def merit(board: Board) -> tuple[object, ...]:
        snapshot = latest_snapshot(board)
        if snapshot is None or not any(snapshot.placings.values()):
            return (False,)
        is_current = snapshot.protocol == board.protocol
        return True, is_current, board.is_official, board.track.is_reviewed, snapshot.facts.tasks

    return max(listed_boards().filter(is_ranked=True), key=merit, default=None)


def select(snapshot: Snapshot | None, selection: Selection) -> list[Placing]:
    if snapshot is None:
        return []
    placings = snapshot.placings[selection.measure]
    track = snapshot.board.track
    order = (
        {"name": "name"}
        | {metric.name: f"data__overall__{_path_of(metric)}" for metric in track.metrics[1:]}
        | {
            name: f"data__categories__{index}__{_path_of(track.headline)}"
            for index, name in enumerate(snapshot.categories)
        }
    )
    if not selection.is_filtered and selection.sort not in order:
        return placings
    entries = _entries(placings).filter(**KINDS.get(selection.show, {}))
    keys: dict[int, Any] = {
        pk: name.casefold() if isinstance(value, str) else -(value or 0)
        for pk, name, value in entries.values_list("pk", "name", order.get(selection.sort, "pk"))
        if selection.q.casefold() in name.casefold()
    }
    kept = [placing for placing in placings if placing.entry in keys]
    return sorted(kept, key=lambda p: keys[p.entry]) if selection.sort in order else kept


def _path_of(metric: Metric) -> str:
    own = {"pass": "pass_rate", "completion": "completion"}
    return own.get(metric.name, f"metrics__{metric.name}__estimate")


def rows_of(placings: Sequence[Placing]) -> list[Row]:
    """No snapshot holds a submitter's name, so that a run's withdrawal takes it from them all."""
    found = _entries(placings).values_list("pk", "data", "run__is_public", "run__owner__username")
    entries = {
        pk: data
        | {"submitter": username if username and public else "", "is_withdrawn": not public}
        for pk, data, public, username in found
    }
    return [Row.model_validate(entries[each.entry] | each._asdict()) for each in placings]


def run_ids_of(placings: Sequence[Placing]) -> QuerySet[Entry, Any]:
    return _entries(placings).values("run")


def unranked_runs(
    board: Board, snapshot: Snapshot | None, measure: Measure, viewer: Viewer
) -> QuerySet[Run]:
    """The public runs, and the viewer's own, that the snapshot leaves out."""
    shown = Q(is_public=True) | Q(owner=viewer) if viewer.is_authenticated else Q(is_public=True)
    runs = board.runs.filter(shown, deleted_at=None).exclude(state=Run.State.REJECTED)
    runs = runs.exclude(GAMES)
    if snapshot is None:
        return runs
    runs = runs.filter(protocol__gte=snapshot.protocol)
    return runs.exclude(pk__in=run_ids_of(snapshot.placings[measure]))


@dataclass(frozen=True)
class Unranked:
    run: Run
    reason: str
    overall: Tally
    categories: list[Tally | None]
    withheld: bool

    @classmethod
    def of(cls, run: Run, measure: Measure, categories: list[str], viewer: Viewer) -> "Unranked":
        summary = summary_for(viewer, run)
        totals = totals_of(summary, measure)
        return cls(
            run,
            why_unranked(run, measure) or "Being ranked",
            totals.overall,
            [totals.categories.get(name) for name in categories],
            withheld=measure == Measure.NATIVE and summary.native_withheld,
        )


def _entries(placings: Sequence[Placing]) -> QuerySet[Entry]:
    return Entry.objects.filter(pk__in=[placing.entry for placing in placings])
