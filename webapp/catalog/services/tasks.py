"""Task versions: making them from files, and moving them between states."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max

from egoworld.fairness import assess
from rubric import TaskRubric
from taskpacks import TaskPack, sha256_of
from webapp.accounts.access import Actor, require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role
from webapp.catalog.models import Task
from webapp.core.errors import Refusal
from webapp.core.text import storable


def new_version(entry: TaskRubric, pack: TaskPack | None, labels: Mapping[str, bytes]) -> Task:
    """The next version of the entry's task, not yet saved."""
    latest = Task.objects.filter(name=entry.task_id).aggregate(Max("version"))["version__max"]
    task = Task(
        name=entry.task_id,
        version=(latest or 0) + 1,
        pack_sha256=entry.expected_taskpack_sha256,
        rubric_text=json.dumps(entry.to_json()),
        category=storable(entry.assigned_category),
        family=entry.source_family,
        summary=storable(entry.task_summary),
        criteria_count=len(entry.criteria),
    )
    if pack:
        attach_pack(task, pack, labels)
    return task


def attach_pack(task: Task, pack: TaskPack, labels: Mapping[str, bytes]) -> None:
    interaction = pack.interaction
    lineage = pack.document().get("lineage")
    task.pack_text = pack.text
    task.opening_text = json.dumps(pack.opening) if pack.opening else ""
    task.labels = {path: _store_label(image) for path, image in labels.items()}
    task.playable = pack.has_opening
    scenario = lineage.get("scenario", "") if isinstance(lineage, dict) else ""
    task.scenario = storable(str(scenario))[:200]
    task.capability = storable(pack.story.capability_id or "")[:200]
    task.oracle_steps = len(interaction.oracle_commands)
    task.tick_budget = pack.runtime.tick_budget
    if pack.continuous_watch:
        # The opening is played on the clock, one tick for each action and utterance.
        parts = (interaction.actions, interaction.utterances, interaction.watch_utterances)
        task.tick_budget += sum(map(len, parts))
    task.unfair_reasons = _unfair_reasons(pack, labels)


def read_labels(task: Task) -> dict[str, bytes]:
    labels = {}
    for path, name in task.labels.items():
        with default_storage.open(name) as file:
            labels[path] = file.read()
    return labels


@transaction.atomic
def draft_task(
    actor: Actor,
    entry: TaskRubric,
    pack: TaskPack,
    labels: Mapping[str, bytes],
    *,
    parent: Task | None = None,
) -> Task:
    require_role(actor, Role.CURATOR)
    pack.require_opening()
    pinned = Task.objects.filter(name=pack.task_id, frozen=True)
    if pinned.exists() and not pinned.filter(pack_sha256=pack.sha256).exists():
        raise Refusal(
            f"{pack.task_id} is one of InteractiveWorld's own tasks, and its runner refuses a "
            "changed file under that id. Give this pack another task_id, in both places."
        )
    task = new_version(entry, pack, labels)
    task.author = actor
    task.parent = (
        parent or Task.objects.filter(name=task.name, slot=None).order_by("version").last()
    )
    task.save()
    log(actor, "drafted", task, f"version {task.version}")
    return task


@transaction.atomic
def set_task_state(actor: Actor, task: Task, state: Task.State) -> None:
    """A retired task stays in the suites that hold it, and joins no new one."""
    require_role(actor, Role.CURATOR)
    task.state = state
    task.save(update_fields=["state"])
    log(actor, f"marked as {state}", task, f"version {task.version}")


def _store_label(image: bytes) -> str:
    name = f"labels/{sha256_of(image).removeprefix('sha256:')}.png"
    if not default_storage.exists(name):
        default_storage.save(name, ContentFile(image))
    return name


@contextmanager
def labels_folder(labels: Mapping[str, bytes]) -> Iterator[Path]:
    """Label images as files, which is how the simulator takes them."""
    with TemporaryDirectory() as folder:
        for path, image in labels.items():
            file = Path(folder, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(image)
        yield Path(folder)


def _unfair_reasons(pack: TaskPack, labels: Mapping[str, bytes]) -> list[str]:
    with labels_folder(labels) as folder:
        return [problem.reason for problem in assess(pack, folder).problems]
