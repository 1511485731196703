"""The state of the fleet."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from webapp.runs.models import Attempt, Job, Worker

FORGET_WORKERS_AFTER = timedelta(days=1)


def recent_workers() -> QuerySet[Worker]:
    running = Count("attempts", filter=Q(attempts__state=Attempt.State.RUNNING))
    return (
        Worker.objects.filter(last_seen_at__gt=timezone.now() - FORGET_WORKERS_AFTER)
        .annotate(running=running)
        .select_related("token")
        .order_by("-last_seen_at")
    )


def queues() -> list[dict[str, Any]]:
    """For each engine with work: how many jobs wait, are queued and run, and the oldest's age."""
    counts = {str(state): Count("pk", filter=Q(state=state)) for state in Job.UNSETTLED}
    oldest = Min("due_at", filter=Q(state=Job.State.QUEUED))
    jobs = Job.objects.filter(state__in=Job.UNSETTLED).values("engine")
    return list(jobs.annotate(oldest=oldest, **counts).order_by("engine"))


def failed_attempts() -> QuerySet[Attempt]:
    void = Attempt.objects.filter(state=Attempt.State.VOID, job__run__deleted_at=None)
    ours = void.exclude(fault=Attempt.Fault.RUNNER).order_by("-ended_at")
    return ours.select_related("worker", "job__run", "job__episode")
