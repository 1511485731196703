"""Sharing a run's episodes out among engines that are slow to start.

Such an engine is told at its start which tasks may follow, and plays them in its own order. They
are not reserved: each is claimed when its turn comes. So if the engine stops, there is nothing to
give back, and an idle worker can take over the end of another's list.
"""

from collections.abc import Sequence
from itertools import takewhile

from django.db.models import Exists, OuterRef, QuerySet

from webapp.runs.models import Attempt, Job, Run

TURN = 20
"""Episodes after which a run's last engine gives way to a run with none. A start of Isaac Sim
then adds about a tenth.
"""
START_IN_EPISODES = 2
"""About how many episodes a running engine plays while another starts."""


def engines() -> QuerySet[Attempt]:
    """The attempts that hold an engine. One that has handed its engine on is only uploading."""
    return Attempt.objects.filter(
        state=Attempt.State.RUNNING, job__kind=Job.Kind.EPISODE, follower=None
    )


def next_batch(run: Run, jobs: QuerySet[Job], order: Sequence[str]) -> list[str]:
    """The tasks for one more engine, of the due `jobs`. Empty if it would finish none sooner."""
    waiting = dict(
        jobs.filter(run=run, episode__task__frozen=True, episode__task__name__in=order)
        .annotate(tried=Exists(Attempt.objects.filter(job=OuterRef("pk"))))
        .values_list("episode__task__name", "tried")
    )
    ahead = {
        attempt: list(takewhile(waiting.__contains__, attempt.following))
        for attempt in engines().filter(job__run=run)
    }
    spoken_for = {task for tasks in ahead.values() for task in tasks}
    if free := [task for task in order if task in waiting and task not in spoken_for]:
        # A task that crashed Isaac Sim may do so again, so it waits until the rest are played.
        return [task for task in free if not waiting[task]] or free
    return max((_share(attempt, tasks) for attempt, tasks in ahead.items()), key=len, default=[])


def _share(attempt: Attempt, ahead: list[str]) -> list[str]:
    """The end of an engine's list, cut so that both it and a new one finish together."""
    starting = attempt.follows_id is None and not attempt.events.exists()
    count = (len(ahead) + (1 if starting else -START_IN_EPISODES)) // 2
    return ahead[-count:] if count > 0 else []


def is_owed_an_engine(other: Run, run: Run, played: int) -> bool:
    """Whether an engine that has played so many of `run`'s episodes should go to `other`."""
    lead = engines().filter(job__run=run).count() - engines().filter(job__run=other).count()
    return lead > 1 or (lead == 1 and played >= TURN)
