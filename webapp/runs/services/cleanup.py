"""Deleting files that no result refers to."""

from itertools import islice
from uuid import UUID

from django.core.files.storage import default_storage
from django.utils import timezone

from webapp.core.lookups import uuids_in
from webapp.core.storage import object_names
from webapp.runs.models import Attempt
from webapp.runs.models.job import UNCOUNTED_FILES_LAST


def clear_abandoned_files() -> int:
    """Those of attempts that never counted, and of imports that died before they made a row."""
    try:
        folders = iter(uuids_in(default_storage.listdir("attempts")[0]))
    except FileNotFoundError:
        return 0
    deleted = 0
    while batch := list(islice(folders, 500)):
        attempts = Attempt.objects.filter(pk__in=batch).only("state", "ended_at")
        kept = {attempt.pk for attempt in attempts if attempt.has_files}
        deleted += sum(_clear(attempt_id) for attempt_id in batch if attempt_id not in kept)
    return deleted


def _clear(attempt_id: UUID) -> int:
    # An import stores its files before their rows, so young ones are left alone.
    cutoff = timezone.now() - UNCOUNTED_FILES_LAST
    names = object_names(f"attempts/{attempt_id}")
    old = [name for name in names if default_storage.get_modified_time(name) < cutoff]
    for name in old:
        default_storage.delete(name)
    return len(old)
