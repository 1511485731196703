"""Reading rankings."""

from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Lower

from webapp.accounts.access import Viewer
from webapp.catalog.models import Board
from webapp.leaderboard.eligibility import why_unranked
from webapp.leaderboard.models import Snapshot, Standing
from webapp.runs.models import Run
from webapp.runs.scores import Measure, scores_of
from webapp.runs.summary import Tally


def standings(snapshot: Snapshot | None, measure: Measure) -> QuerySet[Standing]:
    return snapshot.standings.filter(measure=measure) if snapshot else Standing.objects.none()


def sorted_by(rows: QuerySet[Standing], key: str, categories: list[str]) -> QuerySet[Standing]:
    """By `name`, `completion` or a category's pass rate. Any other key means by rank."""
    if key == "name":
        return rows.order_by(Lower("name"), "position")
    paths = {"completion": "overall__completion"} | {
        name: f"categories__{index}__pass_rate" for index, name in enumerate(categories)
    }
    return rows.order_by(F(f"data__{paths[key]}").desc(), "position") if key in paths else rows


def unranked_runs(
    board: Board, snapshot: Snapshot | None, measure: Measure, viewer: Viewer
) -> QuerySet[Run]:
    """The public runs, and the viewer's own, that the snapshot leaves out."""
    shown = Q(is_public=True) | Q(owner=viewer) if viewer.is_authenticated else Q(is_public=True)
    runs = board.runs.filter(shown, deleted_at=None).exclude(state=Run.State.REJECTED)
    return runs.exclude(pk__in=standings(snapshot, measure).values("run"))


@dataclass(frozen=True)
class Unranked:
    run: Run
    reason: str
    overall: Tally
    categories: list[Tally | None]

    @classmethod
    def of(cls, run: Run, measure: Measure, categories: list[str]) -> "Unranked":
        scores = scores_of(run, measure)
        reason = why_unranked(run, measure) or "Being ranked"
        return cls(run, reason, scores.overall, [scores.categories.get(n) for n in categories])
