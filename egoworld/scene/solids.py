"""The part of a thing that hides what is behind it."""

from egoworld.geometry import Box, Vec
from egoworld.scene.fittings import opening

# The width and the height of each shape's solid part, as shares of its own.
_SOLID = {
    **dict.fromkeys(("box", "parcel", "crate", "case", "block", "book", "radio"), (1.0, 1.0)),
    **dict.fromkeys(("toaster", "printer", "backpack", "basket"), (0.88, 0.94)),
    **dict.fromkeys(("can", "tub", "roll", "pill_bottle", "mug", "pot"), (0.9, 1.0)),
    **dict.fromkeys(("jar", "shaker", "aerosol", "tumbler", "bucket"), (0.85, 0.96)),
    **dict.fromkeys(("carton", "bag", "open_bag", "gift"), (0.95, 0.84)),
    **dict.fromkeys(("bottle", "wine_bottle", "pump_bottle", "squeeze_bottle"), (0.9, 0.66)),
    **dict.fromkeys(("jug", "knife_block", "coffee_maker"), (0.95, 0.7)),
    **dict.fromkeys(("kettle", "vase", "spray_bottle", "leafy", "melon", "loaf"), (0.65, 0.7)),
}
_ANY_OTHER = (0.5, 0.5)


def can_hide(shape: str) -> bool:
    return shape in _SOLID


def solid_part(shape: str, size: Vec) -> Box:
    wide, tall = _SOLID.get(shape, _ANY_OTHER)
    body = opening(shape, size)
    width, depth, height = body.size
    return Box.standing((width * wide, depth * wide, height * tall), x=body.centre[0])
