"""Gold episodes: closed reviews that a curator vouches for, mixed in to measure reviewers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import UUID

from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.utils.crypto import salted_hmac

from adjudication.consensus import Reading
from adjudication.models import Assignment, Review, RoundKind
from adjudication.queue import is_flagged
from rubric import Value
from webapp.accounts.models import User
from webapp.runs.models import Episode

GAPS = range(5, 14)
"""How many ordinary episodes come between two gold ones."""


@dataclass(frozen=True)
class GoldScore:
    right: int
    answered: int

    @classmethod
    def of(cls, reading: Reading, key: Mapping[str, Value]) -> "GoldScore":
        """An answer of "can't tell" is neither right nor wrong."""
        known = {name: value for name, value in key.items() if value is not None}
        marks = [value == known[name] for name, value in reading.values.items() if name in known]
        return cls(sum(marks), len(marks))


def gold_due(reviewer: User, upcoming: Episode, besides: Collection[UUID]) -> Review | None:
    """A gold episode to put before the upcoming one: of its board, and if possible of its slot."""
    gold = Review.objects.filter(
        gold_by__isnull=False, stage="", attempt=F("episode__attempt")
    ).filter(~is_flagged(), episode__run__board=upcoming.run.board_id)
    if not gold.exists():
        return None
    given = reviewer.assignments.filter(stage=RoundKind.GOLD)
    unfinished = given.filter(state=Assignment.State.OPEN).exclude(pk__in=besides)
    if begun := gold.filter(pk__in=unfinished.values("review")).first():
        return begun

    since = reviewer.assignments.all()
    if previous := given.last():
        since = since.filter(created_at__gt=previous.created_at)
    # Keyed with the server's secret, so that a reviewer can't count along.
    draw = salted_hmac("gold", f"{reviewer.pk} {previous}").digest()[0]
    if since.count() < GAPS[draw % len(GAPS)]:
        return None
    return (
        gold.exclude(pk__in=reviewer.assignments.values("review"))
        .exclude(Q(gold_by=reviewer) | Q(episode__run__owner=reviewer))
        .alias(slot=Coalesce("episode__task__slot", "episode__task"))
        .alias(same_slot=Q(slot=upcoming.task.public_id))
        .order_by("-same_slot", "attempt_id")
        .first()
    )
