"""How far reviewers can be trusted, from blind first verdicts on closed reviews.

Later rounds are left out because only hard cases reach them, and gold because only clear ones do.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from django.db.models import Prefetch, QuerySet

from adjudication.gold import GoldScore
from adjudication.machine import MachineReading
from adjudication.models import Assignment, Review, RoundKind
from adjudication.sheets import Sheet
from rubric import Criterion
from rubric.statistics import Agreement, Interval, agreement, wilson_interval
from webapp.accounts.models import User
from webapp.catalog.models import Board, Task
from webapp.runs.models import Episode


@dataclass
class Dispute:
    task: Task
    criterion: Criterion
    read: int = 0
    episodes: list[Episode] = field(default_factory=list)
    """Where a reviewer couldn't tell, or differed from another or from the check."""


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


@dataclass
class _Units:
    values: list[list[float]] = field(default_factory=list)
    episodes: list[int] = field(default_factory=list)

    def add(self, review: Review, *values: float) -> None:
        self.values.append([float(value) for value in values])
        self.episodes.append(review.pk)

    def measure(self) -> Agreement:
        return agreement(self.values, clusters=self.episodes)


def agreement_report(board: Board | None = None) -> AgreementReport:
    people, checks, goals = _Units(), _Units(), _Units()
    disputes: dict[tuple[int, str], Dispute] = {}
    seconds: dict[User, list[float]] = defaultdict(list)
    episodes = 0
    for review, sheets in _committed(_closed(board), RoundKind.FIRST):
        if not sheets or (result := review.attempt.result) is None:
            continue
        episodes += 1
        task, readings = review.episode.task, [sheet.reading for sheet in sheets]
        machine = MachineReading.of(task.rubric, result)
        for sheet, reading in zip(sheets, readings, strict=True):
            seconds[sheet.assignment.reviewer].append(sheet.assignment.seconds)
            if (passed := machine.prose_passed(reading.values)) is not None:
                goals.add(review, passed, machine.goals_met)
        for criterion in task.rubric.criteria:
            key = criterion.key
            given = [reading.values[key] for reading in readings if key in reading.values]
            people.add(review, *given)
            differ = len(set(given)) > 1 or any(key in each.cant_tell for each in readings)
            for value in given if key in machine.checks else ():
                checks.add(review, value == 1, machine.checks[key])
                differ |= (value == 1) != machine.checks[key]
            dispute = disputes.setdefault((task.pk, key), Dispute(task, criterion))
            dispute.read += 1
            dispute.episodes += [review.episode] * differ

    disputed = [dispute for dispute in disputes.values() if dispute.episodes]
    return AgreementReport(
        episodes=episodes,
        between_people=people.measure(),
        with_checks=checks.measure(),
        with_goals=goals.measure(),
        disputes=sorted(disputed, key=lambda dispute: (-len(dispute.episodes), dispute.read)),
        median_seconds=_median([each for times in seconds.values() for each in times]),
        reviewers=_records(seconds, board),
    )


def _records(seconds: Mapping[User, list[float]], board: Board | None) -> list[ReviewerRecord]:
    scores: dict[User, list[GoldScore]] = defaultdict(list)
    for review, sheets in _committed(_on(board).filter(gold_by__isnull=False), RoundKind.GOLD):
        for sheet in sheets:
            score = GoldScore.of(sheet.reading, review.episode.criteria_values)
            scores[sheet.assignment.reviewer].append(score)
    records = []
    for reviewer in sorted({*seconds, *scores}, key=str):
        right = sum(score.right for score in scores[reviewer])
        answered = sum(score.answered for score in scores[reviewer])
        times = seconds.get(reviewer, [])
        records.append(
            ReviewerRecord(
                reviewer=reviewer,
                episodes=len(times),
                median_seconds=_median(times),
                gold=GoldScore(right, answered),
                gold_accuracy=right / answered if answered else None,
                gold_interval=wilson_interval(right, answered) if answered else None,
            )
        )
    return records


def _on(board: Board | None) -> QuerySet[Review]:
    return Review.objects.filter(episode__run__board=board) if board else Review.objects.all()


def _closed(board: Board | None) -> QuerySet[Review]:
    """Figures on an open review would show its verdicts to the next reviewer."""
    return _on(board).filter(closed_at__isnull=False).exclude(stage=RoundKind.APPEAL)


def _committed(reviews: QuerySet[Review], stage: RoundKind) -> Iterator[tuple[Review, list[Sheet]]]:
    assignments = Assignment.objects.filter(stage=stage, state__in=Assignment.COMMITTED)
    loaded = reviews.select_related("attempt", "episode").prefetch_related(
        Prefetch("episode__task", Task.objects.defer("pack_text")),
        Prefetch("assignments", assignments.select_related("reviewer")),
        "assignments__verdicts",
        "assignments__error_tags",
    )
    for review in loaded.order_by("pk").iterator(chunk_size=400):
        yield review, [Sheet.of(assignment) for assignment in review.assignments.all()]


def _median(values: Sequence[float]) -> float | None:
    return median(values) if values else None
