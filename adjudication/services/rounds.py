"""Submitting a reading, and what follows from it: another round, or the episode's score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Q
from django.utils import timezone

from adjudication.consensus import find_consensus
from adjudication.gold import GoldScore
from adjudication.machine import MachineReading
from adjudication.models import Assignment, Review, RoundKind
from adjudication.services.claims import keep_working, why_lost
from adjudication.services.locks import lock_own, lock_review, seats_on
from adjudication.services.tallies import tally
from adjudication.sheets import Sheet, sheets_of
from rubric import Value
from webapp.accounts.models import User
from webapp.catalog.models import Board
from webapp.core.errors import Refusal
from webapp.runs.models import Episode
from webapp.runs.services.reviews import ReviewResult, record_review


class RoundOutcome(models.TextChoices):
    CLOSED = "closed", "The review is closed."
    WAITING = "waiting", "It waits for its second reviewer."
    ESCALATED = "escalated", "It needs another look."
    LATE = "late", "Your verdicts are kept, but came too late to decide."
    GOLD = "gold", "That was a gold episode."


@dataclass(frozen=True)
class Receipt:
    """What came of a submission."""

    outcome: RoundOutcome
    message: str

    @classmethod
    def of(cls, outcome: RoundOutcome, detail: str = "") -> "Receipt":
        return cls(outcome, f"{outcome.label} {detail}".strip())


@transaction.atomic
def submit(
    reviewer: User, assignment: Assignment, revisions: Mapping[str, int] | None = None
) -> Receipt:
    """Commit to the verdicts. `revisions` says which the reviewer saw. Safe to repeat."""
    assignment = lock_own(reviewer, assignment)
    sheet = Sheet.of(assignment)
    latest = {key: verdict.revision for key, verdict in sheet.verdicts.items()}
    if revisions is not None and dict(revisions) != latest:
        raise Refusal("A verdict was changed elsewhere. Check them, then submit again.")
    if not assignment.is_committed:
        _check_complete(sheet)
        counts = keep_working(assignment)
        assignment.state = Assignment.State.SUBMITTED if counts else Assignment.State.LATE
        assignment.submitted_at = timezone.now()
        assignment.save()
        if counts and assignment.stage == RoundKind.APPEAL:
            _decide_appeals(sheet)
        elif counts and assignment.stage != RoundKind.GOLD:
            _advance(assignment.review)
        else:
            tally(assignment.review)
    return _receipt(sheet)


def follow_policy_changes() -> None:
    """A first round wants as many reviewers as its board does now."""
    double = Q(episode__run__board__review_policy=Board.ReviewPolicy.DOUBLE)
    first_rounds = Review.objects.filter(stage=RoundKind.FIRST, episode__awaits_review=True)
    stale = first_rounds.filter((double & Q(seats=1)) | (~double & Q(seats=2)))
    for review_id in stale.values_list("pk", flat=True):
        with transaction.atomic():
            review = lock_review(review_id)
            if review.stage == RoundKind.FIRST and review.attempt_id == review.episode.attempt_id:
                _advance(review)


def open_round(review: Review, stage: RoundKind, criteria: list[str]) -> None:
    review.stage, review.criteria, review.seats = stage, criteria, 1
    review.round += 1
    review.round_opened_at = timezone.now()
    review.save()


def _check_complete(sheet: Sheet) -> None:
    for criterion in sheet.assignment.asked:
        verdict = sheet.verdicts.get(criterion.key)
        if sheet.assignment.requires(criterion) and not (verdict and verdict.answer):
            raise ValidationError({"verdicts": f"{criterion.key} has no answer."})


def _advance(review: Review) -> None:
    sheets = _deciding_sheets(review)
    first = [sheet.reading for sheet in sheets if sheet.assignment.stage == RoundKind.FIRST]
    later = [sheet.reading for sheet in sheets if sheet.assignment.stage != RoundKind.FIRST]
    if review.stage == RoundKind.FIRST:
        review.seats = seats_on(review.episode.run.board)
        if len(first) < review.seats:
            review.save()
            return

    rubric, result = review.episode.task.rubric, review.attempt.result
    alone = len(first) == 1
    machine = MachineReading.of(rubric, result) if alone and result else None
    consensus = find_consensus(rubric, first, later, machine)
    if consensus.undecided:
        open_round(
            review, RoundKind.SECOND_LOOK if alone else RoundKind.TIE_BREAK, consensus.undecided
        )
    else:
        _close(review, consensus.values, sheets)


def _decide_appeals(sheet: Sheet) -> None:
    """Where the new reviewer can't tell, the verdict stands."""
    review, reading = sheet.assignment.review, sheet.reading
    before = review.episode.criteria_values
    after = {**before, **reading.values}
    for appeal in review.appeals.filter(decision=None, criterion__in=reading.asked):
        appeal.decision = sheet.assignment
        appeal.changed = after.get(appeal.criterion) != before.get(appeal.criterion)
        appeal.save()
    _close(review, after, _deciding_sheets(review))
    if newer := list(review.appeals.filter(decision=None).values_list("criterion", flat=True)):
        open_round(review, RoundKind.APPEAL, newer)


def _deciding_sheets(review: Review) -> list[Sheet]:
    submitted = review.assignments.filter(state=Assignment.State.SUBMITTED)
    return sheets_of(submitted.exclude(stage=RoundKind.GOLD).order_by("round", "submitted_at"))


def _close(review: Review, values: Mapping[str, Value], sheets: Sequence[Sheet]) -> None:
    review.stage, review.closed_at = "", timezone.now()
    review.save()
    episode = review.episode
    stages = [sheet.assignment.stage for sheet in sheets]
    tags = [sheet.first_error for sheet in sheets if sheet.first_error and sheet.first_error.kind]
    double = stages.count(RoundKind.FIRST) > 1
    result = ReviewResult(
        values=values,
        basis=Episode.ReviewBasis.DOUBLE if double else Episode.ReviewBasis.SINGLE,
        self_reviewed=any(sheet.assignment.reviewer_id == episode.run.owner_id for sheet in sheets),
        first_error=tags[-1].kind if tags else "",
        first_error_step=tags[-1].step if tags else None,
        disputed=bool({RoundKind.SECOND_LOOK, RoundKind.TIE_BREAK}.intersection(stages))
        or review.appeals.filter(changed=True).exists(),
    )
    record_review(episode, result)
    episode.refresh_from_db(fields=["criteria_values"])
    tally(review)


def _receipt(sheet: Sheet) -> Receipt:
    assignment, review = sheet.assignment, sheet.assignment.review
    if assignment.state == Assignment.State.LATE:
        return Receipt.of(RoundOutcome.LATE, why_lost(assignment))
    if assignment.stage == RoundKind.GOLD:
        score = GoldScore.of(sheet.reading, review.episode.criteria_values)
        return Receipt.of(RoundOutcome.GOLD, f"You matched {score.right} of {score.answered}.")
    if review.closed_at:
        return Receipt.of(RoundOutcome.CLOSED)
    return Receipt.of(
        RoundOutcome.WAITING if review.stage == RoundKind.FIRST else RoundOutcome.ESCALATED
    )
