"""What every task offers an episode: states that never change, and the frame of each."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from egobench.world_model.actions import Plan
from egobench.world_model.images import Pixels
from taskpacks.immutable import Immutable

if TYPE_CHECKING:
    from egobench.world_model.rooms import Room

State = TypeVar("State", bound=Hashable)
_CACHED_FRAMES = 24


@dataclass(frozen=True)
class Question:
    text: str
    options: tuple[str, ...]
    answer: str


class Environment(Immutable, ABC, Generic[State]):
    """A task has either a `goal` to reach or a `question` to answer."""

    room: "Room"
    start: State
    shortest: float
    """The least effort that succeeds, in the units of `effort`."""
    goal: State | None = None
    question: Question | None = None

    def __init__(self) -> None:
        self._frames: dict[State, Pixels] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_frames": {}}

    @abstractmethod
    def after(self, state: State, action: int) -> State: ...

    @abstractmethod
    def effort(self, before: State, after: State) -> float: ...

    @abstractmethod
    def draw(self, state: State) -> Pixels: ...

    def is_solved(self, state: State) -> bool:
        return state == self.goal

    def cue(self) -> Pixels:
        """What the planner is given beside the present view: the goal, or what is asked about."""
        return self.frame(self.start if self.goal is None else self.goal)

    def frame(self, state: State) -> Pixels:
        """Plans share their first steps, so the latest frames are kept."""
        pixels = self._frames.pop(state, None)
        self._frames[state] = pixels = self.draw(state) if pixels is None else pixels
        if len(self._frames) > _CACHED_FRAMES:
            del self._frames[next(iter(self._frames))]
        return pixels

    def rollout(self, state: State, plan: Plan) -> list[Pixels]:
        """The true frame after each action."""
        return [self.frame(state := self.after(state, action)) for action in plan]
