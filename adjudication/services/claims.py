"""Taking an episode from the queue, keeping it, and giving it back."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from adjudication.gold import gold_due
from adjudication.models import Assignment, Review, RoundKind
from adjudication.queue import in_turn, open_to
from adjudication.services.locks import lock_own, lock_review_of
from webapp.accounts.access import require_role
from webapp.accounts.models import Role, User
from webapp.catalog.models import Board
from webapp.core.errors import Refusal
from webapp.runs.models import Episode

CLAIM_LASTS = timedelta(minutes=10)
BREAK_AFTER_S = 90
"""A longer silence is a break, and only this much of it counts as work."""
LAST_ROUND = 3


def claim(
    reviewer: User,
    *,
    board: Board | None = None,
    besides: Collection[UUID] = (),
    ahead: bool = False,
) -> Assignment | None:
    """The reviewer's next assignment, an unfinished one first. None if nothing is left.

    One taken `ahead` holds no seat until `hold`, so loading it early keeps nobody from work.
    """
    require_role(reviewer, Role.REVIEWER)
    in_hand = reviewer.assignments.filter(pk__in=besides, state=Assignment.State.OPEN)
    candidates = open_to(reviewer, board).exclude(pk__in=in_hand.values("review__episode"))
    lost: list[UUID] = []
    while episode := in_turn(reviewer, candidates.exclude(pk__in=lost)).first():
        if gold := gold_due(reviewer, episode, besides):
            return _assign_gold(reviewer, gold, episode)
        if assignment := _assign(reviewer, episode, ahead):
            return assignment
        lost.append(episode.pk)
    return None


@transaction.atomic
def hold(reviewer: User, assignment: Assignment) -> Assignment:
    """Start or renew a claim, or take it back after a lapse or a skip."""
    assignment = lock_own(reviewer, assignment)
    if assignment.is_committed:
        raise Refusal("You have already submitted this review.")
    if not keep_working(assignment):
        raise Refusal(f"{why_lost(assignment)} What you entered is kept.")
    return assignment


@transaction.atomic
def skip(reviewer: User, assignment: Assignment) -> None:
    """Leave it to others. It returns, with its verdicts, once this reviewer has nothing else."""
    release(lock_own(reviewer, assignment), Assignment.State.SKIPPED)


def release(assignment: Assignment, state: Assignment.State) -> None:
    if assignment.is_committed:
        raise Refusal("You have already submitted this review.")
    assignment.state, assignment.seat, assignment.expires_at = state, None, timezone.now()
    assignment.active_at = None
    assignment.save()


def keep_working(assignment: Assignment) -> bool:
    """Count the time since the last sign of life and renew the claim. False if that is lost."""
    now = timezone.now()
    if assignment.active_at:
        assignment.seconds += min((now - assignment.active_at).total_seconds(), BREAK_AFTER_S)
    assignment.active_at = now
    keep = _is_usable_gold if assignment.stage == RoundKind.GOLD else _keep_seat
    if counts := keep(assignment):
        assignment.state, assignment.expires_at = Assignment.State.OPEN, now + CLAIM_LASTS
    assignment.save()
    return counts


def why_lost(assignment: Assignment) -> str:
    """Why `keep_working` failed, for the reviewer. It says nothing of others' verdicts."""
    review, episode = assignment.review, assignment.review.episode
    flagged_by = set(review.flags.filter(resolved_by=None).values_list("author", flat=True))
    if review.attempt_id != episode.attempt_id:
        return "This episode has been voided or deleted."
    if flagged_by:
        who = "You" if assignment.reviewer_id in flagged_by else "Another reviewer"
        return f"{who} flagged this episode, so it waits for an admin."
    if episode.review_basis == Episode.ReviewBasis.IMPORTED:
        return "Verdicts for this episode have been imported."
    if episode.run.owner_id == assignment.reviewer_id and not episode.run.board.allow_self_review:
        return "This board no longer allows self-review."
    return "This episode has passed to someone else."


def _is_usable_gold(assignment: Assignment) -> bool:
    """Gold needs no seat, but a flag or a void must stop it as it stops any episode."""
    review = assignment.review
    is_counted = review.attempt_id == review.episode.attempt_id
    return is_counted and not review.flags.filter(resolved_by=None).exists()


def _keep_seat(assignment: Assignment) -> bool:
    if not _is_current(assignment):
        assignment.seat = None
    elif assignment.seat is None and open_to(assignment.reviewer).contains(
        assignment.review.episode
    ):
        _take_seat(assignment)
    return assignment.seat is not None


def _take_seat(assignment: Assignment) -> None:
    review = assignment.review
    others = review.assignments.filter(round=review.round).exclude(pk=assignment.pk)
    others.filter(state=Assignment.State.OPEN, expires_at__lte=timezone.now()).update(seat=None)
    taken = set(others.values_list("seat", flat=True))
    assignment.seat = min(set(range(review.seats)) - taken, default=None)


def _is_current(assignment: Assignment) -> bool:
    review, episode = assignment.review, assignment.review.episode
    return (
        (assignment.round, assignment.stage) == (review.round, review.stage)
        and review.attempt_id == episode.attempt_id
        and (episode.awaits_review or review.stage == RoundKind.APPEAL)
    )


@transaction.atomic
def _assign(reviewer: User, episode: Episode, ahead: bool) -> Assignment | None:
    review = lock_review_of(episode)
    if not open_to(reviewer).contains(episode):
        return None
    has_read = review.assignments.filter(reviewer=reviewer, state__in=Assignment.COMMITTED).exists()
    is_last = has_read or review.round >= LAST_ROUND
    assignment, _ = review.assignments.get_or_create(
        reviewer=reviewer,
        round=review.round,
        defaults={
            "stage": review.stage,
            "criteria": review.criteria,
            "blind": not has_read,
            "must_decide": is_last and review.stage != RoundKind.APPEAL,
        },
    )
    if not ahead:
        _take_seat(assignment)
        return assignment if keep_working(assignment) else None
    if assignment.state != Assignment.State.SKIPPED:
        assignment.expires_at = timezone.now() + CLAIM_LASTS
        assignment.save()
    return assignment


def _assign_gold(reviewer: User, review: Review, upcoming: Episode) -> Assignment:
    keys = [criterion.key for criterion in review.episode.task.rubric.criteria]
    assignment, _ = review.assignments.get_or_create(
        reviewer=reviewer,
        round=0,
        defaults={
            "stage": RoundKind.GOLD,
            "criteria": keys,
            "comes_before_id": upcoming.attempt_id,
        },
    )
    return assignment
