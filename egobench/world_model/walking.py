"""Walking through a room, and image-goal navigation."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from egobench.rng import Rng
from egobench.world_model.actions import FORWARD, STRIDE_M, TURN_DEGREES, TURNS
from egobench.world_model.environment import Environment
from egobench.world_model.images import Pixels
from egobench.world_model.rooms import Room
from egobench.world_model.tasks import Task
from egoworld.floor import Floor
from egoworld.geometry import Point, ahead, heading
from egoworld.motion.pose import Pose
from egoworld.navigation import FloorMap
from taskpacks import InputError

SUCCESS_RADIUS_M = 0.5
LAYOUTS = 50
"""The rooms that are tried for one task. Nearly always the first will do."""
_TRIES = 400


class Place(NamedTuple):
    x: float
    y: float
    degrees: float

    @property
    def point(self) -> Point:
        return (self.x, self.y)

    @property
    def yaw(self) -> float:
        return math.radians(self.degrees)

    @classmethod
    def at(cls, point: Point, degrees: float) -> "Place":
        """Rounded, so that two ways to one place give equal states."""
        return cls(round(point[0], 6), round(point[1], 6), round(degrees % 360, 1))


class Walk(Environment[Place]):
    """A step into furniture or a wall goes nowhere."""

    fov_degrees, pitch_degrees = 90, -15

    def __init__(self, room: Room) -> None:
        super().__init__()
        self.room = room
        self.floor = FloorMap(room.world.scene.bounds, Floor(room.at_rest).solids)

    def after(self, state: Place, action: int) -> Place:
        if action != FORWARD:
            return Place.at(state.point, state.degrees + TURNS[action] * TURN_DEGREES)
        onward = ahead(state.point, state.yaw, STRIDE_M)
        return (
            Place.at(onward, state.degrees) if self.floor.is_clear(state.point, onward) else state
        )

    def effort(self, before: Place, after: Place) -> float:
        return math.dist(before.point, after.point)

    def draw(self, state: Place) -> Pixels:
        return self.room.draw(self.pose(state))

    def pose(self, place: Place) -> Pose:
        pitch, fov = math.radians(self.pitch_degrees), math.radians(self.fov_degrees)
        return Pose(*place.point, place.yaw, pitch, eye=1.5, fov=fov)

    def free_points(self, rng: Rng) -> Iterator[Point]:
        width, depth, _ = self.room.world.scene.bounds.size
        points = ((rng.uniform(0, width), rng.uniform(0, depth)) for _ in range(_TRIES))
        return filter(self.floor.is_free, points)

    def distance(self, start: Point, end: Point) -> float:
        route = self.floor.route(start, end)
        return sum(math.dist(*leg) for leg in pairwise(route)) if route else math.inf


class Navigation(Walk):
    """Get to where the goal image was taken. The heading doesn't matter."""

    goal: Place

    def is_solved(self, state: Place) -> bool:
        return math.dist(state.point, self.goal.point) <= SUCCESS_RADIUS_M


def navigation(task: Task, side: int) -> Navigation:
    """With each level the goal is farther, and the walker starts turned farther from it."""
    rng, metres = Rng(task.seed, "layout"), 1.2 + 0.2 * task.level
    for attempt in range(LAYOUTS):
        walk = Navigation(Room(task, side, {}, attempt))
        inner = walk.room.world.scene.bounds.grown(-0.3)
        for start in walk.free_points(rng):
            yaw = rng.uniform(0, math.tau)
            goal = ahead(start, yaw, metres)
            # From close to a wall, the goal image would show nothing else.
            if walk.floor.is_clear(start, goal) and inner.covers(*ahead(goal, yaw, 1.0)):
                facing = math.degrees(heading(start, goal))
                away = rng.pick((-1, 1)) * (task.level + rng.uniform(0, 2)) * TURN_DEGREES
                walk.start = Place.at(start, facing + away)
                walk.goal = Place.at(goal, facing + rng.uniform(-10, 10))
                walk.shortest = metres - SUCCESS_RADIUS_M
                return walk
    raise InputError(f"{task.task_id}: no room has so long a walk")
