"""How an action ends."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    """InteractiveWorld's outcome codes. Those that only its physics can give never occur here."""

    OK = "OK"
    NO_OBJECT = "NO_OBJECT"
    MISSING_AFFORDANCE = "MISSING_AFFORDANCE"
    PRECONDITION_UNMET = "PRECONDITION_UNMET"
    PATH_BLOCKED = "PATH_BLOCKED"
    NO_COLLISION_FREE_STANCE = "NO_COLLISION_FREE_STANCE"
    TRAJECTORY_COLLISION = "TRAJECTORY_COLLISION"
    OUT_OF_REACH = "OUT_OF_REACH"
    GRASP_FAILED = "GRASP_FAILED"
    NO_FREE_PLACEMENT = "NO_FREE_PLACEMENT"
    TARGET_TOO_SMALL = "TARGET_TOO_SMALL"
    PLACE_UNSTABLE = "PLACE_UNSTABLE"
    UNSTABLE_AFTER_RELEASE = "UNSTABLE_AFTER_RELEASE"
    NOT_ARTICULATED = "NOT_ARTICULATED"
    UNREADABLE_LABEL = "UNREADABLE_LABEL"
    POSTCONDITION_FAILED = "POSTCONDITION_FAILED"


@dataclass(frozen=True)
class Outcome:
    primitive: str
    ok: bool
    reason: Reason = Reason.OK
    detail: str = ""


class Blocked(Exception):
    """An action cannot go on. It becomes a failed outcome, and never leaves the simulator."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail
