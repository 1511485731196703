"""From a value for each criterion to a task's score."""

from collections.abc import Mapping
from dataclasses import dataclass

from rubric.entries import Criterion, TaskRubric
from taskpacks.errors import InputError

Value = bool | float | None
"""True or false; for a graded criterion, a number from 0 to 1; None while unjudged."""


@dataclass(frozen=True)
class RubricScore:
    strict_pass: bool
    completion: float


def value_problem(criterion: Criterion, value: object) -> str | None:
    """Why a value does not suit a criterion, if it does not."""
    if value is None:
        return None
    if not criterion.graded:
        return None if isinstance(value, bool) else "should be true or false"
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    in_range = isinstance(value, int | float) and 0 <= value <= 1
    return None if is_number and in_range else "should be a number from 0 to 1"


def unjudged(entry: TaskRubric, values: Mapping[str, Value]) -> list[Criterion]:
    """The criteria that still need a value before the task can be scored."""
    return [row for row in entry.criteria if row.required and values.get(row.key) is None]


def check_values(entry: TaskRubric, values: Mapping[str, Value]) -> None:
    criteria = {criterion.key: criterion for criterion in entry.criteria}
    for key, value in values.items():
        problem = value_problem(criteria[key], value) if key in criteria else "is not a criterion"
        if problem:
            raise InputError(f"{entry.task_id}: {key}: {problem}")


def score_verdicts(entry: TaskRubric, values: Mapping[str, Value]) -> RubricScore:
    """Score a task from its criteria's values, by `Criterion.key`."""
    check_values(entry, values)
    if missing := unjudged(entry, values):
        raise InputError(f"{entry.task_id}: {missing[0].key}: has no value")
    main = [row for row in entry.criteria if row.section == entry.rules.main.name]
    gates_held = all(values[row.key] for row in entry.criteria if row.required and row not in main)
    earned = [float(values[row.key] or 0) for row in main]
    completion = entry.rules.completion(earned, [row.weight or 0 for row in main], gates_held)
    return RubricScore(
        strict_pass=gates_held and all(value == 1 for value in earned),
        completion=min(1.0, max(0.0, completion)),
    )


def read_check(criterion: Criterion, points: Mapping[str, bool], process_met: bool) -> Value:
    """The machine's value for a criterion, from whether each verification point held.

    None if the criterion has no check, or the episode reports none of that name.
    """
    check = criterion.check
    if check is None or any(point not in points for point in check.points):
        return None
    held = all(points[point] for point in check.points) and (process_met or not check.process)
    return float(held) if criterion.graded else held
