"""Criteria from a file: a task's entry of `rubric.json`, or the whole rubric."""

from collections.abc import Sequence
from dataclasses import replace

from rubric import Rubric, TaskRubric
from rubric.protocols import PROTOCOL_OF_FAMILY
from taskpacks import InputError, parse_json
from taskpacks.json_files import validate
from webapp.catalog.selectors import CATEGORIES
from webapp.curation.criteria import criteria_of
from webapp.curation.drafts import TaskEdit

NO_HASH = f"sha256:{'0' * 64}"


def with_rubric(draft: TaskEdit, data: bytes, *, source: str) -> TaskEdit:
    """The draft, with what it leaves empty taken from the file."""
    pack, entry = draft.pack, _entry_in(data, draft.pack.task_id, source)
    checks: dict[str, tuple[str, Sequence[str]]] = {
        "task_id": (entry.task_id, [pack.task_id]),
        "source_family": (entry.source_family, [pack.family]),
        "protocol": (entry.protocol, [PROTOCOL_OF_FAMILY[pack.family].name]),
        "assigned_category": (draft.category or entry.assigned_category, CATEGORIES),
    }
    for field, (given, allowed) in checks.items():
        if given not in allowed:
            raise InputError(f"{source}: {field}: should be {' or '.join(allowed)}, not {given}")
    if entry.expected_taskpack_sha256 not in (pack.sha256, NO_HASH):
        raise InputError(
            f"{source}: expected_taskpack_sha256: these criteria were written for another version "
            f"of the pack. If they still hold, put {pack.sha256} there, or all zeros."
        )
    return replace(
        draft,
        category=draft.category or entry.assigned_category,
        summary=draft.summary or entry.task_summary,
        success_criterion=draft.success_criterion or entry.strict_success_criterion,
        criteria=draft.criteria or criteria_of(entry),
    )


def _entry_in(data: bytes, task_id: str, source: str) -> TaskRubric:
    document = parse_json(data, source=source)
    if not (isinstance(document, dict) and "tasks" in document):
        return TaskRubric.from_json(document, source=source)
    if entry := validate(Rubric, document, source=source).entries.get(task_id):
        return entry
    raise InputError(f"{source}: tasks: has no entry for {task_id}")
