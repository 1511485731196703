"""A reviewer reports a broken episode, and an admin settles it."""

from django.db import transaction

from adjudication.models import Assignment, Flag, Review
from adjudication.services.claims import release
from adjudication.services.locks import lock_own, lock_review
from adjudication.services.tallies import tally
from webapp.accounts.access import require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role, User
from webapp.core.errors import Refusal
from webapp.runs.services import reviews


@transaction.atomic
def flag_episode(reviewer: User, assignment: Assignment, reason: str) -> None:
    """Safe to repeat."""
    assignment = lock_own(reviewer, assignment)
    release(assignment, Assignment.State.FLAGGED)
    assignment.review.flags.get_or_create(author=reviewer, reason=reason, resolved_by=None)


@transaction.atomic
def return_to_queue(admin: User, flag: Flag, reply: str) -> None:
    """The episode can be judged after all. Its reviewers see the reply."""
    review = _resolve(admin, flag, reply)
    log(admin, "returned to the review queue", review.episode, reply)


@transaction.atomic
def void_flagged(admin: User, flag: Flag, reply: str) -> None:
    review = _resolve(admin, flag, reply)
    if review.attempt_id == review.episode.attempt_id:
        reviews.void_episode(admin, review.episode, reply or flag.reason)
    review.stage, review.gold_by = "", None
    review.save()
    review.episode.refresh_from_db(fields=["attempt"])
    tally(review)


def _resolve(admin: User, flag: Flag, reply: str) -> Review:
    require_role(admin, Role.ADMIN)
    review = lock_review(flag.review_id)
    unresolved = review.flags.filter(resolved_by=None)
    if not unresolved.contains(flag):
        raise Refusal("This flag has been settled already.")
    unresolved.update(resolved_by=admin, reply=reply)
    return review
