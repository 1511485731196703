"""A submitter's appeal. The result stands until it is decided."""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from adjudication.models import Appeal, RoundKind
from adjudication.services.locks import lock_review_of
from adjudication.services.rounds import open_round
from webapp.accounts.audit import log
from webapp.accounts.models import User
from webapp.core.errors import Refusal
from webapp.runs.access import can_manage
from webapp.runs.models import Episode


def can_be_appealed(episode: Episode) -> bool:
    """Imported verdicts are the submitter's own."""
    return episode.review_basis in (Episode.ReviewBasis.SINGLE, Episode.ReviewBasis.DOUBLE)


@transaction.atomic
def appeal_verdict(actor: User, episode: Episode, *, criterion: str, reason: str) -> Appeal:
    if not can_manage(actor, episode.run):
        raise PermissionDenied("Only the run's owner or an admin can appeal.")
    if not can_be_appealed(episode):
        raise Refusal("Only the verdicts of a review that closed here can be appealed.")
    review = lock_review_of(episode)
    if review.episode.criteria_values.get(criterion) is None:
        raise ValidationError({"criterion": "The review has no verdict on such a criterion."})
    if review.appeals.filter(criterion=criterion).exists():
        raise Refusal("This verdict has been appealed already, and that can be done only once.")

    appeal = review.appeals.create(criterion=criterion, author=actor, reason=reason)
    if review.stage == RoundKind.APPEAL:
        review.criteria.append(criterion)
        review.save()
    else:
        open_round(review, RoundKind.APPEAL, [criterion])
    log(actor, "appealed a verdict on", episode, criterion)
    return appeal
