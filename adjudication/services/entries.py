"""Saving what a reviewer enters.

The sender numbers and names each revision, and names the one that it follows. Sending one twice
changes nothing, so a lost reply can be retried. One that doesn't follow the latest is refused, so
one tab can't overwrite another unseen.
"""

from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from adjudication.models import Answer, Assignment, Entry, ErrorTag, Verdict
from adjudication.services.claims import keep_working
from adjudication.services.locks import lock_own
from sim_worker.messages import STEP_KINDS
from webapp.accounts.models import User
from webapp.core.errors import Refusal

EntryT = TypeVar("EntryT", bound=Entry)


@transaction.atomic
def save_verdict(
    reviewer: User,
    assignment: Assignment,
    *,
    criterion: str,
    revision: int,
    answer: str = "",
    credit: float | None = None,
    step: int | None = None,
    note: str = "",
    change_id: str = "",
    follows: str = "",
) -> Verdict:
    assignment = lock_own(reviewer, assignment)
    _check_answer(assignment, criterion, answer, credit)
    content = {
        "criterion": criterion,
        "answer": answer,
        "credit": credit,
        "step": step,
        "note": note,
        "change_id": change_id,
    }
    earlier: QuerySet[Verdict] = assignment.verdicts.filter(criterion=criterion)
    return _append(assignment, earlier, revision, follows, content)


@transaction.atomic
def tag_first_error(
    reviewer: User,
    assignment: Assignment,
    *,
    revision: int,
    kind: str = "",
    step: int | None = None,
    change_id: str = "",
    follows: str = "",
) -> ErrorTag:
    assignment = lock_own(reviewer, assignment)
    earlier: QuerySet[ErrorTag] = assignment.error_tags.all()
    content = {"kind": kind, "step": step, "change_id": change_id}
    return _append(assignment, earlier, revision, follows, content)


def _append(
    assignment: Assignment,
    earlier: QuerySet[EntryT],
    revision: int,
    follows: str,
    content: dict[str, Any],
) -> EntryT:
    if repeated := earlier.filter(revision=revision, **content).first():
        return repeated
    if assignment.is_committed:
        raise Refusal("You have already submitted this review, so it can't change.")
    latest = earlier.last()
    expected, seen = (latest.revision + 1, latest.change_id) if latest else (1, "")
    if revision != expected or follows not in ("", seen):
        raise Refusal(f"This was changed elsewhere. The next revision is {expected}.")
    _check_step(assignment, content["step"])
    # Work is kept even when its claim is lost.
    keep_working(assignment)
    return earlier.create(assignment=assignment, revision=revision, **content)


def _check_answer(assignment: Assignment, key: str, answer: str, credit: float | None) -> None:
    criterion = next((each for each in assignment.asked if each.key == key), None)
    if criterion is None:
        raise ValidationError({"criterion": "This assignment has no such criterion."})
    if answer == Answer.CANT_TELL and assignment.must_decide:
        raise ValidationError({"answer": "Nobody comes after you: decide, or flag the episode."})
    if answer == Answer.PARTIAL and not criterion.graded:
        raise ValidationError({"answer": "This criterion's protocol gives no partial credit."})
    if answer == Answer.PARTIAL and not (credit and 0 < credit < 1):
        raise ValidationError({"credit": "Partial credit is above 0 and below 1."})
    if answer != Answer.PARTIAL and credit is not None:
        raise ValidationError({"credit": "Only a partial answer takes a credit."})


def _check_step(assignment: Assignment, step: int | None) -> None:
    steps = assignment.review.attempt.events.filter(kind__in=STEP_KINDS)
    if step is not None and step >= steps.count():
        raise ValidationError({"step": "The episode has no such step."})
