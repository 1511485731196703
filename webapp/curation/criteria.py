"""A draft's criteria: written by its curator, or generated from its pack and kept true to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from egoworld.statements import state_fact, state_point
from rubric import TaskRubric
from taskpacks import TaskPack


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


def generated_criteria(pack: TaskPack) -> list[CriterionDraft]:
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


def generated_success(criteria: Sequence[CriterionDraft]) -> str:
    """The Success line of a task whose curator has written none."""
    return " ".join(each.description for each in sorted(criteria, key=lambda each: each.is_gate))


def follow_pack(
    criteria: Sequence[CriterionDraft], old: TaskPack, new: TaskPack
) -> list[CriterionDraft]:
    """Generate again those that still read as they were generated. The others stay as written."""
    before, after = ({each.id: each for each in generated_criteria(pack)} for pack in (old, new))
    generated = {
        each.id
        for each in criteria
        if each.id in before and reads_the_same(each.description, before[each.id].description)
    }
    kept = [
        replace(each, description=after[each.id].description) if each.id in generated else each
        for each in criteria
        if each.id in after or each.id not in generated
    ]
    # What is new in the pack gets a criterion, unless the curator has taken all of them over.
    covered = {*before, *(name for each in criteria for name in (each.id, *each.points))}
    added = [each for each in after.values() if generated and each.id not in covered]
    return _reweighed(kept + added) if added or len(kept) < len(criteria) else kept


def reads_the_same(one: str, other: str) -> bool:
    """A form's one-line field changes the white space."""
    return "".join(one.split()) == "".join(other.split())


def _reweighed(criteria: list[CriterionDraft]) -> list[CriterionDraft]:
    """Weights that add up to 1 again. They keep their proportions, and a new one gets the mean."""
    main = [each for each in criteria if not each.is_gate]
    if not (given := [each.weight for each in main if each.weight]):
        return criteria
    mean = sum(given) / len(given)
    return [
        each if each.is_gate else replace(each, weight=(each.weight or mean) / (mean * len(main)))
        for each in criteria
    ]
