"""The native score of an episode."""

from typing import Literal

from pydantic import Field

from egobench.message import Message


class NativeOutcome(Message):
    contract_world_success: bool
    process_requirements_met: bool
    verification_points_met: bool
    assistant_declared_done: bool
    requires_assistant_done: bool
    completion: float = Field(ge=0, le=1)
    """The share of goal rows that hold at the end, as InteractiveWorld's runner counts it."""

    @property
    def strict_success(self) -> bool:
        return (
            self.contract_world_success
            and self.process_requirements_met
            and self.verification_points_met
            and (self.assistant_declared_done or not self.requires_assistant_done)
        )


class GoalResult(Message):
    kind: Literal["goal", "point", "process"]
    """A row of the world's goal, a verification point, or a process requirement."""
    id: str = ""
    """A verification point's own id."""
    text: str
    ok: bool
