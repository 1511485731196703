"""The round that mends what a lost message, a dead worker or a forgotten run leaves behind."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from webapp.runs.models import Attempt, Job, Run
from webapp.runs.services.claims import due_jobs, lease_expiry, time_limit
from webapp.runs.services.notify import has_wake_ups, tell_owner, wake_workers
from webapp.runs.services.outcomes import expire_attempt
from webapp.runs.services.progress import end_run, lock_run, refresh_run

LONGEST_PAUSE = timedelta(days=7)
UPLOAD_ALLOWANCE = timedelta(minutes=30)
MOST_WAKE_UPS = 32
LONGEST_GAP = timedelta(minutes=10)
"""Between two sweeps. After a longer one, the clock has jumped or the server has been off."""


def sweep() -> None:
    now = timezone.now()
    _excuse_unwatched_time(now)
    _expire_leases(now)
    _end_abandoned_runs(now)
    for due in due_jobs().values("engine").annotate(jobs=Count("pk")):
        # With no worker listening, messages would pile up for ever.
        if not has_wake_ups(due["engine"]):
            wake_workers(due["engine"], min(due["jobs"], MOST_WAKE_UPS))


def _excuse_unwatched_time(now: datetime) -> None:
    """Time that no sweeper saw pass counts against no run, lease or attempt."""
    watched = Q(swept_at__range=(now - LONGEST_GAP, now + LONGEST_GAP))
    for run_id in _unfinished().exclude(watched).values_list("pk", flat=True):
        with transaction.atomic():
            lock_run(run_id)
            if run := _unfinished().exclude(watched).filter(pk=run_id).first():
                _move_deadlines(run, now)
    due = _unfinished().filter(watched, swept_at__lt=now - timedelta(minutes=1))
    for run_id in due.values_list("pk", flat=True):
        # One row at a time, so that it can't deadlock with anything.
        Run.objects.filter(pk=run_id).update(swept_at=now)


def _move_deadlines(run: Any, now: datetime) -> None:
    gap = now - run.swept_at
    Run.objects.filter(pk=run.pk).update(swept_at=now, idle_since=min(now, run.moved_at + gap))
    for attempt in Attempt.objects.filter(job__run=run, state=Attempt.State.RUNNING):
        attempt.started_at = min(now, attempt.started_at + gap)
        attempt.lease_expires_at = lease_expiry()
        attempt.save(update_fields=["started_at", "lease_expires_at"])
    # A clock that was put back would leave these waiting for the time that it had shown.
    run.jobs.filter(state=Job.State.QUEUED, due_at__gt=now).update(due_at=now)


def _unfinished() -> QuerySet[Run]:
    moved_at = Coalesce("paused_at", "last_claimed_at", "created_at")
    return Run.objects.filter(source=Run.Source.HOSTED, ended_at=None).annotate(
        moved_at=Greatest(moved_at, Coalesce("idle_since", moved_at))
    )


def _expire_leases(now: datetime) -> None:
    for attempt in Attempt.objects.filter(state=Attempt.State.RUNNING).select_related("job"):
        if attempt.lease_expires_at and attempt.lease_expires_at < now:
            expire_attempt(attempt, "The worker stopped answering, and its lease expired.")
        elif attempt.started_at + time_limit(attempt.job) + UPLOAD_ALLOWANCE < now:
            expire_attempt(attempt, "The worker went past the job's time limit.")


def _end_abandoned_runs(now: datetime) -> None:
    """A run that can't go on holds its owner's key, which must not stay here for ever."""
    abandoned = _unfinished().filter(Q(moved_at__lt=now - LONGEST_PAUSE))
    for run_id in abandoned.values_list("pk", flat=True):
        with transaction.atomic():
            run = lock_run(run_id)
            if abandoned.filter(pk=run_id).exists():
                cause = "It was paused" if run.paused_at else "No worker took it"
                end_run(run, Run.State.CANCELLED, f"{cause} for a week. {run.problem}".strip())
                refresh_run(run)
                if run.state == Run.State.CANCELLED:
                    tell_owner(run)
