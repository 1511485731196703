"""The surfaces, shelves, basins and doors of each shape, at any size."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from egoworld.geometry import X_AXIS, Y_AXIS, Z_AXIS, Box, Vec
from egoworld.scene.entity import Fittings, Leaf, Region

PANEL = 0.02
PLINTH = 0.09
WORKTOP = 0.035
DOOR_SWING = math.radians(96)
_OPEN_AIR = 0.9


@dataclass(frozen=True)
class Needs:
    """What a task asks of a thing's interior."""

    spaces: int = 0
    headroom: float = 0.0


def fittings_for(shape: str, size: Vec, needs: Needs) -> Fittings:
    if shape in _OPEN_TOPPED:
        return _open_topped(shape, size)
    return _BY_SHAPE.get(shape, _plain_top)(size, needs)


def has_interior(shape: str) -> bool:
    return bool(fittings_for(shape, (1.0, 0.6, 1.0), Needs()).spaces)


def has_leaves(shape: str) -> bool:
    return bool(fittings_for(shape, (1.0, 0.6, 1.0), Needs()).leaves)


def with_lid(fittings: Fittings, size: Vec) -> Fittings:
    """An open-topped thing, shut by a lid that is hinged at the back."""
    width, depth, height = size
    lid = Leaf(
        "hinge",
        (0.0, depth / 2, height),
        X_AXIS,
        -math.radians(88),
        Box.standing((width, depth, 0.012), z=height),
        (0.0, -depth / 2, height),
    )
    return replace(fittings, leaves=(lid,), rim=None)


def _top(size: Vec, margin: float = 0.04) -> Region:
    width, depth, height = size
    inset = min(margin, width / 10, depth / 10) * 2
    return Region("top", Box.standing((width - inset, depth - inset, _OPEN_AIR), z=height))


def _plain_top(size: Vec, _: Needs) -> Fittings:
    return Fittings(top=_top(size))


def _shelves(cavity: Box, rows: int, needs: Needs) -> tuple[Region, ...]:
    """Fewer shelves if tall things must fit, and side by side if more spaces are named."""
    width, _, height = cavity.size
    fitting = int(height / max(needs.headroom + PANEL, 0.16))
    rows = max(1, min(max(rows, needs.spaces), fitting))
    columns = max(1, math.ceil(needs.spaces / rows))
    return tuple(
        Region(
            "shelf",
            cavity._replace(
                x0=cavity.x0 + width * column / columns,
                x1=cavity.x0 + width * (column + 1) / columns,
                z0=cavity.z0 + height * row / rows + PANEL,
                z1=cavity.z0 + height * (row + 1) / rows,
            ),
            encloses=True,
        )
        for row in reversed(range(rows))
        for column in range(columns)
    )


def _cavity(size: Vec, bottom: float, top: float, wall: float = PANEL) -> Box:
    width, depth, _ = size
    front = -depth / 2 + wall + 0.012
    return Box(-width / 2 + wall, front, bottom, width / 2 - wall, depth / 2 - wall, top)


def _side_doors(size: Vec, bottom: float, top: float, *, single: bool = False) -> tuple[Leaf, ...]:
    width, depth, _ = size
    front, half = -depth / 2, width / 2
    grip = min(max(1.05, bottom + 0.12), top - 0.12)

    def door(hinge: float, edge: float) -> Leaf:
        way = math.copysign(1, hinge)
        box = Box(min(hinge, edge), front, bottom, max(hinge, edge), front + PANEL, top)
        handle = (edge + way * 0.045, front - 0.03, grip)
        return Leaf(
            "hinge", (hinge - way * PANEL, front, 0.0), Z_AXIS, way * DOOR_SWING, box, handle
        )

    if single or width < 0.56:
        return (door(-half, half),)
    return (door(half, 0.0), door(-half, 0.0))


def _cupboard(bottom: float, lip: float, rows: int, *, low: bool) -> "_Fitter":
    def fit(size: Vec, needs: Needs) -> Fittings:
        ceiling = size[2] - lip
        return Fittings(
            top=_top(size) if low else None,
            spaces=_shelves(_cavity(size, bottom, ceiling), rows, needs),
            leaves=_side_doors(size, bottom, ceiling),
        )

    return fit


def _tall_cupboard(size: Vec, needs: Needs) -> Fittings:
    ceiling = size[2] - PANEL
    # The space above eye level is left to a shelf that nobody uses.
    usable = min(ceiling, max(1.56, PLINTH + needs.headroom + 2 * PANEL))
    return Fittings(
        spaces=_shelves(_cavity(size, PLINTH, usable), 3, needs),
        leaves=_side_doors(size, PLINTH, ceiling),
        boards=(usable + PANEL,) if usable < ceiling - 0.1 else (),
    )


