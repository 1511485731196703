"""Choosing gold episodes."""

from django.db import transaction

from adjudication.services.locks import lock_review_of
from webapp.accounts.access import require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role, User
from webapp.core.errors import Refusal
from webapp.runs.models import Episode


@transaction.atomic
def set_gold(actor: User, episode: Episode, is_gold: bool) -> None:
    """Vouch for an episode's result as an answer key, or stop doing so."""
    require_role(actor, Role.CURATOR)
    if episode.rubric_pass is None:
        raise Refusal("Only a closed review can be an answer key.")
    review = lock_review_of(episode)
    review.gold_by = actor if is_gold else None
    if not review.episode.awaits_review and review.closed_at is None:
        # Imported verdicts overtook it.
        review.stage = ""
    review.save()
    log(actor, "made a gold episode of" if is_gold else "took out of the gold episodes", episode)
