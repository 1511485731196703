"""The round that mends what a lost message, a dead worker or a forgotten run leaves behind."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count
from django.db.models.functions import Coalesce
from django.utils import timezone

from webapp.runs.models import Attempt, Run
from webapp.runs.services.claims import due_jobs, time_limit
from webapp.runs.services.notify import has_wake_ups, tell_owner, wake_workers
from webapp.runs.services.outcomes import expire_attempt
from webapp.runs.services.progress import end_run, lock_run, refresh_run

LONGEST_PAUSE = timedelta(days=7)
UPLOAD_ALLOWANCE = timedelta(minutes=30)
MOST_WAKE_UPS = 32


def sweep() -> None:
    _expire_leases()
    _end_abandoned_runs()
    for due in due_jobs().values("engine").annotate(jobs=Count("pk")):
        # With no worker listening, messages would pile up for ever.
        if not has_wake_ups(due["engine"]):
            wake_workers(due["engine"], min(due["jobs"], MOST_WAKE_UPS))


def _expire_leases() -> None:
    now = timezone.now()
    for attempt in Attempt.objects.filter(state=Attempt.State.RUNNING).select_related("job"):
        if attempt.lease_expires_at and attempt.lease_expires_at < now:
            expire_attempt(attempt, "The worker stopped answering, and its lease expired.")
        elif attempt.started_at + time_limit(attempt.job) + UPLOAD_ALLOWANCE < now:
            expire_attempt(attempt, "The worker went past the job's time limit.")


def _end_abandoned_runs() -> None:
    """A run that can't go on holds its owner's key, which must not stay here for ever."""
    long_ago = timezone.now() - LONGEST_PAUSE
    abandoned = (
        Run.objects.filter(source=Run.Source.HOSTED, ended_at=None)
        .alias(moved_at=Coalesce("paused_at", "last_claimed_at", "created_at"))
        .filter(moved_at__lt=long_ago)
    )
    for run_id in abandoned.values_list("pk", flat=True):
        with transaction.atomic():
            run = lock_run(run_id)
            if abandoned.filter(pk=run_id).exists():
                cause = "It was paused" if run.paused_at else "No worker took it"
                end_run(run, Run.State.CANCELLED, f"{cause} for a week. {run.problem}".strip())
                refresh_run(run)
                if run.state == Run.State.CANCELLED:
                    tell_owner(run)