def _fridge(size: Vec, needs: Needs) -> Fittings:
    bottom, ceiling = 0.26 * size[2], size[2] - 0.06
    cavity = _cavity(size, bottom + 0.02, ceiling - 0.04, wall=0.045)
    return Fittings(
        spaces=_shelves(cavity, 3, needs),
        leaves=_side_doors(size, bottom, size[2], single=size[0] < 0.85),
    )


def _drop_door(size: Vec, needs: Needs) -> Fittings:
    width, depth, height = size
    bottom, top = 0.24, height - 0.16
    door = Leaf(
        "hinge",
        (0.0, -depth / 2, bottom),
        X_AXIS,
        math.radians(86),
        Box(-width / 2, -depth / 2, bottom, width / 2, -depth / 2 + PANEL, top),
        (0.0, -depth / 2 - 0.04, top - 0.05),
    )
    cavity = _cavity(size, bottom + 0.04, top - 0.02, wall=0.05)
    return Fittings(top=_top(size), spaces=_shelves(cavity, 1, needs), leaves=(door,))


def _washer(size: Vec, needs: Needs) -> Fittings:
    width, depth, height = size
    bottom, top = 0.2, height - 0.18
    cavity = _cavity(size, bottom + 0.04, top - 0.04, wall=0.11)._replace(y0=-depth / 2 + 0.04)
    leaves = _side_doors((width - 0.12, depth + PANEL * 2, height), bottom, top, single=True)
    return Fittings(top=_top(size), spaces=_shelves(cavity, 1, needs), leaves=leaves)


def _microwave(size: Vec, needs: Needs) -> Fittings:
    width, _, height = size
    cavity = _cavity(size, 0.015, height - 0.025, wall=0.025)._replace(x1=width / 2 - 0.13)
    (door,) = _side_doors(size, 0.0, height, single=True)
    edge = width / 2 - 0.115
    door = replace(
        door, box=door.box._replace(x1=edge), handle=(edge - 0.03, door.handle[1], height / 2)
    )
    return Fittings(top=_top(size), spaces=_shelves(cavity, 1, needs), leaves=(door,))


def _drawers(size: Vec, needs: Needs) -> Fittings:
    width, depth, height = size
    top = height - WORKTOP
    bottom = top - max(0.19, needs.headroom + 2 * PANEL)
    travel = depth * 0.68
    front = -depth / 2
    drawer = Leaf(
        "slide",
        (0.0, 0.0, 0.0),
        Y_AXIS,
        -travel,
        Box(-width / 2 + PANEL, front, bottom, width / 2 - PANEL, depth / 2 - 0.04, top),
        (0.0, front - 0.025, (top + bottom) / 2),
    )
    # Only the part of the drawer that comes out is used, so that nothing hides at the back.
    floor = Box(-width / 2 + 0.045, front + 0.06, bottom, width / 2 - 0.045, front + travel, top)
    spaces = _shelves(floor, 1, replace(needs, headroom=top - bottom))
    sliding = tuple(replace(space, slides=True) for space in spaces)
    return Fittings(top=_top(size), spaces=sliding, leaves=(drawer,))


def _open_shelves(size: Vec, needs: Needs) -> Fittings:
    width, depth, height = size
    pitch = max(0.36, needs.headroom + 0.05)
    # One board is always at a height where it is easy to see and to reach.
    best = min(1.02, height - 0.02)
    below = [best - pitch * step for step in range(1, 4) if best - pitch * step > 0.06]
    above = [best + pitch] if best + pitch < height + 0.01 else []
    usable = [best, *below]
    columns = max(1, math.ceil(needs.spaces / len(usable)))
    inner = width - 0.08
    spaces = tuple(
        Region(
            "shelf",
            Box.standing(
                (inner / columns, depth - 0.05, pitch - 0.03),
                x=inner * ((column + 0.5) / columns - 0.5),
                z=level,
            ),
            encloses=True,
        )
        for level in usable
        for column in range(columns)
    )
    board = Region("shelf", Box.standing((inner, depth - 0.05, pitch - 0.03), z=best))
    return Fittings(top=board, spaces=spaces, boards=(*above, *usable))


def _sink(size: Vec, needs: Needs) -> Fittings:
    width, depth, height = size
    split = -width / 2 + 0.07 + (width - 0.14) * 0.56
    basin = Box(
        -width / 2 + 0.07, -depth / 2 + 0.07, height - 0.13, split, depth / 2 - 0.13, height
    )
    drainer = _top(size)
    return Fittings(
        top=replace(drainer, box=drainer.box._replace(x0=split + 0.04)),
        spaces=(Region("well", basin, encloses=True),),
    )


def _resting(level: float, margin: float, front: float, back: float) -> "_Fitter":
    """A top at a share of the height, over a share of the depth: a seat, or the foot of a bed."""

    def fit(size: Vec, _: Needs) -> Fittings:
        width, depth, height = size
        side = width / 2 - min(margin, width / 4)
        z = min(height * level, 0.64)
        box = Box(-side, depth * (front - 0.5), z, side, depth * (back - 0.5), z + _OPEN_AIR)
        return Fittings(top=Region("top", box))

    return fit


