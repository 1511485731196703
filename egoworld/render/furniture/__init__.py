"""Furniture that is built around its fittings, and so cannot be a fixed list of parts."""

from collections.abc import Callable

from egoworld.catalogue import RGB
from egoworld.render.furniture.appliances import appliance
from egoworld.render.furniture.cabinets import counter, cupboard, drawers, shelves, table
from egoworld.render.furniture.openings import door, picture, window
from egoworld.render.mesh import Model
from egoworld.scene.entity import Entity

FURNITURE: dict[str, Callable[[Model, Entity, RGB], None]] = {
    **dict.fromkeys(("table", "desk"), table),
    **dict.fromkeys(("cabinet", "wall_cabinet", "tall_cabinet", "glass_cabinet"), cupboard),
    **dict.fromkeys(("fridge", "oven", "stove", "dishwasher", "washer", "microwave"), appliance),
    **dict.fromkeys(("counter", "sink"), counter),
    **dict.fromkeys(("shelving", "bookcase", "store_shelf"), shelves),
    "drawers": drawers,
    "door": door,
    "window": window,
    "picture": picture,
}
