"""The native outcome: goal rows, verification points and process, as the world now stands."""

from dataclasses import dataclass

from egobench.assistant.outcome import GoalResult, NativeOutcome
from egobench.assistant.process import fulfils, process_results
from egobench.assistant.watch import Watch
from egoworld import GoalScore, World
from egoworld.statements import state_goals, state_point
from taskpacks import (
    AnyStatePoint,
    Command,
    CommandPoint,
    CountPoint,
    Proposition,
    StatePoint,
    TaskPack,
    VerificationPoint,
)


@dataclass(frozen=True)
class GoalReport:
    native: NativeOutcome
    goals: tuple[GoalResult, ...]


class GoalChecker:
    def __init__(self, pack: TaskPack, world: World, watch: Watch | None) -> None:
        self._pack = pack
        self._world = world
        self._watch = watch
        self.first_places = {key: (it.on, it.inside) for key, it in world.things().items()}
        self.history: list[Command] = []
        """The successful commands that count towards process."""

    def check(self, *, declared_done: bool) -> GoalReport:
        contract = self._pack.interaction.completion_contract
        score = self._world.score()
        rows = [
            GoalResult(kind="goal", text=text, ok=row.ok)
            for text, row in zip(state_goals(self._pack), score.details, strict=True)
        ]
        points = [self._point(point, score) for point in contract.verification_points]
        process = list(process_results(self._pack, self.history))
        process += self._watch.results() if self._watch else ()
        points_met = all(point.ok for point in points)
        by_points = contract.verification_points_define_success
        native = NativeOutcome(
            contract_world_success=points_met if by_points else score.success,
            process_requirements_met=all(requirement.ok for requirement in process),
            verification_points_met=points_met,
            assistant_declared_done=declared_done,
            requires_assistant_done=contract.requires_assistant_done,
            completion=sum(row.ok for row in rows) / len(rows) if rows else 0.0,
        )
        return GoalReport(native, (*rows, *points, *process))

    def _point(self, point: VerificationPoint, score: GoalScore) -> GoalResult:
        if isinstance(point, StatePoint):
            ok = self._holds(point, score) != (point.kind == "world_state_not")
        elif isinstance(point, AnyStatePoint):
            ok = any(self._holds(fact, score) for fact in point.alternatives)
        elif isinstance(point, CountPoint):
            count = sum(
                self._world.holds(point.pred, key, point.target) for key in point.candidates
            )
            ok = count == point.count
        elif isinstance(point, CommandPoint):
            watch = self._watch is not None
            ok = any(fulfils(done, point.command, watch=watch) for done in self.history)
        else:
            verdicts = self._watch.verdicts if self._watch else {}
            ok = verdicts.get(point.intervention_id) == "timely"
        return GoalResult(kind="point", id=point.id, text=state_point(self._pack, point), ok=ok)

    def _holds(self, fact: Proposition, score: GoalScore) -> bool:
        if fact.pred != "unmoved":
            return self._world.holds(
                fact.pred, fact.subject, None if fact.is_unary else fact.target
            )
        # Only the goal's own row is strict. Without one, a thing may be moved and put back.
        for row in score.details:
            if (row.pred, row.subject) == (fact.pred, fact.subject):
                return row.ok
        thing = self._world.thing(fact.subject)
        return not thing.held and (thing.on, thing.inside) == self.first_places[fact.subject]