def _chest(size: Vec, _: Needs) -> Fittings:
    lidded = with_lid(_open_topped("crate", size), size)
    return replace(lidded, top=_top((size[0], size[1], size[2] + 0.012)))


def _case(size: Vec, _: Needs) -> Fittings:
    return with_lid(_open_topped("crate", size), size)


def _door(size: Vec, _: Needs) -> Fittings:
    width, _depth, height = size
    left, right = -width / 2 + 0.03, width / 2 - 0.03
    box = Box(left, -0.02, 0.01, right, 0.02, height - 0.03)
    handle = (right - 0.08, -0.06, 1.03)
    return Fittings(leaves=(Leaf("hinge", (left, 0.0, 0.0), Z_AXIS, -math.pi / 2, box, handle),))


def _window(size: Vec, _: Needs) -> Fittings:
    width, _depth, height = size
    box = Box(0.0, -0.02, 0.06, width / 2 - 0.06, 0.015, height - 0.06)
    handle = (0.035, -0.04, height * 0.42)
    return Fittings(
        leaves=(Leaf("hinge", (box.x1, -0.02, 0.0), Z_AXIS, math.radians(62), box, handle),)
    )


# For each open-topped shape: whether it is round, how much of its opening is usable, and how far up
# its floor lies.
_OPEN_TOPPED = {
    "mug": (True, 0.62, 0.1),
    "cup": (True, 0.42, 0.25),
    "tumbler": (True, 0.58, 0.08),
    "glass": (True, 0.6, 0.1),
    "wineglass": (True, 0.5, 0.6),
    "beaker": (True, 0.66, 0.04),
    "vase": (True, 0.4, 0.1),
    "bowl": (True, 0.6, 0.3),
    "mortar": (True, 0.45, 0.45),
    "plate": (True, 0.7, 0.45),
    "pan": (True, 0.68, 0.15),
    "pot": (True, 0.66, 0.1),
    "bucket": (True, 0.6, 0.1),
    "bin": (True, 0.62, 0.4),
    "square_bin": (False, 0.8, 0.4),
    "tray": (False, 0.88, 0.25),
    "crate": (False, 0.9, 0.08),
    "basket": (False, 0.8, 0.1),
    "open_bag": (False, 0.88, 0.3),
    "open_case": (False, 0.9, 0.12),
    "backpack": (False, 0.7, 0.45),
    "trolley": (False, 0.82, 0.56),
    "bathtub": (False, 0.72, 0.3),
}


def is_round_mouthed(shape: str) -> bool:
    return _OPEN_TOPPED.get(shape, (False,))[0]


def opening(shape: str, size: Vec) -> Box:
    """The footprint of an open-topped thing without its handle, which sticks out to the right."""
    width, depth, _ = size
    if not is_round_mouthed(shape):
        return Box.standing(size)
    across = min(width, depth)
    x = (across - width) / 2 if shape in ("mug", "pan") else 0.0
    return Box.standing((across, across, size[2]), x=x)


def _open_topped(shape: str, size: Vec) -> Fittings:
    _, usable, floor = _OPEN_TOPPED[shape]
    mouth = opening(shape, size)
    width, depth, height = mouth.size
    x = mouth.centre[0]
    well = Box.standing(
        (width * usable, depth * usable, height * (1 - floor)), x=x, z=height * floor
    )
    return Fittings(
        spaces=(Region("well", well, encloses=True),),
        rim=Region("rim", Box.standing((width, depth, _OPEN_AIR), x=x, z=height)),
    )


_Fitter = Callable[[Vec, Needs], Fittings]
_BY_SHAPE: dict[str, _Fitter] = {
    "cabinet": _cupboard(PLINTH, WORKTOP, 2, low=True),
    "wall_cabinet": _cupboard(0.0, PANEL, 1, low=False),
    "tall_cabinet": _tall_cupboard,
    "glass_cabinet": _tall_cupboard,
    "fridge": _fridge,
    "oven": _drop_door,
    "stove": _drop_door,
    "dishwasher": _drop_door,
    "washer": _washer,
    "microwave": _microwave,
    "drawers": _drawers,
    "shelving": _open_shelves,
    "bookcase": _open_shelves,
    "store_shelf": _open_shelves,
    "sink": _sink,
    "bed": _resting(1.0, 0.12, 0.05, 0.36),
    "sofa": _resting(0.55, 0.18, 0.05, 0.62),
    "chair": _resting(0.53, 0.03, 0.04, 0.84),
    "office_chair": _resting(0.5, 0.06, 0.08, 0.8),
    "toilet": _resting(0.55, 0.05, 0.08, 0.62),
    "chest": _chest,
    "case": _case,
    "door": _door,
    "window": _window,
}
