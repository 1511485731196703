"""Finding places in one room for pieces of furniture, with room to stand in front of each."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import NamedTuple

from egoworld.geometry import Box, Point
from egoworld.navigation import HEAD_ROOM, FloorMap
from egoworld.scene.entity import Entity
from egoworld.scene.floorplan import SIDES, Doorway, Floorplan, Room, Side

_YAWS: dict[Side, float] = {"north": 0, "east": -math.pi / 2, "south": math.pi, "west": math.pi / 2}
_AISLE = 0.72
_STANDING_ROOM = 0.72
_FLAT = 0.16
"""What stands out from a wall by less than this is in nobody's way."""
_STEP = 0.08


@cache
def _axis(yaw: float) -> tuple[int, int]:
    return round(math.cos(yaw)), round(math.sin(yaw))


class Site(NamedTuple):
    """A place on the floor, facing along one of the axes."""

    x: float
    y: float
    yaw: float
    z: float = 0.0
    side: Side | None = None

    def point(self, x: float, y: float) -> Point:
        cos, sin = _axis(self.yaw)
        return (self.x + x * cos - y * sin, self.y + x * sin + y * cos)

    def box(self, local: Box) -> Box:
        (ax, ay), (bx, by) = self.point(local.x0, local.y0), self.point(local.x1, local.y1)
        low, high = local.z0 + self.z, local.z1 + self.z
        return Box(min(ax, bx), min(ay, by), low, max(ax, bx), max(ay, by), high)

    def beside(self, x: float, y: float, turn: float = 0.0, z: float = 0.0) -> "Site":
        return Site(*self.point(x, y), self.yaw + turn, z, self.side)


def swing_depth(entity: Entity) -> float:
    """How far its open doors stand out in front of it."""
    fronts = [leaf.box.moved(leaf.frame(1.0)).y0 for leaf in entity.fittings.leaves]
    return max([0.0, *(-entity.size[1] / 2 - front for front in fronts)])


@dataclass(frozen=True)
class _Claim:
    """The space that a piece takes, and the space that it needs kept free, in its own frame."""

    solids: tuple[Box, ...]
    clearance: Box | None
    stance: Point | None


