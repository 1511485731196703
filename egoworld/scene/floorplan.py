"""Rooms in one or two rows, the doorways between them and the walls around them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Literal

from egoworld.catalogue import RoomType
from egoworld.geometry import Box

CEILING = 2.7
WALL = 0.12
DOOR_WIDTH = 0.96
DOOR_HEIGHT = 2.08
_ARCH_WIDTH = 1.3
_CORNER = 0.75
"""Wall left beside a doorway, so that furniture fits in the corner."""

Side = Literal["north", "east", "south", "west"]
SIDES: tuple[Side, ...] = ("north", "east", "south", "west")


@dataclass(frozen=True)
class Room:
    key: str
    type: RoomType
    box: Box


@dataclass(frozen=True)
class Doorway:
    rooms: tuple[str, str]
    box: Box
    """The hole in the wall."""
    has_door: bool

    @property
    def runs_east_west(self) -> bool:
        return self.box.size[0] > self.box.size[1]


@dataclass(frozen=True)
class Floorplan:
    rooms: dict[str, Room]
    doorways: tuple[Doorway, ...]
    walls: tuple[Box, ...]

    def room_at(self, x: float, y: float) -> str:
        here = Box(x, y, 0, x, y, 0)
        return min(self.rooms.values(), key=lambda room: room.box.gap(here)).key

    def is_outside_wall(self, room: Room, side: Side) -> bool:
        beyond = wall_behind(room.box, side, 3 * WALL)
        return not any(other.box.shares_floor(beyond) for other in self.rooms.values())


def wall_behind(room: Box, side: Side, thickness: float = WALL) -> Box:
    return {
        "north": room._replace(y0=room.y1, y1=room.y1 + thickness),
        "east": room._replace(x0=room.x1, x1=room.x1 + thickness),
        "south": room._replace(y1=room.y0, y0=room.y0 - thickness),
        "west": room._replace(x1=room.x0, x0=room.x0 - thickness),
    }[side]


def plan_floor(
    types: Mapping[str, RoomType], sizes: Mapping[str, tuple[float, float]], rng: Random
) -> Floorplan:
    # Nobody walks through a bathroom to get somewhere, so rooms with doors go to the far ends.
    keys = sorted(types, key=lambda key: (not types[key].open_plan, types[key].key == "bathroom"))
    rows = [keys] if len(keys) < 3 else [keys[0::2], keys[1::2]]
    rooms: dict[str, Room] = {}
    y = 0.0
    for row in rows:
        depth = max(sizes[key][1] for key in row)
        x = 0.0
        for key in row:
            width = max(3.0, sizes[key][0] * (sizes[key][1] / depth) ** 0.5)
            rooms[key] = Room(key, types[key], Box(x, y, 0.0, x + width, y + depth, CEILING))
            x += width + WALL
        y += depth + WALL
    pairs = [pair for row in rows for pair in pairwise(row)]
    pairs += [(rows[0][0], rows[1][0])] if len(rows) == 2 else []
    doorways = tuple(_doorway(rooms[first], rooms[second], rng) for first, second in pairs)
    return Floorplan(rooms, doorways, _walls(list(rooms.values()), doorways))


def _doorway(first: Room, second: Room, rng: Random) -> Doorway:
    has_door = not (first.type.open_plan and second.type.open_plan)
    width = DOOR_WIDTH if has_door else _ARCH_WIDTH
    a, b = first.box, second.box
    side_by_side = a.y0 == b.y0
    low, high = (a.y0, a.y1) if side_by_side else (a.x0, min(a.x1, b.x1))
    start = rng.choice([low + _CORNER, high - _CORNER - width])
    if side_by_side:
        box = Box(a.x1, start, 0.0, b.x0, start + width, DOOR_HEIGHT)
    else:
        box = Box(start, a.y1, 0.0, start + width, b.y0, DOOR_HEIGHT)
    return Doorway((first.key, second.key), box, has_door)


def _walls(rooms: Sequence[Room], doorways: Sequence[Doorway]) -> tuple[Box, ...]:
    walls = [wall_behind(room.box, side) for room in rooms for side in SIDES]
    for doorway in doorways:
        walls = [piece for wall in walls for piece in pierced(wall, doorway)]
    return tuple(dict.fromkeys(walls))


def pierced(wall: Box, doorway: Doorway) -> list[Box]:
    """What is left of a wall beside and above a doorway."""
    hole = doorway.box
    if not wall.overlaps(hole):
        return [wall]
    if doorway.runs_east_west:
        above = wall._replace(x0=hole.x0, x1=hole.x1, z0=hole.z1)
        return [wall._replace(x1=hole.x0), wall._replace(x0=hole.x1), above]
    above = wall._replace(y0=hole.y0, y1=hole.y1, z0=hole.z1)
    return [wall._replace(y1=hole.y0), wall._replace(y0=hole.y1), above]
