"""A draft's marks as a rubric entry, in the protocol of its family."""

from collections.abc import Sequence
from dataclasses import replace

from egobench.assistant.scenarios.authoring import Draft
from egobench.assistant.scenarios.authoring.criteria import Criteria, CriterionDraft
from egobench.assistant.scenarios.compiler.world import Json
from rubric import TaskRubric
from taskpacks import TaskPack

RUBRIC_VERSION = "egoboard-1"

# Which roles are gates. NARRATE's gates leave the score alone, so its constraints can't be gates.
_GATES = {
    "GUIDE": ("constraint", "manner"),
    "ORCHESTRATE": ("constraint", "manner"),
    "NARRATE": ("manner",),
}
# Here each criterion earns a share, so a constraint that silence keeps must not hold by itself.
_SHARED_CREDIT = ("ASK", "NARRATE")


def rubric_entry(draft: Draft, pack: TaskPack) -> TaskRubric:
    marks = draft.marks
    results, constraints, manner = map(marks.with_role, ("result", "constraint", "manner"))
    if pack.family in _SHARED_CREDIT:
        constraints = [_on_top_of(results, mark) for mark in constraints]
    criteria: list[Json] = []
    gates: list[Json] = []
    for group in (results, constraints, manner):
        for number, mark in enumerate(group, start=1):
            section = gates if mark.role in _GATES.get(pack.family, ()) else criteria
            section.append({"id": f"{mark.role}_{number}", **_criterion(mark, marks)})
    required = (m for m in marks.marks if (pack.family, m.role) != ("NARRATE", "manner"))
    return TaskRubric.build(
        task_id=pack.task_id,
        family=pack.family,
        category=draft.scenario.category,
        taskpack_sha256=pack.sha256,
        rubric_version=RUBRIC_VERSION,
        criteria=criteria,
        gates=gates,
        summary=draft.scenario.summary,
        success_criterion=" ".join(mark.description for mark in required),
    )


def _on_top_of(results: Sequence[CriterionDraft], mark: CriterionDraft) -> CriterionDraft:
    rest = mark.description[0].lower() + mark.description[1:]
    return replace(
        mark,
        description=f"Everything asked for is in its place, and {rest}",
        states=(*(state for result in results for state in result.states), *mark.states),
    )


def _criterion(mark: CriterionDraft, marks: Criteria) -> Json:
    row: Json = {"description": mark.description, "capability": mark.capability}
    if mark.role != "manner":
        points = marks.points
        row["check"] = {"points": [points[s] for s in mark.states], "process": mark.process}
    return row
