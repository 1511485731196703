"""How many of one endpoint's episodes may run, and on which workers.

A built-in worker limits its own calls to an endpoint, and finds the limit unless the run sets it.
So one worker alone may hold spare episodes, which are drawn while others wait for their replies.
And a second is brought in only when the first is what holds the run back.
"""

from django.db.models import QuerySet

from webapp.runs.models import Attempt, Job, Run, Worker

MOST_CALLS = 64
ISAAC_EPISODES = 4
"""By default. Cards set the pace there, and one worker sees too few calls to judge by."""
CALLS_FOR_EACH_SPARE = 4


def workers_in(lane: str) -> QuerySet[Worker]:
    running = Attempt.objects.filter(state=Attempt.State.RUNNING, job__lane=lane)
    return Worker.objects.filter(pk__in=running.values("worker"))


def free_slots(job: Job, run: Run, worker: Worker) -> list[int | None]:
    if not job.lane:
        return [None]
    running = Job.objects.filter(lane=job.lane, state=Job.State.RUNNING).exclude(slot=None)
    taken, slots = set(running.values_list("slot", flat=True)), run.concurrency
    holders = list(workers_in(job.lane))
    others = [holder for holder in holders if holder != worker]
    if not others and worker.paces is not None:
        slots += run.concurrency // CALLS_FOR_EACH_SPARE
    elif others and len(taken) >= run.concurrency:
        return []
    is_newcomer = run.finds_concurrency and worker not in holders
    if is_newcomer and not all(_needs_help(other, job.lane) for other in others):
        return []
    return [slot for slot in range(slots) if slot not in taken]


def _needs_help(worker: Worker, lane: str) -> bool:
    if worker.paces is None:
        return True
    pace = worker.pace_in(lane)
    return bool(worker.busy and pace and not pace.bound)
