"""Who may take which episode, and in what order."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from adjudication.models import Appeal, Assignment, Flag, Review, Stage
from webapp.accounts.models import User
from webapp.catalog.models import Board
from webapp.runs.models import Episode

WAIT_FOR_SOMEONE_NEW = timedelta(hours=24)
"""Then a second look or tie-break may return to those who have read the episode."""


def waiting(board: Board | None = None) -> QuerySet[Episode]:
    """All that need a reviewer, whoever that may be."""
    appealed = Review.objects.filter(stage=Stage.APPEAL).values("attempt")
    episodes = Episode.objects.filter(Q(awaits_review=True) | Q(attempt__in=appealed))
    return episodes.filter(run__board=board) if board else episodes


def is_flagged() -> Exists:
    return Exists(Flag.objects.filter(review__attempt=OuterRef("attempt"), resolved_by=None))


def open_to(reviewer: User, board: Board | None = None) -> QuerySet[Episode]:
    """The episodes that this reviewer holds or could take now."""
    others_seated = (
        _this_round()
        .filter(Q(state=Assignment.State.SUBMITTED) | Q(expires_at__gt=timezone.now()))
        .filter(seat__isnull=False)
        .exclude(reviewer=reviewer)
        .order_by()
        .values("review")
        .annotate(count=Count("pk"))
        .values("count")
    )
    has_seat = Q(attempt__review__seats__gt=Coalesce(Subquery(others_seated), 0))
    untouched = Q(attempt__review=None)
    return waiting(board).filter(
        Q(run__board__allow_self_review=True) | ~Q(run__owner=reviewer),
        untouched | (has_seat & ~is_flagged() & _may_join(reviewer)),
    )


def in_turn(reviewer: User, episodes: QuerySet[Episode]) -> QuerySet[Episode]:
    """By priority, then task by task. Within a task the order says nothing of the run."""
    latest = reviewer.assignments.exclude(stage=Stage.GOLD).order_by("-created_at")
    current_task = latest.values_list("review__episode__task", flat=True).first()
    mine = _this_round().filter(reviewer=reviewer)
    unfinished = _this_round().filter(state=Assignment.State.OPEN)
    return episodes.alias(
        skipped_at=Subquery(mine.filter(state=Assignment.State.SKIPPED).values("expires_at")),
        begun=Exists(unfinished.filter(reviewer=reviewer)),
        loaded_by_another=Exists(
            unfinished.filter(seat=None, expires_at__gt=timezone.now()).exclude(reviewer=reviewer)
        ),
        same_task=Q(task=current_task or 0),
    ).order_by(
        F("skipped_at").asc(nulls_first=True),
        "-begun",
        "loaded_by_another",
        "-run__review_priority",
        "-same_task",
        F("attempt__review__round").desc(nulls_last=True),
        "task_id",
        "pk",
    )


@dataclass(frozen=True)
class Progress:
    done: int
    """Submitted in the last twelve hours."""
    left: int
    seconds_left: float | None
    """At this reviewer's recent pace. None before there is one."""


def progress_of(reviewer: User, board: Board | None = None) -> Progress:
    submitted = reviewer.assignments.filter(state__in=Assignment.COMMITTED)
    recent = list(submitted.order_by("-created_at").values_list("seconds", flat=True)[:30])
    left = open_to(reviewer, board).count()
    return Progress(
        done=submitted.filter(submitted_at__gt=timezone.now() - timedelta(hours=12)).count(),
        left=left,
        seconds_left=median(recent) * left if recent else None,
    )


def _this_round() -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        review=OuterRef("attempt__review"), round=OuterRef("attempt__review__round")
    )


def _may_join(reviewer: User) -> Q:
    """Later rounds go to someone new. Where there is nobody, they must still be able to close."""
    committed = Assignment.objects.filter(state__in=Assignment.COMMITTED)
    review = OuterRef("attempt__review")
    has_read = Exists(committed.filter(review=review, reviewer=reviewer))
    has_appealed = Exists(Appeal.objects.filter(review=review, author=reviewer))
    someone_new = Exists(
        User.objects.filter(Q(is_reviewer=True) | Q(is_admin=True), is_active=True)
        .exclude(pk=Coalesce(OuterRef("run__owner"), 0))
        .exclude(Exists(committed.filter(review=OuterRef(review), reviewer=OuterRef("pk"))))
        .exclude(Exists(Appeal.objects.filter(review=OuterRef(review), author=OuterRef("pk"))))
    )
    overdue = Q(attempt__review__round_opened_at__lt=timezone.now() - WAIT_FOR_SOMEONE_NEW)
    first = Q(attempt__review__stage=Stage.FIRST) & ~has_read
    again = Q(attempt__review__stage__in=(Stage.SECOND_LOOK, Stage.TIE_BREAK)) & (
        ~has_read | ~someone_new | overdue
    )
    appeal = Q(attempt__review__stage=Stage.APPEAL) & (
        (~has_read & ~has_appealed & ~Q(run__owner=reviewer))
        | (~someone_new & Q(run__board__allow_self_review=True))
    )
    return first | again | appeal
