"""A run pauses while one of its seats is empty: its relay is away, or its player is idle."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from sim_worker.messages.turns import AWAY_AFTER_S
from webapp.catalog.models import Engine
from webapp.relay.models import Relay, Turn
from webapp.relay.turns import news_of
from webapp.relay.waiting import nudge
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.services.checks import IDLE_AFTER, go_on
from webapp.runs.services.notify import tell_owner, tell_viewers
from webapp.runs.services.outcomes import void_for_absence
from webapp.runs.services.progress import lock_run


def pause_deserted_runs(**_: Any) -> None:
    """It also lets a run go on whose player moved at the very moment that it was paused."""
    deserted = set(_deserted().values_list("pk", flat=True))
    paused = Run.objects.filter(has_empty_seat=True, ended_at=None).values_list("pk", flat=True)
    for run_id in deserted.symmetric_difference(paused):
        take_attendance(run_id)


@transaction.atomic
def take_attendance(run_id: UUID) -> None:
    """Pause the run or let it go on, by who is in its seats now."""
    run = lock_run(run_id)
    is_empty = _deserted().filter(pk=run_id).exists()
    if not run.is_active or is_empty == run.has_empty_seat:
        return
    run.has_empty_seat = is_empty
    # A check that is under way, or has failed, has the last word.
    if not run.jobs.filter(kind=Job.Kind.CHECK, state__in=Job.UNSETTLED).exists():
        go_on(run)
    run.save()
    nudge(news_of(run.pk))
    if is_empty:
        _free_workers(run)
        tell_owner(run)


def _deserted() -> QuerySet[Run]:
    now = timezone.now()
    present = Relay.objects.filter(
        run=OuterRef("pk"), seen_at__gt=now - timedelta(seconds=AWAY_AFTER_S)
    )
    ignored = Turn.objects.filter(
        job__run=OuterRef("pk"), is_for_person=True, answer_text="", asked_at__lt=now - IDLE_AFTER
    )
    is_away = Q(assistant_seat=Run.Seat.RELAY) & ~Exists(present)
    return Run.objects.filter(is_away | Exists(ignored), ended_at=None)


def _free_workers(run: Run) -> None:
    """The episodes under way are played up to the same turn later, from the answers so far."""
    running = Attempt.objects.filter(
        job__run=run, job__kind=Job.Kind.EPISODE, state=Attempt.State.RUNNING
    )
    for attempt in running.select_related("job__episode"):
        if attempt.job.engine == Engine.ISAAC:
            # Its physics may go another way the second time, so leaving would buy a new try.
            void_for_absence(attempt)
            continue
        attempt.state, attempt.ended_at = Attempt.State.CANCELLED, timezone.now()
        attempt.save(update_fields=["state", "ended_at"])
        Job.objects.filter(pk=attempt.job_id).update(state=Job.State.QUEUED)
        tell_viewers(attempt.job.episode.pk)
