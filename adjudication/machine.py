"""The machine as a second reader. It can send a criterion back to people, but never sets one."""

from collections.abc import Mapping
from dataclasses import dataclass

from rubric import TaskRubric, Value, read_check
from sim_worker.messages import EpisodeResult


@dataclass(frozen=True)
class MachineReading:
    checks: Mapping[str, bool]
    """For the criteria that have a check of their own."""
    prose: frozenset[str]
    """The required criteria that have none. The world's goals stand in for them."""
    goals_met: bool

    @classmethod
    def of(cls, rubric: TaskRubric, result: EpisodeResult) -> "MachineReading":
        points = {goal.id: goal.ok for goal in result.goals if goal.kind == "point"}
        process_met = result.native.process_requirements_met
        checks = {
            criterion.key: bool(value)
            for criterion in rubric.criteria
            if (value := read_check(criterion, points, process_met)) is not None
        }
        required = frozenset(criterion.key for criterion in rubric.criteria if criterion.required)
        return cls(checks, required.difference(checks), result.native.contract_world_success)

    def objections(self, values: Mapping[str, Value]) -> set[str]:
        """The criteria that deserve a second look. Partial credit agrees with a failed check."""
        met = {key: value == 1 for key, value in values.items() if value is not None}
        contested = {key for key, held in self.checks.items() if met.get(key, held) != held}
        if self.prose_passed(values) is (not self.goals_met):
            # All of them: asking only about those marked "no" would give the verdicts away.
            contested |= self.prose
        return contested

    def prose_passed(self, values: Mapping[str, Value]) -> bool | None:
        """The strict pass to hold against the world's goals, if there is one."""
        if not self.prose:
            return None
        if any(values.get(key) not in (None, 1) for key in self.prose):
            return False
        # A failed check explains a miss of the goals, whatever the prose criteria got.
        judged = all(values.get(key) is not None for key in self.prose)
        return True if judged and all(self.checks.values()) else None
