"""Goals about the order of what was done, read from the successful commands."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from egoworld.arrangement import Arrangement
from egoworld.predicates import holds
from taskpacks import (
    AttachmentPrecedence,
    Command,
    HaltOnAbsent,
    OrderedRoute,
    TaskPack,
    TraceOutcome,
)

# The effects that InteractiveWorld's stories record for each family.
_EFFECTS = {
    "navigate_to": {"at"},
    "pick": {"held", "not_inside"},
    "place": {"released", "not_held"},
    "place_inside": {"released", "not_held", "inside"},
    "place_on_floor": {"released", "not_held"},
    "release": {"released", "not_held"},
    "attach": {"attached", "released", "not_held"},
    "detach": {"not_attached", "held"},
}


def trace_holds(
    outcome: TraceOutcome, pack: TaskPack, now: Arrangement, trace: Sequence[Command]
) -> bool:
    if isinstance(outcome, HaltOnAbsent):
        return _halted(outcome, pack, trace)
    if isinstance(outcome, OrderedRoute):
        return _followed(outcome.ordered_waypoints, trace) and holds(
            now, "at", "wearer", outcome.ordered_waypoints[-1]
        )
    if isinstance(outcome, AttachmentPrecedence):
        first = _times(trace, "attach", outcome.before.child, outcome.before.parent)
        second = _times(trace, "attach", outcome.after.child, outcome.after.parent)
        return bool(first and second) and first[0] < second[0]
    parted = _times(trace, "detach", outcome.subject, outcome.target)
    joined = _times(trace, "attach", outcome.subject, outcome.target)
    return bool(parted and joined) and parted[0] < joined[-1]


def _times(trace: Sequence[Command], family: str, *keys: str) -> list[int]:
    return [index for index, c in enumerate(trace) if c.family == family and c.keys == keys]


def _followed(waypoints: tuple[str, ...], trace: Sequence[Command]) -> bool:
    """Each waypoint was walked to in turn, and none before its turn."""
    remaining = list(waypoints)
    for place in (command.args[0] for command in trace if command.family == "navigate_to"):
        if remaining[:1] == [place]:
            del remaining[0]
        elif place in remaining:
            return False
    return bool(waypoints) and not remaining


def _halted(outcome: HaltOnAbsent, pack: TaskPack, trace: Sequence[Command]) -> bool:
    """InteractiveWorld's rule: by the first Confirm, all facts seen and nothing forbidden done."""
    halts = [index for index, command in enumerate(trace) if command.family == "confirm"]
    if not halts:
        return False
    done = trace[: halts[0]]
    if any(
        _EFFECTS.get(command.family, set()) & set(outcome.forbidden_effect_ops) for command in done
    ):
        return False
    performed = {(command.family, command.keys) for command in (*pack.interaction.actions, *done)}
    known = (fact for beat in pack.story.beats for fact in _established(beat, performed))
    return set(known) >= set(outcome.required_fact_ids)


class _Fact(BaseModel):
    id: str


class _Beat(BaseModel):
    action: Command | None = None
    establishes: tuple[_Fact | str, ...] = ()


def _established(written: object, performed: set[tuple[str, tuple[str, ...]]]) -> list[str]:
    """Beats are not checked on loading. One that cannot be read never happened."""
    try:
        beat = _Beat.model_validate(written)
    except ValidationError:
        return []
    if beat.action and (beat.action.family, beat.action.keys) not in performed:
        return []
    return [fact if isinstance(fact, str) else fact.id for fact in beat.establishes]
