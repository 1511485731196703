"""The things that the simulator knows: their shapes, sizes, affordances and everyday names."""

from egoworld.catalogue.categories import Category, categories, lookup
from egoworld.catalogue.colours import COLOURS, RGB, colour_word, tint_colour
from egoworld.catalogue.rooms import ROOM_TYPES, SCENES, RoomType, room_type

__all__ = [
    "COLOURS",
    "RGB",
    "ROOM_TYPES",
    "SCENES",
    "Category",
    "RoomType",
    "categories",
    "colour_word",
    "lookup",
    "room_type",
    "tint_colour",
]
