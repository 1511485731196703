"""What `egoboard tasks validate` says of a stored task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.core.cache import cache

from taskpacks import digest_of
from taskpacks.limits import past_limits
from webapp.catalog.models import Task
from webapp.catalog.services.tasks import labels_folder, read_labels
from webapp.core.errors import Refusal

REMEMBERED_S = 3600


@dataclass(frozen=True)
class Problems:
    errors: Sequence[str] = ()
    warnings: Sequence[str] = ()


def problems_of(task: Task) -> Problems:
    """It plays the task in this process, so never ask while a transaction is open."""
    key = f"validation:{digest_of([task.pack_sha256, task.opening_text, task.labels])}"
    if (found := cache.get(key)) is None:
        cache.set(key, found := vars(_validate(task)), REMEMBERED_S)
    return Problems(**found)


def refuse_invalid(tasks: Iterable[Task]) -> None:
    for task in tasks:
        if errors := problems_of(task).errors:
            raise Refusal(f"{task.name} is not valid: {errors[0]}")


def _validate(task: Task) -> Problems:
    # The simulator, which no other page needs.
    from sim_worker.builtin.validation import validate_pack

    if task.pack is None:
        return Problems()
    if too_large := past_limits(task.pack):
        return Problems(too_large)
    with labels_folder(read_labels(task)) as folder:
        found = validate_pack(task.pack, folder)
    return Problems(found.errors, found.warnings)
