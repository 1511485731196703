"""The four kinds of task, and the suites of them. A task is only a seed until it is played."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from egobench.message import Message
from taskpacks import digest_of

Kind = Literal["navigation", "rearrangement", "recognition", "question"]
PUBLIC_SEED = 0
ROLLOUTS = 4
"""The plans imagined for each decision. Another number makes a trial."""
MOST_ROLLOUTS = 12
LEVELS = (1, 2, 3, 4, 5)
ROOMS = (
    *("kitchen", "living_room", "dining_room", "bedroom", "childs_room", "garage"),
    *("private_office", "shared_office", "break_room", "restaurant", "classroom", "laboratory"),
)


@dataclass(frozen=True)
class Rules:
    title: str
    horizon: int
    """The actions in a plan."""
    executes: int
    """How many of the chosen plan's are carried out."""
    decisions: int
    needs_vision_model: bool = False


RULES: dict[Kind, Rules] = {
    "navigation": Rules("Image-goal navigation", horizon=5, executes=3, decisions=12),
    "rearrangement": Rules("Rearrangement", horizon=2, executes=1, decisions=8),
    "recognition": Rules("Active recognition", 5, 3, 4, needs_vision_model=True),
    "question": Rules("Question answering", 5, 5, 6, needs_vision_model=True),
}


class Task(Message):
    kind: Kind
    room: str = Field(pattern=r"^[a-z_]{1,40}$")
    level: int = Field(ge=LEVELS[0], le=LEVELS[-1])
    seed: int = Field(ge=0)

    @property
    def task_id(self) -> str:
        """Its slot, which is the same in every draw."""
        return f"{self.scenario}-{self.level}"

    @property
    def scenario(self) -> str:
        return f"{self.kind}-{self.room.replace('_', '-')}"

    @property
    def rules(self) -> Rules:
        return RULES[self.kind]

    @property
    def summary(self) -> str:
        return f"{self.rules.title}: {self.room.replace('_', ' ')}, level {self.level}"

    def drawn(self, seed: int | str) -> "Task":
        """The task that a draw has in this slot. Its seed tells nothing of the draw's."""
        digest = digest_of([str(seed), self.task_id]).removeprefix("sha256:")
        return self.model_copy(update={"seed": int(digest[:13], 16)})


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    kinds: tuple[Kind, ...]
    frame_side: int
    description: str = (
        "Ranked by how much a world model's imagined frames help a fixed planner. This is our "
        "adaptation of World-in-World, and its scores don't compare with that paper's."
    )

    @property
    def needs_vision_model(self) -> bool:
        return any(RULES[kind].needs_vision_model for kind in self.kinds)

    def draw(self, seed: int | str = PUBLIC_SEED) -> list[Task]:
        return [
            Task(kind=kind, room=room, level=level, seed=0).drawn(seed)
            for kind in self.kinds
            for room in ROOMS
            for level in LEVELS
        ]


SUITES = {
    suite.name: suite
    for suite in (
        Suite("world-model", "World models", ("navigation", "rearrangement"), 128),
        Suite(
            "world-model-vision", "World models, vision planner", ("recognition", "question"), 256
        ),
    )
}
