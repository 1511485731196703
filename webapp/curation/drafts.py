"""From a curator's files and rows to a draft task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction

from egoworld.statements import state_fact, state_point
from rubric import TaskRubric
from taskpacks import InputError, TaskPack
from webapp.accounts.models import User
from webapp.catalog.models import Task
from webapp.catalog.services.tasks import draft_task, read_labels
from webapp.curation.replays import replay_oracles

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
class CriterionDraft:
    id: str
    description: str
    is_gate: bool = False
    weight: float | None = None
    capability: str = ""
    points: Sequence[str] = ()
    """The verification points by which the machine checks it."""
    process: bool = False

    def as_row(self) -> dict[str, Any]:
        checked = bool(self.points) or self.process
        optional = {
            "weight": self.weight,
            "capability": self.capability,
            "check": {"points": list(self.points), "process": self.process} if checked else None,
        }
        given = {name: value for name, value in optional.items() if value}
        return {"id": self.id, "description": self.description, **given}


@dataclass(frozen=True, kw_only=True)
class Draft:
    """What is left empty is taken from the pack."""

    pack: TaskPack
    category: str = ""
    summary: str = ""
    success_criterion: str = ""
    criteria: Sequence[CriterionDraft] = ()
    images: Mapping[str, bytes] = field(default_factory=dict)
    """Label images, by file name."""
    parent: Task | None = None


@transaction.atomic
def save_draft(curator: User, draft: Draft) -> Task:
    """Store the task's next version, and have a worker replay its oracle."""
    pack = draft.pack
    if draft.parent and (unchanged := draft.parent.pack) and unchanged.digest == pack.digest:
        # An edit of the criteria alone keeps the file, and so its hash.
        pack = unchanged
    task = draft_task(curator, _entry(draft, pack), pack, _labels(draft), parent=draft.parent)
    replay_oracles(curator, [task])
    return task


def criteria_of(entry: TaskRubric) -> list[CriterionDraft]:
    return [
        CriterionDraft(
            id=criterion.id,
            description=criterion.description,
            is_gate=criterion.section != entry.rules.main.name,
            weight=criterion.weight,
            capability=criterion.capability or "",
            points=criterion.check.points if criterion.check else (),
            process=bool(criterion.check and criterion.check.process),
        )
        for criterion in entry.criteria
    ]


def _entry(draft: Draft, pack: TaskPack) -> TaskRubric:
    criteria = draft.criteria or _criteria_from(pack)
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
        success_criterion=draft.success_criterion or " ".join(c.description for c in criteria),
    )


def _criteria_from(pack: TaskPack) -> list[CriterionDraft]:
    """A first rubric: a criterion for each verification point, and each goal that has none."""
    contract = pack.interaction.completion_contract
    criteria = [
        CriterionDraft(
            id=point.id, description=f"{state_point(pack, point).rstrip('.')}.", points=[point.id]
        )
        for point in contract.verification_points
    ]
    covered = {
        (point.pred, point.subject)
        for point in contract.verification_points
        if point.kind == "world_state"
    }
    criteria += [
        CriterionDraft(
            id=f"goal_{number}",
            description=f"{state_fact(pack, goal.pred, goal.subject, goal.target)}.",
        )
        for number, goal in enumerate(pack.goal.goals, 1)
        if (goal.pred, goal.subject) not in covered
        and not contract.verification_points_define_success
    ]
    whole = CriterionDraft(id="goal", description=f"This is achieved: {pack.story.assistant_goal}")
    return criteria or [whole]


def _labels(draft: Draft) -> dict[str, bytes]:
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
