"""Types of room, and the scenes that open without a task."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

_DATA = tomllib.loads(files(__package__).joinpath("rooms.toml").read_text(encoding="utf-8"))
_IN_A_RESTAURANT = {"kitchen": "commercial_kitchen", "dining_room": "restaurant"}


@dataclass(frozen=True)
class RoomType:
    key: str
    size: tuple[float, float]
    floors: tuple[str, ...]
    furniture: tuple[str, ...]
    decor: tuple[str, ...]
    clutter: tuple[str, ...]
    open_plan: bool
    """Two such rooms are joined by an opening with no door."""
    rug: bool
    splashback: bool
    tiled_walls: bool
    outdoors: bool


ROOM_TYPES: dict[str, RoomType] = {
    key: RoomType(
        key=key,
        size=tuple(row["size"]),
        floors=tuple(row["floors"]),
        furniture=tuple(row["furniture"].split()),
        decor=tuple(row["decor"].split()),
        clutter=tuple(row["clutter"].split()),
        open_plan=row.get("open_plan", False),
        rug=row.get("rug", False),
        splashback=row.get("splashback", False),
        tiled_walls=row.get("tiled_walls", False),
        outdoors=row.get("outdoors", False),
    )
    for key, row in _DATA["rooms"].items()
}
_ALIASES = {
    alias: key for key, row in _DATA["rooms"].items() for alias in row.get("aliases", "").split()
}
SCENES: dict[str, tuple[str, ...]] = dict(
    sorted(
        (scene, tuple(rooms.split()))
        for rooms, scenes in _DATA["scenes"].items()
        for scene in scenes.split()
    )
)


def room_stem(room: str) -> str:
    """A room's key without its number."""
    return re.sub(r"_\d+$", "", room)


def room_type(room: str, scene: str = "") -> RoomType:
    """The type of a room such as "kitchen_0"; one that is unknown gets a plain furnished room."""
    stem = room_stem(room)
    if "restaurant" in scene.lower():
        stem = _IN_A_RESTAURANT.get(stem, stem)
    return ROOM_TYPES.get(_ALIASES.get(stem, stem), ROOM_TYPES["room"])
