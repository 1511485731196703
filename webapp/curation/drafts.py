"""From a curator's files and rows to a draft task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from rubric import TaskRubric
from taskpacks import InputError, TaskPack
from webapp.accounts.models import User
from webapp.catalog.models import Task
from webapp.catalog.services.tasks import draft_task, read_labels
from webapp.curation.criteria import (
    CriterionDraft,
    criteria_of,
    follow_pack,
    generated_criteria,
    generated_success,
    reads_the_same,
)
from webapp.curation.replays import replay_oracles
from webapp.curation.validation import problems_of

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
USUAL_CATEGORY = {
    "GUIDE": "Guidance",
    "ORCHESTRATE": "Planning",
    "NARRATE": "Accessibility",
    "ASK": "Decision",
    "WATCH": "Prevention",
    "FIND": "Finding",
}


@dataclass(frozen=True, kw_only=True)
class TaskEdit:
    """What is left empty is taken from the pack."""

    pack: TaskPack
    category: str = ""
    summary: str = ""
    success_criterion: str = ""
    criteria: Sequence[CriterionDraft] = ()
    images: Mapping[str, bytes] = field(default_factory=dict)
    """Label images, by file name."""
    parent: Task | None = None


def save_draft(curator: User, draft: TaskEdit) -> Task:
    """Store the task's next version and, if it is valid, have a worker replay its oracle."""
    if draft.parent and (old := draft.parent.pack):
        draft = _following(draft, old, draft.parent.rubric)
    task = draft_task(curator, _entry(draft), draft.pack, _labels(draft), parent=draft.parent)
    if not problems_of(task).errors:
        replay_oracles(curator, [task])
    return task


def written_summary(text: str, pack: TaskPack) -> str:
    """Empty if it is only the pack's own."""
    return "" if reads_the_same(text, pack.story.assistant_goal) else text


def written_success(text: str, entry: TaskRubric) -> str:
    """Empty if it is only the entry's criteria, one after another."""
    return "" if reads_the_same(text, generated_success(criteria_of(entry))) else text


def _following(draft: TaskEdit, old: TaskPack, entry: TaskRubric) -> TaskEdit:
    """The draft, without the text that was generated from its parent's pack."""
    return replace(
        draft,
        # An edit of the criteria alone keeps the file, and so its hash.
        pack=old if old.digest == draft.pack.digest else draft.pack,
        criteria=follow_pack(draft.criteria, old, draft.pack),
        summary=written_summary(draft.summary, old),
        success_criterion=written_success(draft.success_criterion, entry),
    )


def _entry(draft: TaskEdit) -> TaskRubric:
    pack = draft.pack
    criteria = draft.criteria or generated_criteria(pack)
    known = {point.id for point in pack.interaction.completion_contract.verification_points}
    for criterion in criteria:
        if unknown := [point for point in criterion.points if point not in known]:
            raise InputError(
                f"Criterion {criterion.id} checks {unknown[0]}, which is not one of the pack's "
                f"verification points ({', '.join(sorted(known)) or 'it has none'})."
            )
    return TaskRubric.build(
        task_id=pack.task_id,
        family=pack.family,
        category=draft.category or USUAL_CATEGORY[pack.family],
        taskpack_sha256=pack.sha256,
        rubric_version="curated",
        criteria=[criterion.as_row() for criterion in criteria if not criterion.is_gate],
        gates=[criterion.as_row() for criterion in criteria if criterion.is_gate],
        summary=draft.summary or pack.story.assistant_goal,
        success_criterion=draft.success_criterion or generated_success(criteria),
    )


def _labels(draft: TaskEdit) -> dict[str, bytes]:
    inherited = read_labels(draft.parent) if draft.parent else {}
    cited = {PurePosixPath(path).name: path for path in draft.pack.image_names}
    labels = {path: inherited[path] for path in draft.pack.image_names if path in inherited}
    for name, image in draft.images.items():
        if name not in cited:
            raise InputError(f"{name}: the pack cites no label image of this name.")
        if not image.startswith(PNG_SIGNATURE):
            raise InputError(f"{name}: a label image must be a PNG file.")
        labels[cited[name]] = image
    return labels
