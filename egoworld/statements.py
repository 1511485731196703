"""What a task asks for, as sentences without a full stop."""

from collections.abc import Iterable

from egoworld.words import describe, narrate
from taskpacks import (
    AllPlaced,
    AnyStatePoint,
    Capacity,
    Command,
    CommandPoint,
    CountPoint,
    DetachedThenReattached,
    HaltOnAbsent,
    Negative,
    NotInside,
    OrderedRoute,
    StatePoint,
    TaskPack,
    TraceOutcome,
    VerificationPoint,
)


def state_fact(
    pack: TaskPack | None, pred: str, subject: str, target: str | None, *, negated: bool = False
) -> str:
    """As in "The red folder is not inside the black locker"."""
    text = f"The {describe(pack, subject)} is {'not ' * negated}{pred}"
    if not target or target == subject:
        return text
    return f"{text}{' to' * (pred == 'attached')} the {describe(pack, target)}"


def state_goals(pack: TaskPack) -> list[str]:
    """One for each row of the world's score, in its order."""
    goal = pack.goal
    return [
        *(state_fact(pack, fact.pred, fact.subject, fact.target) for fact in goal.goals),
        *(_state_negative(pack, negative) for negative in goal.negatives),
        *(
            _state_count(pack, it.count, "inside", it.target, it.candidates)
            for it in goal.aggregate_goals
        ),
        *(_state_trace(pack, outcome) for outcome in goal.trace_outcomes),
    ]


def state_required(pack: TaskPack, *commands: Command) -> str:
    """As in "Must open the fridge, then pick up the milk"."""
    return "Must " + ", then ".join(_action(pack, command) for command in commands)


def state_forbidden(pack: TaskPack, command: Command, until: Command | None = None) -> str:
    if until:
        return f"Must {_action(pack, until)} first, and only then may {_action(pack, command)}"
    return f"Must not {_action(pack, command)}"


def state_point(pack: TaskPack, point: VerificationPoint) -> str:
    """In its author's words, if it has any."""
    return point.description or state_check(pack, point)


def state_check(pack: TaskPack, point: VerificationPoint) -> str:
    """What a verification point really checks, whatever its description says."""
    if isinstance(point, StatePoint):
        negated = point.kind == "world_state_not"
        return state_fact(pack, point.pred, point.subject, point.target, negated=negated)
    if isinstance(point, AnyStatePoint):
        facts = (state_fact(pack, it.pred, it.subject, it.target) for it in point.alternatives)
        return ", or ".join(facts).replace(", or The ", ", or the ")
    if isinstance(point, CountPoint):
        return _state_count(pack, point.count, point.pred, point.target, point.candidates)
    if isinstance(point, CommandPoint):
        return narrate(pack, point.command)
    windows = [window.id for window in pack.interaction.watch_interventions]
    is_one_of_several = len(windows) > 1 and point.intervention_id in windows
    which = (
        f"Mistake {windows.index(point.intervention_id) + 1}"
        if is_one_of_several
        else "The mistake"
    )
    return f"{which} was corrected in time"


def _state_negative(pack: TaskPack, rule: Negative) -> str:
    if isinstance(rule, NotInside):
        return f"Kept out of {_listed(pack, rule.containers)}: {_listed(pack, rule.objs)}"
    if isinstance(rule, AllPlaced):
        return f"Put away inside something: {_listed(pack, rule.objs)}"
    if isinstance(rule, Capacity):
        caps = (f"{most} inside the {describe(pack, key)}" for key, most in rule.cap.items())
        return f"At most {', '.join(caps)}"
    pairs = "; ".join(f"{one} and {other}" for one, other in rule.incompatible)
    return f"Kept in separate containers: {pairs}".replace("_", " ")


def _state_count(pack: TaskPack, count: int, pred: str, target: str, keys: Iterable[str]) -> str:
    return f"Exactly {count} of these {pred} the {describe(pack, target)}: {_listed(pack, keys)}"


def _state_trace(pack: TaskPack, outcome: TraceOutcome) -> str:
    if isinstance(outcome, OrderedRoute):
        return f"Visited in this order: {_listed(pack, outcome.ordered_waypoints)}"
    if isinstance(outcome, HaltOnAbsent):
        return "Stopped on finding that something is missing"
    if isinstance(outcome, DetachedThenReattached):
        part, whole = describe(pack, outcome.subject), describe(pack, outcome.target)
        return f"The {part} was taken off the {whole} and put back"
    first, second = describe(pack, outcome.before.child), describe(pack, outcome.after.child)
    return f"The {first} was attached before the {second}"


def _listed(pack: TaskPack, keys: Iterable[str]) -> str:
    return ", ".join(f"the {describe(pack, key)}" for key in keys)


def _action(pack: TaskPack, command: Command) -> str:
    sentence = narrate(pack, command)
    return sentence[0].lower() + sentence[1:]
