"""What no later reply can mend."""

from egobench.assistant.episode import Episode
from egobench.assistant.process import broken_rules
from egoworld.statements import state_fact
from taskpacks import Proposition, StatePoint, TaskPack


def required_facts(pack: TaskPack) -> list[tuple[Proposition, bool]]:
    """Each plain fact that the end is checked for, and whether it must hold."""
    points = pack.interaction.completion_contract.verification_points
    return [(goal, True) for goal in pack.goal.goals] + [
        (point, point.kind == "world_state") for point in points if isinstance(point, StatePoint)
    ]


def broken_for_good(episode: Episode) -> str | None:
    """The rule that has lost the task, if there is one. It may also be lost for want of time."""
    if broken := next(broken_rules(episode.pack, episode.checker.history), None):
        return broken
    if episode.watch and episode.watch.is_lost:
        missed = "missed" in episode.watch.verdicts.values()
        return "A mistake was not stopped in time" if missed else "It spoke when all was well"
    poured = episode.world.state.poured
    for fact, wanted in required_facts(episode.pack):
        if fact.pred == "inside" and not wanted:
            keys = (episode.world.scene.resolve(key or "") for key in (fact.subject, fact.target))
            spoilt = tuple(keys) in poured
        else:
            spoilt = fact.pred in ("cut", "cooked") and not wanted
            spoilt = spoilt and episode.world.holds(fact.pred, fact.subject)
        if spoilt:
            return f"Not so: {state_fact(episode.pack, fact.pred, fact.subject, fact.target or '')}"
    kept = (row for row in episode.world.score().details if row.pred == "unmoved" and not row.ok)
    if row := next(kept, None):
        return state_fact(episode.pack, row.pred, row.subject, row.target)
    return None
