"""A pack's world after any list of commands. Each state is simulated once."""

import copy
import hashlib
from collections import deque
from dataclasses import dataclass

from egobench.assistant.body import Body
from egobench.assistant.humans.base import ActionResult, Observation
from egoworld import World
from egoworld.arrangement import Arrangement
from taskpacks import Command, TaskPack

History = tuple[Command, ...]
LANDMARKS = ("window", "door", "mirror")


@dataclass(frozen=True)
class Moment:
    observation: Observation
    deed: ActionResult | None
    """The last command, and how it went."""


class Stage:
    """`moments` may be kept from an earlier run: the world is built only if one is missing."""

    def __init__(self, pack: TaskPack, moments: dict[History, Moment] | None = None) -> None:
        self.pack = pack
        self.moments = {} if moments is None else moments
        self._bodies: dict[History, Body] = {}

    def after(self, history: History) -> Moment:
        if history not in self.moments:
            self._body(history)
        return self.moments[history]

    def arrangement(self, history: History) -> Arrangement:
        world = self._body(history).world
        return Arrangement.at_rest(world.scene, world.state)

    def layout(self) -> str:
        """Changes if the pack's things, or the landmarks around them, start somewhere else."""
        now = self.arrangement(())
        named = set(now.scene.names.values())
        places = sorted(
            (key, *(round(axis * 5) for axis in now.box(key).centre[:2]))
            for key, entity in now.scene.entities.items()
            if key in named or entity.category.furniture or entity.shape in LANDMARKS
        )
        return hashlib.sha256(repr(places).encode()).hexdigest()[:8]

    def _body(self, history: History) -> Body:
        if history not in self._bodies:
            deed = None
            if history:
                body = _fork(self._body(history[:-1]))
                body.world = _fork(body.world)
                step = body.do(history[-1])
                deed = ActionResult(step.command, step.ok, str(step.reason))
            else:
                body = Body(self.pack, World(self.pack, render=False))
            self._bodies[history] = body
            self.moments[history] = Moment(body.observation(), deed)
        return self._bodies[history]


def _fork(original):
    """Scenes and states never change, so a copy needs only its own lists."""
    twin = copy.copy(original)
    for name, value in vars(original).items():
        if isinstance(value, list | deque | set | dict):
            setattr(twin, name, copy.copy(value))
    return twin
