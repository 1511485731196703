"""Building a board's snapshots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from rubric.statistics import RankRange, rank_ranges
from taskpacks import digest_of
from webapp.catalog.models import Answers, Board
from webapp.catalog.selectors import suite_categories, suite_tasks
from webapp.leaderboard.eligibility import why_unranked
from webapp.leaderboard.models import Entry, PendingRanking, Snapshot
from webapp.leaderboard.rows import BoardFacts, CategoryMetrics, Metrics, Placing, RunFigures
from webapp.runs.models import Episode, Run, Score
from webapp.runs.scores import Measure, public_summary, totals_of

Tries = tuple[int | None, int | None]
"""An owner's finished standard runs, and the cancelled ones."""


@dataclass(frozen=True)
class Contender:
    run: Run
    entry: Entry
    """Not saved."""
    tries: Tries


def rank_board(board: Board) -> None:
    """Take a snapshot for each protocol whose ranking has changed."""
    pending = list(PendingRanking.objects.filter(board=board).values_list("pk", flat=True))
    for protocol in sorted(set(board.runs.order_by().values_list("protocol", flat=True))):
        # Again after each, for a change that another ranking saw before this one was stored.
        while _take_snapshot(board, protocol):
            pass
    PendingRanking.objects.filter(pk__in=pending).delete()


def _take_snapshot(board: Board, protocol: int) -> bool:
    taken_at, categories = timezone.now(), suite_categories(board.suite)
    runs = board.runs.filter(protocol=protocol)
    tries = _tries_by_owner(runs)
    public = list(
        runs.filter(is_public=True, state=Run.State.FINISHED).order_by("created_at", "pk")
    )
    contenders = {
        measure: [
            Contender(run, _entry(run, measure, categories), tries.get(run.owner_id, (None, None)))
            for run in public
            if not why_unranked(run, measure)
        ]
        for measure in Measure
    }
    digest = digest_of(
        {
            measure: [[c.entry.digest, *c.tries] for c in each]
            for measure, each in contenders.items()
        }
    )
    latest = board.snapshots.filter(protocol=protocol).values_list("inputs_digest", flat=True)
    if latest.first() == digest or not (any(contenders.values()) or latest.exists()):
        return False
    facts = BoardFacts.of(board)
    if facts.answers == Answers.DRAWN and not all(r.draw_seed for r in public if not r.is_trial):
        facts.answers = Answers.PUBLIC
    snapshot = Snapshot(
        board=board,
        protocol=protocol,
        taken_at=taken_at,
        inputs_digest=digest,
        categories=categories,
        facts_data=facts.model_dump(),
    )
    _store(snapshot, {measure: _ranked(board, contenders[measure], measure) for measure in Measure})
    return True


def _tries_by_owner(runs: QuerySet[Run]) -> dict[int | None, Tries]:
    """The best of several runs flatters a model, and so does cancelling those that start badly."""
    counts = (
        runs.filter(departures=[], owner__isnull=False, summary_data__finished__gt=0)
        .values_list("owner")
        .annotate(
            finished=Count("pk", filter=Q(state=Run.State.FINISHED)),
            cancelled=Count("pk", filter=Q(state=Run.State.CANCELLED)),
        )
    )
    return {owner: (finished, cancelled) for owner, finished, cancelled in counts.order_by()}


def _entry(run: Run, measure: Measure, categories: Sequence[str]) -> Entry:
    summary, is_rubric = public_summary(run), measure == Measure.RUBRIC
    totals, bases = totals_of(summary, measure), summary.review_bases if is_rubric else ()
    data: dict[str, Any] = RunFigures(
        run=run.pk,
        name=run.name,
        source=run.source,
        is_baseline=run.is_baseline,
        review=" and ".join(Episode.ReviewBasis(basis).label for basis in bases),
        self_reviewed=is_rubric and summary.self_reviewed,
        trained_on_scenarios=run.trained_on_scenarios,
        overall=Metrics.of(totals.overall),
        categories=[
            CategoryMetrics(category=name, **vars(Metrics.of(totals.categories[name])))
            for name in categories
            if totals.categories
        ],
        withheld_replays=0 if is_rubric else summary.withheld_replays,
        scored_tasks=totals.overall.scored,
        scored_pass_rate=totals.overall.scored_pass_rate,
        void_attempts=summary.void_attempts,
        truncated_replies=summary.truncated_replies,
        empty_replies=summary.empty_replies,
        questions=summary.questions,
        tokens=summary.tokens,
        mean_latency_s=summary.mean_latency_s,
    ).model_dump(mode="json")
    return Entry(run=run, digest=digest_of(data), name=run.name, data=data)


def _ranked(
    board: Board, contenders: Sequence[Contender], measure: Measure
) -> list[tuple[Contender, RankRange]]:
    tasks = list(suite_tasks(board.suite))
    row_of = {contender.run.pk: row for row, contender in enumerate(contenders)}
    column_of = {task.pk: column for column, task in enumerate(tasks)}
    metric, second = board.track.headline, board.track.second
    merits = np.zeros((len(contenders), len(tasks)))
    scores = Score.objects.filter(episode__run__in=row_of, scorer=measure, metric=metric.name)
    slot = Coalesce("episode__task__slot", "episode__task")
    for run_id, task, value in scores.exclude(value=metric.worst).values_list(
        "episode__run", slot, "value"
    ):
        merits[row_of[run_id], column_of[task]] = metric.merit(value)
    for contender in contenders if measure == Measure.NATIVE else ():
        for task, earlier in contender.run.disclosure.stand_ins.items():
            value = earlier.get(metric.name, metric.worst)
            merits[row_of[contender.run.pk], column_of[task]] = metric.merit(value)
    ranks = rank_ranges(merits.tolist(), clusters=[task.cluster for task in tasks])

    def tie_break(contender: Contender) -> float:
        figure = totals_of(public_summary(contender.run), measure).overall.figure(second.name)
        return -second.merit(figure.estimate) if figure else 0

    return sorted(
        zip(contenders, ranks, strict=True), key=lambda pair: (pair[1].rank, tie_break(pair[0]))
    )


@transaction.atomic
def _store(snapshot: Snapshot, rankings: dict[Measure, list[tuple[Contender, RankRange]]]) -> None:
    board = Board.objects.select_for_update(no_key=True).get(pk=snapshot.board_id)
    snapshot.turn = (board.snapshots.aggregate(Max("turn"))["turn__max"] or 0) + 1
    same = board.snapshots.filter(protocol=snapshot.protocol, inputs_digest=snapshot.inputs_digest)
    if same.update(turn=snapshot.turn):
        return
    ids = dict(Entry.objects.filter(run__board=board).values_list("digest", "pk"))
    entries = (contender.entry for ranking in rankings.values() for contender, _ in ranking)
    new = Entry.objects.bulk_create(entry for entry in entries if entry.digest not in ids)
    ids |= {entry.digest: entry.pk for entry in new}
    snapshot.placings_data = Snapshot.packed(
        {
            measure: [
                Placing(ids[each.entry.digest], rank.rank, rank.best, rank.worst, *each.tries)
                for each, rank in ranking
            ]
            for measure, ranking in rankings.items()
        }
    )
    snapshot.save()
