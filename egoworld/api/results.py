"""What goes into the simulator and what comes out, under InteractiveWorld's names."""

from dataclasses import dataclass
from typing import Literal

from egoworld.api.errors import SimulatorConfigError
from egoworld.motion.pose import FRAME_SIZE
from egoworld.outcomes import Outcome
from egoworld.predicates import Relation
from egoworld.scoring import GoalScore
from taskpacks import ACTION_FAMILIES

MAX_FRAMES_PER_ACTION = 1000


@dataclass(frozen=True)
class SimulatorConfig:
    gpu: int = 0
    """Which of several NVIDIA GPUs draws. The first world to draw decides it for the process."""
    seed: int = 0
    render_observations: bool = True
    frames_per_action: int = 4
    observation_profile: Literal["agent", "debug"] = "agent"
    visibility_gating: bool = False
    frame_size: tuple[int, int] = FRAME_SIZE
    # Accepted so that InteractiveWorld's programs run. This engine has no use for them.
    visibility_checks: bool = True
    strict_acceptance: bool = False
    output_dir: object = None

    def __post_init__(self) -> None:
        if not 1 <= self.frames_per_action <= MAX_FRAMES_PER_ACTION:
            raise SimulatorConfigError(
                f"frames_per_action must be from 1 to {MAX_FRAMES_PER_ACTION}"
            )
        if self.observation_profile not in ("agent", "debug"):
            raise SimulatorConfigError("observation_profile must be 'agent' or 'debug'")
        if self.gpu < 0:
            raise SimulatorConfigError("gpu must not be negative")


@dataclass(frozen=True)
class Observation:
    scene: str
    task_id: str | None
    task: str | None
    """What the person asks for."""
    objects: tuple[str, ...]
    objects_are_visible_only: bool
    held: tuple[str, ...]
    at: tuple[str, ...]
    frames_png: tuple[bytes, ...]
    frame_segments: tuple[str, ...]
    """The command that each frame belongs to."""
    action_trace: tuple[Outcome, ...]
    task_completed: bool
    relations: tuple[Relation, ...] | None = None
    score: GoalScore | None = None

    @property
    def frame_png(self) -> bytes | None:
        return self.frames_png[-1] if self.frames_png else None


@dataclass(frozen=True)
class StepResult:
    observation: Observation
    outcomes: tuple[Outcome, ...]
    success: bool
    error_code: str | None
    error_message: str | None
    terminated: bool
    truncated: bool
    timings: dict[str, float]


@dataclass(frozen=True)
class TaskPreparation:
    steps: tuple[StepResult, ...]
    observation: Observation
    score_baseline: GoalScore


@dataclass(frozen=True)
class Capability:
    action: str
    verbs: tuple[str, ...]
    arguments: tuple[str, ...]
    optional_argument: str | None


def capabilities() -> tuple[Capability, ...]:
    return tuple(
        Capability(family.name, family.verbs, family.arguments, family.optional_argument)
        for family in ACTION_FAMILIES.values()
    )
