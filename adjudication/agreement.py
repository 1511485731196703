"""How far reviewers can be trusted, counted from the tallies of closed reviews."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from django.db.models import Count, Q, QuerySet, Sum

from adjudication.gold import GoldScore
from adjudication.models import DisputeTally, ReadingTally, Review, ReviewTally
from adjudication.models.tallies import Tally
from rubric import Criterion
from rubric.statistics import Agreement, Interval, agreement, wilson_interval
from webapp.accounts.models import User
from webapp.catalog.models import Board, Task

MOST_DISPUTES = 20
MOST_EXAMPLES = 12

TallyT = TypeVar("TallyT", bound=Tally)


@dataclass(frozen=True)
class Dispute:
    task_id: int
    task_name: str
    criterion: Criterion
    """As it was worded for the latest episode."""
    disputed: int
    read: int
    examples: list[Review]
    """The latest of the disputed ones."""


@dataclass(frozen=True)
class ReviewerRecord:
    reviewer: User
    episodes: int
    median_seconds: float | None
    gold: GoldScore
    gold_accuracy: float | None
    gold_interval: Interval | None


@dataclass(frozen=True)
class AgreementReport:
    episodes: int
    between_people: Agreement
    with_checks: Agreement
    with_goals: Agreement
    """For prose criteria: the reviewer's strict pass against the world's goals."""
    disputes: list[Dispute]
    median_seconds: float | None
    reviewers: list[ReviewerRecord]


def agreement_report(
    board: Board | None = None, *, secret: Collection[int] = ()
) -> AgreementReport:
    """The figures of one board, or of all. No task of the `secret` boards, by id, is named."""
    people, checks, goals = Counter[str](), Counter[str](), Counter[str]()
    columns = ("board", "between_people", "with_checks", "with_goals")
    for _, *texts, reviews in _on(ReviewTally, board).values_list(*columns).annotate(Count("pk")):
        for patterns, text in zip((people, checks, goals), texts, strict=True):
            patterns[text] += reviews
    median_seconds, reviewers = _records(board)
    return AgreementReport(
        episodes=people.total(),
        between_people=_measure(people),
        with_checks=_measure(checks),
        with_goals=_measure(goals),
        disputes=_disputes(board, secret),
        median_seconds=median_seconds,
        reviewers=reviewers,
    )


def _measure(patterns: Mapping[str, int]) -> Agreement:
    """`patterns` has how many reviews gave each list of comparisons."""
    units = [(text, unit) for text in patterns for unit in json.loads(text)]
    copies = dict[Hashable, int](patterns.items())
    return agreement(
        [unit for _, unit in units], clusters=[text for text, _ in units], copies=copies
    )


def _disputes(board: Board | None, secret: Collection[int]) -> list[Dispute]:
    tasks = _on(ReviewTally, board).values_list("board", "task_name").annotate(Count("pk"))
    read = {(board_id, name): reviews for board_id, name, reviews in tasks}
    rows = _on(DisputeTally, board).exclude(board__in=secret)
    counted = rows.values_list("board", "task_name", "criterion").annotate(Count("pk"))
    worst = sorted(counted, key=lambda row: (-row[3], read.get(row[:2], 0)))[:MOST_DISPUTES]
    latest = Q(pk__in=[])
    for board_id, name, key, _ in worst:
        of_one = DisputeTally.objects.filter(board=board_id, task_name=name, criterion=key)
        latest |= Q(pk__in=of_one.order_by("-review").values("pk")[:MOST_EXAMPLES])
    examples = defaultdict(list)
    related = DisputeTally.objects.select_related("review__episode")
    for each in related.filter(latest).order_by("-review"):
        examples[each.board_id, each.task_name, each.criterion].append(each.review)
    played = Task.objects.defer("pack_text").in_bulk(
        [reviews[0].episode.task_id for reviews in examples.values()]
    )
    disputes = []
    for board_id, name, key, disputed in worst:
        if reviews := examples[board_id, name, key]:
            task = played[reviews[0].episode.task_id]
            criterion = next(each for each in task.rubric.criteria if each.key == key)
            total = read.get((board_id, name), disputed)
            disputes.append(Dispute(task.public_id, name, criterion, disputed, total, reviews))
    return disputes


def _records(board: Board | None) -> tuple[float | None, list[ReviewerRecord]]:
    """The median time of all readings, and each reviewer's record."""
    times: dict[int, Counter[int]] = defaultdict(Counter)
    right, answered = Counter[int](), Counter[int]()
    rows = _on(ReadingTally, board).values_list("board", "reviewer", "seconds")
    for _, reviewer_id, seconds, readings, marks, verdicts in rows.annotate(
        Count("pk"), Sum("gold_right"), Sum("gold_answered")
    ):
        right[reviewer_id] += marks
        answered[reviewer_id] += verdicts
        if seconds is not None:
            times[reviewer_id][seconds] += readings
    records = []
    for reviewer in sorted(User.objects.filter(pk__in=answered), key=str):
        gold = GoldScore(right[reviewer.pk], answered[reviewer.pk])
        records.append(
            ReviewerRecord(
                reviewer=reviewer,
                episodes=times[reviewer.pk].total(),
                median_seconds=_median(times[reviewer.pk]),
                gold=gold,
                gold_accuracy=gold.right / gold.answered if gold.answered else None,
                gold_interval=wilson_interval(gold.right, gold.answered) if gold.answered else None,
            )
        )
    return _median(sum(times.values(), Counter())), records


def _on(model: type[TallyT], board: Board | None) -> QuerySet[TallyT]:
    return model._default_manager.filter(board=board) if board else model._default_manager.all()


def _median(counts: Counter[int]) -> float | None:
    return float(np.median(np.repeat(list(counts), list(counts.values())))) if counts else None
