"""Deleting files: those that no result refers to, a deleted run's, and old frames."""

from datetime import timedelta
from itertools import islice
from uuid import UUID

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from sim_worker.messages import AssistantTurn
from webapp.core.lookups import uuids_in
from webapp.core.storage import delete_folder, object_names
from webapp.runs import signals
from webapp.runs.models import Attempt
from webapp.runs.models.job import UNCOUNTED_FILES_LAST


def clear_abandoned_files() -> int:
    """Those of attempts that never counted, and of imports that died before they made a row.

    Also a deleted run's, if its message was lost or a worker's upload came late.
    """
    try:
        folders = iter(uuids_in(default_storage.listdir("attempts")[0]))
    except FileNotFoundError:
        return 0
    deleted = 0
    while batch := list(islice(folders, 500)):
        attempts = Attempt.objects.filter(pk__in=batch).only("state", "ended_at")
        clear_deleted_runs_files(attempts)
        kept = {attempt.pk for attempt in attempts if attempt.has_files}
        deleted += sum(_clear(attempt_id) for attempt_id in batch if attempt_id not in kept)
    return deleted


def clear_deleted_runs_files(attempts: QuerySet[Attempt]) -> None:
    for attempt in attempts.filter(job__run__deleted_at__isnull=False).only("pk"):
        delete_folder(attempt.folder)


def clear_old_frames() -> int:
    """Those older than the operator keeps them, unless a reviewer or a video may need them."""
    if settings.KEEP_FRAMES_DAYS is None:
        return 0
    old = Attempt.objects.filter(
        frames_deleted=False,
        pending_video=None,
        ended_at__lt=timezone.now() - timedelta(days=settings.KEEP_FRAMES_DAYS),
        counted_for__awaits_review=False,
    )
    for _, needed in signals.frames_expiring.send(Attempt):
        old = old.exclude(pk__in=needed)
    return sum(_clear_frames(old.get(pk=pk)) for pk in old.values_list("pk", flat=True))


def _clear_frames(attempt: Attempt) -> int:
    turns = (stored.event for stored in attempt.events.filter(kind="assistant"))
    frames = {name for turn in turns if isinstance(turn, AssistantTurn) for name in turn.frames}
    if video := attempt.result and attempt.result.video:
        frames.discard(video.poster)
    for name in frames:
        default_storage.delete(attempt.object_name(name))
    Attempt.objects.filter(pk=attempt.pk).update(frames_deleted=True)
    return len(frames)


def _clear(attempt_id: UUID) -> int:
    # An import stores its files before their rows, so young ones are left alone.
    cutoff = timezone.now() - UNCOUNTED_FILES_LAST
    names = object_names(f"attempts/{attempt_id}")
    old = [name for name in names if default_storage.get_modified_time(name) < cutoff]
    for name in old:
        default_storage.delete(name)
    return len(old)
