"""What decides how many of a run's episodes are playing."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from django.utils import timezone

from webapp.core.storage import has_room_for_objects
from webapp.runs.models import Job, Run, Worker
from webapp.runs.services.lanes import workers_in

SILENT_AFTER = timedelta(minutes=1)


class Limit(StrEnum):
    NONE = "none"
    CONCURRENCY = "concurrency"
    SEARCH = "search"
    REFUSALS = "refusals"
    LATENCY = "latency"
    CORES = "cores"
    SLOTS = "slots"
    NO_WORKER = "no-worker"
    DISK = "disk"

    @property
    def reason(self) -> str:
        return _REASONS.get(self, "")


_REASONS = {
    Limit.CONCURRENCY: "That is the run's concurrency.",
    Limit.SEARCH: "That rises for as long as the endpoint keeps up.",
    Limit.REFUSALS: "With more, the endpoint refused calls or let them time out.",
    Limit.LATENCY: "With more, the endpoint only answered more slowly.",
    Limit.CORES: "The workers' processors can draw no faster.",
    Limit.SLOTS: "Every slot of the workers is taken.",
    Limit.NO_WORKER: "No worker for this engine has been heard from in the last minute.",
    Limit.DISK: "The server's disk is full, so no episode starts.",
}


@dataclass(frozen=True)
class RunPace:
    calls_at_once: int | None
    limited_by: Limit


def pace_of(run: Run) -> RunPace:
    queued = run.jobs.filter(kind=Job.Kind.EPISODE, state=Job.State.QUEUED).first()
    if queued is None or run.state != Run.State.RUNNING:
        return RunPace(None, Limit.NONE)
    lane = queued.lane
    holders = list(workers_in(lane)) if lane else []
    paces = [pace for worker in holders if (pace := worker.pace_in(lane))]
    running = Job.objects.filter(lane=lane, state=Job.State.RUNNING).count() if lane else 0
    calls = min(sum(pace.calls for pace in paces) or running, running, run.concurrency) or None
    if not has_room_for_objects():
        return RunPace(calls, Limit.DISK)
    if any(worker.busy == "cores" for worker in holders):
        return RunPace(calls, Limit.CORES)
    if calls == run.concurrency:
        return RunPace(calls, Limit.CONCURRENCY)
    if bounds := [pace.bound for pace in paces if pace.bound]:
        return RunPace(calls, Limit(bounds[0]))
    if run.finds_concurrency and any(w.paces is not None and not w.busy for w in holders):
        return RunPace(calls, Limit.SEARCH)
    return RunPace(calls, _workers_limit(run))


def _workers_limit(run: Run) -> Limit:
    workers = Worker.objects.filter(
        engine=run.board.engine, last_seen_at__gt=timezone.now() - SILENT_AFTER
    )
    busy = set(workers.values_list("busy", flat=True))
    if not busy:
        return Limit.NO_WORKER
    return Limit.NONE if "" in busy else Limit(min(busy))
