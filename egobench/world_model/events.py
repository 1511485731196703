"""What a watcher is told of an episode, and how it ends."""

from typing import Literal

from egobench.message import ArtifactName, Message
from taskpacks.immutable import Immutable


class Decision(Immutable, Message):
    kind: Literal["decision"] = "decision"
    step: int
    tick: int
    text: str
    """What was decided, in words."""
    plans: tuple[str, ...] = ()
    chosen: int | None = None
    """Which of the plans was begun."""
    costs: tuple[float, ...] = ()
    """How unlike the goal image each plan's imagined frames were."""
    controllability: float | None = None
    """How like the true frames the chosen plan's imagined ones were."""
    frames: tuple[ArtifactName, ...] = ()
    """Its storyboard."""


class Ending(Immutable, Message):
    success: bool
    spl: float
    unaided_success: bool
    """Of the same planner on the same task with the same proposals, but no world model."""
    controllability: float | None
    """None if nothing was imagined."""
    rollouts: int
    decisions: int
    stop_reason: Literal["reached", "answered", "out_of_decisions", "bad_reply"]

    @property
    def scores(self) -> dict[str, float]:
        """By the names of the track's metrics."""
        scores = {
            "gain": self.success - self.unaided_success,
            "success": self.success,
            "spl": self.spl,
            "controllability": self.controllability,
            "rollouts": self.rollouts,
        }
        return {name: float(value) for name, value in scores.items() if value is not None}
