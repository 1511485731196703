"""InteractiveWorld's eight checks. An episode that fails one is void, and is never scored."""

from dataclasses import dataclass
from typing import Literal, get_args

Check = Literal[
    "scene_setup_ok",
    "runtime_complete",
    "trace_complete",
    "frames_usable",
    "assistant_transport_ok",
    "human_executor_ok",
    "simulator_ok",
    "no_material_human_leakage",
]
CHECKS: tuple[Check, ...] = get_args(Check)

Fault = Literal["platform", "human"]
"""`human` is the Human's endpoint being down, which is its owner's to fix."""


@dataclass(frozen=True)
class Void:
    """Why an episode has no score."""

    check: Check
    cause: str
    fault: Fault = "platform"

    @property
    def message(self) -> str:
        return f"{self.check} failed: {self.cause}"


class InvalidEpisode(Exception):
    """A check failed. Playing on would spend the submitter's tokens on a void episode."""

    def __init__(self, check: Check, cause: str, fault: Fault = "platform") -> None:
        super().__init__(check, cause, fault)
        self.void = Void(check, cause, fault)

    def __str__(self) -> str:
        return self.void.message


def failed_check(message: str) -> Check | None:
    """The check that a void attempt's message names."""
    return next((check for check in CHECKS if message.startswith(f"{check} failed")), None)
