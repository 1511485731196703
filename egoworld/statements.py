"""What a task asks for, as sentences without a full stop."""

from egoworld.words import describe, narrate
from taskpacks import (
    AnyStatePoint,
    CommandPoint,
    CountPoint,
    StatePoint,
    TaskPack,
    VerificationPoint,
)


def state_fact(
    pack: TaskPack | None, pred: str, subject: str, target: str | None, *, negated: bool = False
) -> str:
    """As in "The red folder is not inside the black locker"."""
    text = f"The {describe(pack, subject)} is {'not ' * negated}{pred}"
    return f"{text} the {describe(pack, target)}" if target and target != subject else text


def state_point(pack: TaskPack, point: VerificationPoint) -> str:
    if point.description:
        return point.description
    if isinstance(point, StatePoint):
        negated = point.kind == "world_state_not"
        return state_fact(pack, point.pred, point.subject, point.target, negated=negated)
    if isinstance(point, AnyStatePoint):
        facts = (state_fact(pack, it.pred, it.subject, it.target) for it in point.alternatives)
        return ", or ".join(facts).replace(", or The ", ", or the ")
    if isinstance(point, CountPoint):
        kinds = " or ".join(sorted({describe(pack, key) for key in point.candidates}))
        return f"Exactly {point.count} {point.pred} the {describe(pack, point.target)}: {kinds}"
    if isinstance(point, CommandPoint):
        return narrate(pack, point.command)
    return "The mistake was corrected in time"