class RoomSiting:
    def __init__(self, plan: Floorplan, room: Room, rng: Random, *, all_in_use: bool) -> None:
        self.plan, self.room, self.rng = plan, room, rng
        self.sites: dict[str, Site] = {}
        self.entities: dict[str, Entity] = {}
        self._all_in_use = all_in_use
        self._solids: list[Box] = []
        self._obstacles: list[Box] = []
        self._clearances: list[Box] = []
        self._needed: list[Box] = []
        """The clearances that are for use, not only for looks."""
        self._stances: list[Point] = []
        self._claims: dict[str, _Claim] = {}
        for doorway in plan.doorways:
            if room.key in doorway.rooms:
                self._keep_clear(doorway)

    def _keep_clear(self, doorway: Doorway) -> None:
        hole, east_west = doorway.box, doorway.runs_east_west
        x, y, _ = hole.centre
        across, out = max(hole.size[:2]) + 0.14, 3.0
        self._clearances.append(
            Box.standing((across, out, 2) if east_west else (out, across, 2), x, y)
        )
        self._needed.append(self._clearances[-1])
        if doorway.has_door:
            # The open leaf, on whichever side it swings to.
            hinge = (hole.x0 + 0.03, y) if east_west else (x, hole.y0 + 0.03)
            leaf = (0.05, 1.82, 2) if east_west else (1.82, 0.05, 2)
            self._obstacles.append(Box.standing(leaf, *hinge))
        self._solids.append(hole.grown(0.1)._replace(z1=hole.z1 + 0.1))
        inward = math.copysign(1.22, self.room.box.centre[east_west] - hole.centre[east_west])
        self._stances.append((x, y + inward) if east_west else (x + inward, y))

    @cached_property
    def perimeter(self) -> float:
        return 2 * sum(self.room.box.size[:2])

    def wall_start(self, side: Side) -> float:
        width, depth, _ = self.room.box.size
        return sum((width, depth, width)[: SIDES.index(side)])

    @cached_property
    def _walls(self) -> list[tuple[float, Site]]:
        """How far round the room each starts, and its left corner. The last comes first."""
        x0, y0, _, x1, y1, _ = self.room.box
        corners = {"north": (x0, y1), "east": (x1, y1), "south": (x1, y0), "west": (x0, y0)}
        return [
            (self.wall_start(side), Site(*corners[side], _YAWS[side], side=side))
            for side in reversed(SIDES)
        ]

    def against_wall(self, entity: Entity, along: float) -> Site:
        """With its left end this far round the room, clockwise from the north-west corner."""
        along %= self.perimeter
        start, corner = next(wall for wall in self._walls if wall[0] <= along + 1e-9)
        middle = along - start + entity.size[0] / 2
        return corner.beside(middle, -entity.size[1] / 2 - 0.005, z=entity.category.elevation)

    def wall_sites(
        self, entity: Entity, start: float, step: float = _STEP
    ) -> Iterator[tuple[float, Site]]:
        """The free places along the walls, once round from `start`."""
        for index in range(math.ceil(self.perimeter / step)):
            site = self.against_wall(entity, start + index * step)
            window_inside = entity.shape in ("window", "door") and not (
                site.side and self.plan.is_outside_wall(self.room, site.side)
            )
            if not window_inside and self.fits(entity, site):
                yield start + index * step, site

    def island_site(self, entity: Entity, yaw: float, near: Point | None = None) -> Site | None:
        """The free place nearest the middle of the room that one can walk all round."""
        box = self.room.box
        goal = near or box.centre[:2]
        reach = range(-int(max(box.size[:2]) / 0.4), int(max(box.size[:2]) / 0.4) + 1)
        offsets = sorted(((i, j) for i in reach for j in reach), key=lambda o: math.hypot(*o))
        around = entity.box.grown(_AISLE)
        for i, j in offsets:
            site = Site(goal[0] + i * 0.2, goal[1] + j * 0.2, yaw)
            ring = site.box(around)
            if box.holds(ring) and self._is_open(ring) and self.fits(entity, site):
                return site
        return None

    def fits(self, entity: Entity, site: Site, *, tucked_under: Box | None = None) -> bool:
        claim = self._claim(entity)
        for local in claim.solids:
            box = site.box(local)
            if not self.room.box.holds(box):
                return False
            if any(
                box.overlaps(other) for other in box.meeting(self._solids) if other != tucked_under
            ):
                return False
            in_the_way = self._is_obstacle(entity, box)
            kept_free = self._needed if tucked_under else self._clearances
            if in_the_way and box.meeting(kept_free):
                return False
        if claim.clearance is None or tucked_under:
            return True
        clearance = site.box(claim.clearance)
        return self.room.box.holds(clearance) and self._is_open(clearance)

    def add(self, entity: Entity, site: Site, *, tucked: bool = False) -> None:
        claim = self._claim(entity)
        self.entities[entity.key], self.sites[entity.key] = entity, site
        boxes = [site.box(local) for local in claim.solids]
        self._solids += boxes
        self._obstacles += [box for box in boxes if self._is_obstacle(entity, box)]
        if claim.clearance and not tucked:
            self._clearances.append(site.box(claim.clearance))
            if claim.stance:
                self._needed.append(self._clearances[-1])
                self._stances.append(site.point(*claim.stance))

    def elbow_room(self, entity: Entity, site: Site) -> float:
        """The distance to the nearest other thing at its height."""
        box = site.box(entity.box)
        level = [other for other in self._solids if other.z1 > box.z0 and other.z0 < box.z1]
        return min([2.0, *(box.gap(other) for other in level)])

    def is_walkable(self) -> bool:
        """Whether every doorway and piece in use can be reached, with all their doors open."""
        floor = FloorMap(self.room.box.grown(-0.22), self._obstacles)
        return floor.connects(self._stances)

    def _is_open(self, area: Box) -> bool:
        return not area.meeting(self._obstacles)

    @staticmethod
    def _is_obstacle(entity: Entity, box: Box) -> bool:
        hung = entity.category.siting == "hung" or entity.shape == "door"
        return box.z0 < HEAD_ROOM and not (hung and min(box.size[:2]) < _FLAT)

    def _claim(self, entity: Entity) -> _Claim:
        if entity.key not in self._claims:
            self._claims[entity.key] = self._new_claim(entity)
        return self._claims[entity.key]

    def _new_claim(self, entity: Entity) -> _Claim:
        in_use = entity.kind != "scenery" or (self._all_in_use and entity.category.siting != "hung")
        solid, front = entity.box, -entity.size[1] / 2
        if signs := [mark for mark in entity.marks if mark.sign]:
            half = max(entity.size[0], *(mark.width for mark in signs)) / 2
            solid = solid._replace(x0=-half, x1=half, z1=2.6 - entity.category.elevation)
        if not in_use:
            looked_at = entity.category.siting != "hung" and entity.size[0] > 0.58
            free = solid._replace(y0=front - 0.55, y1=front) if looked_at else None
            return _Claim((solid,), free, None)
        swing = swing_depth(entity)
        solids = [solid, *([entity.box._replace(y0=front - swing, y1=front)] if swing else [])]
        half = max(entity.size[0] / 2, 0.3)
        depth = max(_STANDING_ROOM, 1.05 - swing)
        clearance = Box(-half, front - swing - depth, 0, half, front - swing, 2)
        return _Claim(tuple(solids), clearance, (0.0, front - swing - depth / 2))
