"""Deleting a run. What counts it, such as a quota or a snapshot, goes on counting it."""

from django.db import transaction
from django.utils import timezone

from webapp.accounts.audit import log
from webapp.accounts.models import User
from webapp.catalog.models import Task
from webapp.runs import signals
from webapp.runs.models import (
    Attempt,
    Episode,
    PendingVideo,
    Run,
    Score,
    StoredDiagnosis,
    StoredEvent,
)
from webapp.runs.selectors import SLOT
from webapp.runs.services.control import cancel_run, lock_managed_run
from webapp.runs.services.notify import tell_leaderboard
from webapp.runs.tasks import clear_deleted_runs_files


@transaction.atomic
def delete_run(actor: User, run: Run) -> None:
    """Erase what was said, seen and judged, and the endpoint. Its name and totals stay."""
    if lock_managed_run(actor, run).is_active:
        cancel_run(actor, run)
    erase_run(run := lock_managed_run(actor, run))
    log(actor, "deleted", run)


def erase_run(run: Run) -> None:
    """Of a locked run that has ended."""
    signals.run_deleted.send(Run, run=run)
    _empty_episodes(run)
    run.shared_with.clear()
    run.deleted_at, run.is_public, run.wants_review, run.warnings = timezone.now(), False, False, []
    run.share_token = run.problem = run.base_url = run.human_base_url = ""
    run.save()
    tell_leaderboard(run)
    transaction.on_commit(lambda: clear_deleted_runs_files.delay(str(run.pk)), robust=True)


def _empty_episodes(run: Run) -> None:
    """Their jobs and attempts stay, because a quota is worked out from them."""
    drawn = list(run.episodes.filter(task__slot__isnull=False).values_list("task", flat=True))
    for pk, slot, job_id in run.episodes.values_list("pk", SLOT, "job"):
        Episode(pk=pk, run=run, task_id=slot, job_id=job_id).save(force_update=True)
    Task.objects.filter(pk__in=drawn, derived=None).delete()
    Score.objects.filter(episode__run=run).delete()
    StoredDiagnosis.objects.filter(attempt__job__run=run).delete()
    StoredEvent.objects.filter(attempt__job__run=run).delete()
    Attempt.objects.filter(job__run=run).update(result_text="", message="", log="")
    PendingVideo.objects.filter(attempt__job__run=run).delete()
