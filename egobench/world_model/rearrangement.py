"""Rearranging the things on a table to match a goal image."""

import math
from dataclasses import replace

from egobench.rng import Rng
from egobench.world_model.actions import SPOTS, SWAPS
from egobench.world_model.environment import Environment
from egobench.world_model.images import Pixels
from egobench.world_model.rooms import TABLE, Room
from egobench.world_model.tasks import Task
from egoworld.motion.pose import Pose

Layout = tuple[str | None, ...]
"""The thing at each spot."""

SHAPES = ("teapot", "pitcher", "vase", "ball", "canister", "bowl", "electric_kettle", "radio")
COLOURS = ("red", "yellow", "green", "blue", "purple", "white", "black")
_THINGS_AND_SWAPS = {1: (2, 1), 2: (2, 2), 3: (3, 2), 4: (3, 3), 5: (4, 3)}
_SPOT_POSITIONS = [(x, y) for y in (0.17, -0.17) for x in (-0.29, 0.0, 0.29)]


class Rearrangement(Environment[Layout]):
    def __init__(self, task: Task, side: int) -> None:
        super().__init__()
        rng, (count, swaps) = Rng(task.seed, "layout"), _THINGS_AND_SWAPS[task.level]
        looks = zip(rng.sample(SHAPES, count), rng.sample(COLOURS, count), strict=True)
        things = {shape: {"cat": shape, "tint": colour} for shape, colour in looks}
        self.room = Room(task, side, things)
        table = self.room.at_rest.frame(self.room.entity(TABLE))
        x, y, _ = table.apply((0.0, -0.62, 0.0)).tolist()
        self._pose = Pose(x, y, table.yaw, math.radians(-54), eye=1.66, fov=math.radians(54))
        self.start = tuple(rng.shuffled([*things, *[None] * (len(SPOTS) - count)]))
        self.goal, self.shortest = rng.pick(self._layouts_at(swaps)), swaps

    def after(self, state: Layout, action: int) -> Layout:
        first, second = SWAPS[action]
        layout = list(state)
        layout[first], layout[second] = state[second], state[first]
        return tuple(layout)

    def effort(self, before: Layout, after: Layout) -> float:
        return float(before != after)

    def draw(self, state: Layout) -> Pixels:
        moved = {}
        for thing, (x, y) in zip(state, _SPOT_POSITIONS, strict=True):
            if thing:
                was = self.room.world.state.placements[key := self.room.entity(thing)]
                moved[key] = replace(was, position=(x, y, was.position[2]), yaw=0.0)
        return self.room.draw(self._pose, moved)

    def _layouts_at(self, swaps: int) -> list[Layout]:
        """Those that take just this many swaps to reach."""
        seen, layer = {self.start}, [self.start]
        for _ in range(swaps):
            reached = dict.fromkeys(self.after(layout, swap) for layout in layer for swap in SWAPS)
            layer = [layout for layout in reached if layout not in seen]
            seen.update(layer)
        return layer
