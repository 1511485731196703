"""Who may take which episode, and in what order."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import timedelta
from statistics import median

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from adjudication.models import Appeal, Assignment, Flag, Review, RoundKind
from webapp.accounts.models import User
from webapp.catalog.models import Board
from webapp.core.schema import described
from webapp.runs.models import Episode
from webapp.runs.selectors import SLOT

WAIT_FOR_SOMEONE_NEW = timedelta(hours=24)
"""Then a second look or tie-break may return to those who have read the episode."""


def waiting(board: Board | None = None) -> QuerySet[Episode]:
    """All that need a reviewer, whoever that may be."""
    appealed = Review.objects.filter(stage=RoundKind.APPEAL).values("attempt")
    episodes = Episode.objects.filter(Q(awaits_review=True) | Q(attempt__in=appealed))
    return episodes.filter(run__board=board) if board else episodes


def is_flagged() -> Exists:
    return Exists(Flag.objects.filter(review__attempt=OuterRef("attempt"), resolved_by=None))


def open_to(reviewer: User, board: Board | None = None) -> QuerySet[Episode]:
    """The episodes that this reviewer holds or could take now."""
    seated = Assignment.objects.filter(
        Q(state=Assignment.State.SUBMITTED) | Q(expires_at__gt=timezone.now()),
        review=OuterRef("pk"),
        round=OuterRef("round"),
        seat__isnull=False,
    ).exclude(reviewer=reviewer)
    has_read = reviewer.assignments.filter(state__in=Assignment.COMMITTED).values("review")
    joinable = Review.objects.filter(
        (Q(stage=RoundKind.FIRST) & ~Q(pk__in=has_read)) | Q(pk__in=_later_rounds_for(reviewer)),
        seats__gt=seated.order_by().values(
            count=Func("pk", function="COUNT", output_field=IntegerField())
        ),
    ).exclude(pk__in=Flag.objects.filter(resolved_by=None).values("review"))
    return waiting(board).filter(
        Q(run__board__allow_self_review=True) | ~Q(run__owner=reviewer),
        Q(attempt__review=None) | Q(attempt__in=joinable.values("attempt")),
    )


def in_turn(reviewer: User, episodes: QuerySet[Episode]) -> QuerySet[Episode]:
    """By priority, then slot by slot. Within a slot the order says nothing of the run."""
    latest = reviewer.assignments.exclude(stage=RoundKind.GOLD).order_by("-created_at")
    current_slot = latest.values_list(
        Coalesce("review__episode__task__slot", "review__episode__task"), flat=True
    ).first()
    mine = _this_round().filter(reviewer=reviewer)
    unfinished = _this_round().filter(state=Assignment.State.OPEN)
    return episodes.alias(
        skipped_at=Subquery(mine.filter(state=Assignment.State.SKIPPED).values("expires_at")),
        held=Exists(unfinished.filter(reviewer=reviewer, seat__isnull=False)),
        begun=Exists(unfinished.filter(reviewer=reviewer)),
        loaded_by_another=Exists(
            unfinished.filter(seat=None, expires_at__gt=timezone.now()).exclude(reviewer=reviewer)
        ),
        slot=SLOT,
        same_slot=Q(slot=current_slot or 0),
    ).order_by(
        F("skipped_at").asc(nulls_first=True),
        "-held",
        "-begun",
        "loaded_by_another",
        "-run__review_priority",
        "-same_slot",
        F("attempt__review__round").desc(nulls_last=True),
        "slot",
        "pk",
    )


@dataclass(frozen=True)
class Progress:
    """How much a reviewer has done, and has left."""

    done: int = field(metadata=described("Submitted in the last twelve hours."))
    left: int
    seconds_left: float | None = field(
        metadata=described("At their recent pace, if they have one.")
    )


def progress_of(reviewer: User, board: Board | None = None) -> Progress:
    submitted = reviewer.assignments.filter(state__in=Assignment.COMMITTED)
    recent = list(submitted.order_by("-created_at").values_list("seconds", flat=True)[:30])
    left = open_to(reviewer, board).count()
    return Progress(
        done=submitted.filter(submitted_at__gt=timezone.now() - timedelta(hours=12)).count(),
        left=left,
        seconds_left=median(recent) * left if recent else None,
    )


def has_new_reviewer(episode: Episode, appellant: User) -> bool:
    """Whether an appeal would find someone who has had no part in the episode."""
    of_episode = Q(review__attempt=episode.attempt_id)
    readings = Assignment.objects.filter(of_episode, state__in=Assignment.COMMITTED)
    involved = (
        Q(pk__in=readings.values("reviewer"))
        | Q(pk__in=Appeal.objects.filter(of_episode).values("author"))
        | Q(pk__in=[appellant.pk, episode.run.owner_id or appellant.pk])
    )
    return _staff().exclude(involved).exists()


def _staff() -> QuerySet[User]:
    return User.objects.filter(Q(is_reviewer=True) | Q(is_admin=True), is_active=True)


def _this_round() -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        review=OuterRef("attempt__review"), round=OuterRef("attempt__review__round")
    )


def _later_rounds_for(reviewer: User) -> list[int]:
    """They go to someone new. Where there is nobody, they must still be able to close."""
    later = Review.objects.filter(
        stage__in=(RoundKind.SECOND_LOOK, RoundKind.TIE_BREAK, RoundKind.APPEAL)
    )
    reviews = later.annotate(
        owner=F("episode__run__owner"), may_self_review=F("episode__run__board__allow_self_review")
    )
    if not reviews:
        return []
    readings = Assignment.objects.filter(review__in=later, state__in=Assignment.COMMITTED)
    appeals = Appeal.objects.filter(review__in=later)
    involved = defaultdict(set)
    for review_id, user_id in (
        *readings.values_list("review", "reviewer"),
        *appeals.values_list("review", "author"),
    ):
        involved[review_id].add(user_id)
    everyone = set(_staff().values_list("pk", flat=True))
    overdue = timezone.now() - WAIT_FOR_SOMEONE_NEW

    allowed = []
    for review in reviews:
        new = everyone - involved[review.pk] - {review.owner}
        if review.stage == RoundKind.APPEAL:
            may_join = reviewer.pk in new or (not new and review.may_self_review)
        else:
            has_read = reviewer.pk in involved[review.pk]
            may_join = not has_read or not new or review.round_opened_at < overdue
        if may_join:
            allowed.append(review.pk)
    return allowed
