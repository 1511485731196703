"""Building a board's snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.utils import timezone
from numpy.typing import NDArray

from rubric.statistics import mean_interval, rank_ranges
from taskpacks import digest_of
from webapp.catalog.models import Board, Task
from webapp.catalog.selectors import suite_categories, suite_tasks
from webapp.leaderboard.eligibility import why_unranked
from webapp.leaderboard.models import PendingRanking, Snapshot, Standing
from webapp.leaderboard.rows import CategoryMetrics, Metrics, Row
from webapp.runs.models import Episode, Run
from webapp.runs.scores import Measure, scores_of


@dataclass(frozen=True)
class Results:
    """Runs by tasks. A void episode is 0 in both."""

    passes: NDArray[np.float64]
    completions: NDArray[np.float64]


def rank_board(board: Board) -> None:
    """Take a new snapshot, unless no ranked run has changed since the last."""
    pending = list(PendingRanking.objects.filter(board=board).values_list("pk", flat=True))
    # Again after each, for a change that another ranking saw before this one was stored.
    while _take_snapshot(board):
        pass
    PendingRanking.objects.filter(pk__in=pending).delete()


def _take_snapshot(board: Board) -> bool:
    taken_at = timezone.now()
    finished = board.runs.filter(is_public=True, state=Run.State.FINISHED)
    runs = list(finished.select_related("owner").order_by("created_at", "pk"))
    ranked = {
        measure: [run for run in runs if not why_unranked(run, measure)] for measure in Measure
    }
    digest = digest_of({measure: _inputs(ranked[measure], measure) for measure in Measure})
    if _is_current(board, digest) or not (any(ranked.values()) or board.snapshots.exists()):
        return False
    tasks, categories = list(suite_tasks(board.suite)), suite_categories(board.suite)
    rows = {measure: _rank(ranked[measure], tasks, categories, measure) for measure in Measure}
    _store(
        Snapshot(board=board, taken_at=taken_at, inputs_digest=digest, categories=categories), rows
    )
    return True


def clusters_of(tasks: Sequence[Task]) -> list[str]:
    """Variants of one generated scenario are not independent, so they are resampled together."""
    return [task.scenario or task.name for task in tasks]


def _inputs(runs: Sequence[Run], measure: Measure) -> list[object]:
    return [
        [
            str(run.pk),
            run.name,
            scores_of(run, measure).model_dump(),
            _review_of(run, measure),
            _is_self_reviewed(run, measure),
        ]
        for run in runs
    ]


def _is_current(board: Board, digest: str) -> bool:
    return board.snapshots.values_list("inputs_digest", flat=True).first() == digest


@transaction.atomic
def _store(snapshot: Snapshot, rows: dict[Measure, list[Row]]) -> None:
    Board.objects.select_for_update(no_key=True).get(pk=snapshot.board_id)
    if _is_current(snapshot.board, snapshot.inputs_digest):
        return
    snapshot.save()
    Standing.objects.bulk_create(
        Standing(
            snapshot=snapshot,
            measure=measure,
            position=position,
            run_id=row.run,
            name=row.name,
            data=row.model_dump(mode="json"),
        )
        for measure in Measure
        for position, row in enumerate(rows[measure])
    )


def _rank(
    runs: Sequence[Run], tasks: Sequence[Task], categories: Sequence[str], measure: Measure
) -> list[Row]:
    if not runs:
        return []
    results = _results(runs, tasks, measure)
    clusters = np.array(clusters_of(tasks))
    columns = {name: np.array([task.category == name for task in tasks]) for name in categories}
    ranks = rank_ranges(results.passes.tolist(), clusters=list(clusters))
    rows = []
    for run, passes, completions, rank in zip(
        runs, results.passes, results.completions, ranks, strict=True
    ):
        summary, scored = run.summary, scores_of(run, measure).overall
        by_category = [
            CategoryMetrics(
                category=name, **dict(_figures(passes[mask], completions[mask], clusters[mask]))
            )
            for name, mask in columns.items()
        ]
        rows.append(
            Row(
                run=run.pk,
                name=run.name,
                submitter=run.owner.username if run.owner else "",
                source=run.source,
                is_baseline=run.is_baseline,
                review=_review_of(run, measure),
                self_reviewed=_is_self_reviewed(run, measure),
                rank=rank.rank,
                best_rank=rank.best,
                worst_rank=rank.worst,
                overall=_figures(passes, completions, clusters),
                categories=by_category,
                scored_tasks=scored.scored,
                scored_pass_rate=scored.pass_rate,
                void_attempts=summary.void_attempts,
                truncated_replies=summary.truncated_replies,
                tokens=summary.tokens,
                mean_latency_s=summary.mean_latency_s,
            )
        )
    return sorted(rows, key=lambda row: (row.rank, -row.overall.completion))


def _results(runs: Sequence[Run], tasks: Sequence[Task], measure: Measure) -> Results:
    row_of = {run.pk: row for row, run in enumerate(runs)}
    column_of = {task.pk: column for column, task in enumerate(tasks)}
    results = Results(*np.zeros((2, len(runs), len(tasks))))
    scored = Episode.objects.filter(run__in=row_of).exclude(attempt=None)
    fields = ("run_id", "task_id", f"{measure}_pass", f"{measure}_completion")
    for run_id, task_id, passed, completion in scored.order_by().values_list(*fields):
        cell = row_of[run_id], column_of[task_id]
        results.passes[cell], results.completions[cell] = passed or 0, completion or 0
    return results


def _figures(
    passes: NDArray[np.float64], completions: NDArray[np.float64], clusters: NDArray[np.str_]
) -> Metrics:
    passed, total = int(passes.sum()), len(passes)
    pass_interval = mean_interval(passes.tolist(), clusters=list(clusters))
    completion_interval = mean_interval(completions.tolist(), clusters=list(clusters))
    return Metrics(
        passed=passed,
        tasks=total,
        pass_rate=passed / total,
        pass_low=pass_interval.low,
        pass_high=pass_interval.high,
        completion=float(completions.mean()),
        completion_low=completion_interval.low,
        completion_high=completion_interval.high,
    )


def _is_self_reviewed(run: Run, measure: Measure) -> bool:
    return measure == Measure.RUBRIC and run.summary.self_reviewed


def _review_of(run: Run, measure: Measure) -> str:
    bases = run.summary.review_bases if measure == Measure.RUBRIC else ()
    return " and ".join(Episode.ReviewBasis(basis).label for basis in bases)
