"""How many episodes a submitter may still ask for."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from webapp.accounts.models import User
from webapp.catalog.models import Board
from webapp.core.errors import Refusal
from webapp.runs.models import Attempt, Episode, Job, Run

PERIOD = timedelta(days=7)
OUR_FAULTS = (Attempt.Fault.PLATFORM, Attempt.Fault.HUMAN)


def quota_left(owner: User, board: Board) -> int:
    """An episode costs quota unless it was dropped before it started or lost by our fault."""
    recent = Episode.objects.filter(
        run__owner=owner,
        run__board=board,
        run__protocol=board.protocol,
        run__source=Run.Source.HOSTED,
        run__created_at__gt=timezone.now() - PERIOD,
    )
    tried = Attempt.objects.filter(job=OuterRef("job")).exclude(fault__in=OUR_FAULTS)
    refunded = recent.filter(~Exists(tried), job__state=Job.State.CANCELLED).count()
    refunded += recent.filter(job__in=Job.objects.void_by_our_fault()).count()
    return max(0, board.weekly_quota - recent.count() + refunded)


def quota_for(owner: User, board: Board) -> int | None:
    """What is left, or None for an admin, who has no quota."""
    return None if owner.is_admin else quota_left(owner, board)


def require_quota(owner: User, board: Board, episodes: int) -> None:
    if owner.is_admin:
        return
    # Two submissions at once must not both fit into what is left.
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)
    if episodes > (left := quota_left(owner, board)):
        raise Refusal(
            f"This run needs {episodes} episodes, and you have {left} left of this board's "
            f"{board.weekly_quota} a week."
        )
