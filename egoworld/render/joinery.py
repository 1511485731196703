"""Furniture that is built around its fittings: carcasses, doors, shelves, sinks and tables."""

import math
from collections.abc import Callable
from random import Random

import numpy as np

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import colour_word, darker, from_hex, lighter, mix
from egoworld.geometry import Box
from egoworld.render.mesh import Model, Paint
from egoworld.scene.entity import Entity, Leaf
from egoworld.scene.fittings import PANEL, PLINTH, WORKTOP

STEEL = Paint(from_hex("#c6cbd0"), "metal")
DARK = Paint(from_hex("#26272a"), "gloss")
_GOODS = [
    from_hex(c)
    for c in ("#c8452f", "#e8b931", "#3f8f52", "#2f66b0", "#e9e2d0", "#e07b28", "#7a3f8f")
]
_BOOKS = [
    from_hex(c)
    for c in ("#8a3a34", "#2f4f6f", "#d9cfb8", "#4f6f52", "#c0903c", "#3a3a40", "#a8b4b8")
]
_FRONT, _TOP = 2, 5


def material(rgb: RGB) -> Paint:
    """Browns are wood and greys are steel; anything else is painted."""
    word = colour_word(rgb)
    return Paint(rgb, "wood" if word == "brown" else "brushed" if word == "grey" else "gloss")


def table(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, legs = entity.box, material(darker(rgb, 0.15) if entity.tint else entity.category.accent)
    under = whole.z1 - 0.035
    model.box(whole._replace(z0=under), material(rgb), foot=0.7)
    frame = whole.grown(-0.05)
    model.box(frame._replace(z0=under - 0.06, z1=under), legs._replace(rgb=darker(legs.rgb, 0.3)))
    for x in (frame.x0 + 0.02, frame.x1 - 0.02):
        for y in (frame.y0 + 0.02, frame.y1 - 0.02):
            model.box(Box.standing((0.05, 0.05, under), x, y), legs)
    if entity.shape == "desk":
        pedestal = frame._replace(x0=frame.x1 - 0.38, y0=frame.y0 - 0.01, z0=0.12, z1=under)
        model.box(pedestal, legs)
        _false_fronts(model, pedestal, legs, rows=3)


def _handle(model: Model, x: float, y: float, z: float, length: float, *, upright: bool) -> None:
    dx, dz = (0.0, length / 2) if upright else (length / 2, 0.0)
    ends = [(x + way * dx, z + way * dz) for way in (-1, 1)]
    bar = [(x - dx * 0.9, y - 0.028, z - dz * 0.9), (x + dx * 0.9, y - 0.028, z + dz * 0.9)]
    path = [(ends[0][0], y, ends[0][1]), *bar, (ends[1][0], y, ends[1][1])]
    model.tube(path, 0.006 + length * 0.008, STEEL, sides=4)


def _front(model: Model, box: Box, paint: Paint, *, panelled: bool) -> None:
    """A door or a drawer's front, with a shadow gap around it."""
    face = Box(
        box.x0 + 0.003, box.y0, box.z0 + 0.003, box.x1 - 0.003, box.y0 + PANEL, box.z1 - 0.003
    )
    model.box(face, paint, foot=0.9)
    if panelled and min(face.size[0], face.size[2]) > 0.24:
        for inset, shade, proud in ((0.055, 0.2, 0.001), (0.062, 0.04, 0.002)):
            panel = Box(
                face.x0 + inset,
                face.y0 - proud,
                face.z0 + inset,
                face.x1 - inset,
                face.y0,
                face.z1 - inset,
            )
            model.box(panel, paint._replace(rgb=darker(paint.rgb, shade)), foot=0.9)


def _false_fronts(model: Model, area: Box, paint: Paint, rows: int, columns: int = 1) -> None:
    width, height = area.size[0] / columns, area.size[2] / rows
    model.box(area._replace(y0=area.y0 - 0.002, y1=area.y0), Paint(darker(paint.rgb, 0.6)))
    for row in range(rows):
        for column in range(columns):
            x, z = area.x0 + column * width, area.z0 + row * height
            _front(
                model,
                Box(x, area.y0 - PANEL, z, x + width, area.y0, z + height),
                paint,
                panelled=rows == 1,
            )
            _handle(
                model,
                x + width / 2,
                area.y0 - PANEL,
                z + max(height / 2, height - 0.09),
                0.12,
                upright=False,
            )


def _around(model: Model, outer: Box, hole: Box, paint: Paint) -> None:
    """A solid with a hollow that is open to the front."""
    between = outer._replace(x0=hole.x0, x1=hole.x1)
    for box in (
        outer._replace(x1=hole.x0),
        outer._replace(x0=hole.x1),
        between._replace(z1=hole.z0),
        between._replace(z0=hole.z1),
        between._replace(y0=hole.y1, z0=hole.z0, z1=hole.z1),
    ):
        if min(box.size) > 1e-4:
            model.box(box, paint, foot=1.0 if box.z0 > outer.z0 else 0.88)


def _hollow(entity: Entity) -> Box:
    spaces = [space.box for space in entity.fittings.spaces]
    top = entity.size[2] - 0.04 if entity.fittings.boards else max(box.z1 for box in spaces)
    return spaces[0]._replace(
        x0=min(b.x0 for b in spaces),
        x1=max(b.x1 for b in spaces),
        z0=min(b.z0 for b in spaces),
        z1=top,
    )


def _carcass(
    model: Model, entity: Entity, paint: Paint, lining: RGB, bottom: float, top: float
) -> None:
    hollow, when = _hollow(entity), "" if entity.shape == "glass_cabinet" else "open"
    outer = entity.box._replace(y0=entity.box.y0 + PANEL, z0=bottom, z1=top)
    _around(
        model,
        outer,
        hollow.grown(0.001)._replace(z0=hollow.z0 - 0.001, z1=hollow.z1 + 0.001),
        paint,
    )
    finish = "glow" if entity.shape in ("fridge", "glass_cabinet") else "matte"
    inside = hollow._replace(y0=outer.y0)
    model.lining(inside, Paint(lining, finish, when), _FRONT, 0.7)
    if when:
        # Seen only through the gaps around the doors.
        gaps = inside._replace(y1=outer.y0 + 0.001)
        model.box(gaps, Paint(darker(paint.rgb, 0.7), when="shut"))
    for level in {space.box.z0 for space in entity.fittings.spaces} - {hollow.z0} | set(
        entity.fittings.boards
    ):
        model.box(
            inside._replace(y0=hollow.y0, z0=level - 0.016, z1=level),
            Paint(darker(lining, 0.06), "matte", when),
            0.6,
        )
    if bottom:
        model.box(
            outer._replace(y0=outer.y0 + 0.04, z0=0.0, z1=bottom), Paint(darker(paint.rgb, 0.6))
        )


def _worktop(model: Model, entity: Entity, box: Box) -> None:
    rgb = entity.category.accent
    paint = (
        material(rgb)
        if colour_word(rgb) == "brown"
        or "metal" in entity.category.key
        or "commercial" in entity.category.key
        else Paint(rgb, "stone")
    )
    model.box(box, paint, foot=0.75)


def cupboard(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, paint = entity.box, material(rgb)
    low = entity.shape == "cabinet"
    top = whole.z1 - WORKTOP * low
    lining = (
        entity.category.accent
        if entity.shape == "glass_cabinet"
        else mix(rgb, (0.95, 0.93, 0.88), 0.7)
    )
    _carcass(model, entity, paint, lining, 0.0 if entity.shape == "wall_cabinet" else PLINTH, top)
    if low:
        lid = whole._replace(y0=whole.y0 - 0.012, z0=top)
        model.box(lid, paint) if entity.tint else _worktop(model, entity, lid)
    if entity.shape == "glass_cabinet" and entity.stocked:
        for space in entity.fittings.spaces:
            _stock(model, space.box, Random(f"{entity.key}{space.box.z0}"), books=False)
    for model.leaf, leaf in enumerate(entity.fittings.leaves):
        if entity.shape == "glass_cabinet":
            _glazed(model, leaf.box, paint, 0.04)
        else:
            _front(model, leaf.box, paint, panelled=paint.finish != "brushed")
        _handle(model, leaf.handle[0], leaf.box.y0, leaf.handle[2], 0.13, upright=True)
    model.leaf = None


def _glazed(model: Model, box: Box, paint: Paint, stile: float) -> None:
    pane = Box(box.x0 + stile, box.y0, box.z0 + stile, box.x1 - stile, box.y1, box.z1 - stile)
    _around(model, box, pane, paint)
    model.box(
        pane._replace(y0=box.y0 + 0.006, y1=box.y0 + 0.008), Paint(from_hex("#dfeef4"), "pane"), 1.0
    )


def drawers(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, paint, (leaf,) = entity.box, material(rgb), entity.fittings.leaves
    body = whole._replace(y0=whole.y0 + PANEL, z0=0.06, z1=leaf.box.z1)
    model.box(body, paint)
    model.box(body.grown(-0.03)._replace(z0=0.0, z1=0.06), Paint(darker(rgb, 0.6)))
    model.box(whole._replace(z0=body.z1), paint, foot=0.75)
    model.box(leaf.box._replace(y0=body.y0 - 0.002, y1=body.y0), Paint(darker(rgb, 0.7)))
    below = leaf.box._replace(y0=body.y0, z0=0.08, z1=leaf.box.z0)
    _false_fronts(model, below, paint, rows=max(1, round(below.size[2] / 0.24)))
    model.leaf = 0
    _front(model, leaf.box, paint, panelled=False)
    _handle(model, 0.0, leaf.box.y0, leaf.handle[2], 0.14, upright=False)
    tray = leaf.box.grown(-PANEL)._replace(z0=leaf.box.z0 + PANEL - 0.001, z1=leaf.box.z1 - 0.03)
    model.lining(tray, Paint(from_hex("#e6d8bc"), when="open"), _TOP, 0.85)
    model.leaf = None


def appliance(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, shape = entity.box, entity.shape
    paint = material(rgb)
    lining = entity.category.accent if shape not in ("oven", "stove") else from_hex("#6a6e76")
    _carcass(model, entity, paint, lining, 0.0 if shape == "microwave" else 0.04, whole.z1)
    door, face = entity.fittings.leaves[0].box, whole.y0 + PANEL
    lamp = Paint(from_hex("#ff5a26" if "heater" in entity.affordances else "#4be07a"), "glow", "on")
    if shape == "fridge":
        _false_fronts(
            model, whole._replace(y0=face, z0=0.05, z1=door.z0), paint, rows=1 + (door.z0 > 0.7)
        )
    else:
        panel = Box(
            whole.x0 + 0.01,
            whole.y0 + 0.004,
            door.z1 + 0.02,
            whole.x1 - 0.01,
            face,
            whole.z1 - 0.025,
        )
        if shape == "microwave":
            panel = Box(door.x1 + 0.005, whole.y0, 0.01, whole.x1 - 0.005, face, whole.z1 - 0.01)
        model.box(panel, DARK if shape != "washer" else Paint(darker(rgb, 0.12)))
        x, z = panel.centre[0], panel.z1 - 0.055
        display = Box(x - 0.045, panel.y0 - 0.002, z - 0.018, x + 0.045, panel.y0, z + 0.018)
        model.box(display, Paint(from_hex("#39434c"), when="off"))
        model.box(display.grown(0.002), lamp, 1.0)
        for across in (-0.36, -0.22, 0.22, 0.36) if shape != "microwave" else ():
            knob = Box.standing(
                (0.04, 0.03, 0.04), across * whole.size[0], panel.y0 - 0.012, z - 0.02
            )
            model.turned([(0, 0), (1, 0), (1, 1)], knob, STEEL, axis=1)
    if shape == "stove":
        _hob(model, whole, lamp)
    for model.leaf, leaf in enumerate(entity.fittings.leaves):
        _appliance_door(model, shape, leaf, paint)
    model.leaf = None


def _hob(model: Model, whole: Box, lamp: Paint) -> None:
    model.box(whole.grown(-0.015)._replace(z0=whole.z1 - 0.01, z1=whole.z1 + 0.0004), DARK, 1.0)
    for x in (-0.24, 0.24):
        for y, across in ((-0.2, 0.22), (0.23, 0.17)):
            ring = Box.standing(
                (across, across, 0.001), x * whole.size[0], y * whole.size[1], whole.z1
            )
            for paint in (Paint(from_hex("#787c82"), when="off"), lamp):
                model.turned([(1, 1), (0.84, 1)], ring, paint)
                model.turned([(0.6, 1), (0.42, 1)], ring, paint)


def _appliance_door(model: Model, shape: str, leaf: Leaf, paint: Paint) -> None:
    box = leaf.box
    window = Box(
        box.x0 + 0.07, box.y0 - 0.002, box.z0 + 0.06, box.x1 - 0.07, box.y1 + 0.001, box.z1 - 0.1
    )
    if shape == "washer":
        model.turned(
            [(0.74, 0), (0.95, 0), (1, 1), (0, 1)], box._replace(y0=box.y0 - 0.015), STEEL, axis=1
        )
        for glass in (
            Paint(from_hex("#26303c"), "gloss", "off"),
            Paint(from_hex("#6fb4e6"), "glow", "on"),
        ):
            model.turned([(0, 0), (0.76, 0.4)], box._replace(y0=box.y0 - 0.025), glass, axis=1)
        return
    _front(model, box, paint, panelled=False)
    if shape in ("oven", "stove", "microwave"):
        model.box(window, Paint(from_hex("#1c1e22"), "gloss", "off"), 1.0)
        model.box(window, Paint(from_hex("#f09a3c"), "glow", "on"), 0.6)
    upright = leaf.axis[2] != 0
    length = min(0.45, box.size[2] * 0.6) if upright else box.size[0] * 0.8
    _handle(model, leaf.handle[0], box.y0, leaf.handle[2], length, upright=upright)


def counter(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, paint = entity.box, material(rgb)
    top = whole._replace(z0=whole.z1 - WORKTOP)
    body = whole._replace(y0=whole.y0 + 0.04, z0=PLINTH, z1=top.z0)
    model.box(body._replace(z1=top.z0 - 0.12 * (entity.shape == "sink")), paint)
    model.box(body._replace(y0=body.y0 + 0.05, z0=0.0, z1=PLINTH), Paint(darker(rgb, 0.65)))
    columns = max(1, round(whole.size[0] / 0.52))
    _false_fronts(model, body._replace(z1=top.z0 - 0.16), paint, 1, columns)
    _false_fronts(model, body._replace(z0=top.z0 - 0.16), paint, 1, columns)
    if entity.shape != "sink":
        _worktop(model, entity, top)
        return
    basin = entity.fittings.spaces[0].box
    beside = top._replace(x0=basin.x0, x1=basin.x1)
    for box in (
        top._replace(x1=basin.x0),
        top._replace(x0=basin.x1),
        beside._replace(y1=basin.y0),
        beside._replace(y0=basin.y1),
    ):
        _worktop(model, entity, box)
    for x in (body.x0, body.x1 - PANEL):
        model.box(body._replace(x0=x, x1=x + PANEL, z0=top.z0 - 0.12), paint, 1.0)
    china = entity.category.key == "pedestal_sink"
    model.lining(
        basin.grown(-0.001), Paint(from_hex("#e9ecec" if china else "#a9b0b7"), "gloss"), _TOP, 0.74
    )
    x, y, z = basin.centre[0], whole.y1 - 0.07, whole.z1
    model.turned(
        [(1, 1), (0, 1)], Box.standing((0.06, 0.06, 0.001), x, basin.centre[1], basin.z0), DARK
    )
    arc = [
        (x, y - 0.09 + 0.09 * math.cos(a), z + 0.2 + 0.08 * math.sin(a))
        for a in (0, 0.8, 1.57, 2.35, 3.14)
    ]
    model.tube([(x, y, z), *arc], 0.013, STEEL)
    model.tube(
        [(x + 0.07, y, z), (x + 0.07, y, z + 0.05), (x + 0.08, y - 0.05, z + 0.08)], 0.011, STEEL
    )
    water = Paint(from_hex("#8fd0f4"), "glow", "on")
    model.tube([arc[-1], (x, arc[-1][1], basin.z0)], (0.008, 0.012), water)
    model.turned([(1, 1), (0, 1)], Box.standing((0.2, 0.16, 0.003), x, arc[-1][1], basin.z0), water)


def shelves(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, paint = entity.box, material(rgb)
    boards = entity.fittings.boards
    if entity.shape == "shelving":
        posts = material(rgb if entity.tint else entity.category.accent)
        for x in (whole.x0 + 0.015, whole.x1 - 0.015):
            for y in (whole.y0 + 0.015, whole.y1 - 0.015):
                model.box(Box.standing((0.03, 0.03, whole.z1), x, y), posts)
    else:
        hollow = whole.grown(-0.025)._replace(
            z0=min(boards) - 0.025, z1=whole.z1 - 0.025 * (entity.shape == "bookcase")
        )
        _around(model, whole, hollow, paint)
        model.box(hollow._replace(y0=hollow.y1 - 0.002), Paint(darker(rgb, 0.16)), 0.8)
    for level in boards:
        board = whole.grown(-0.012)._replace(z0=level - 0.025, z1=level)
        model.box(board, paint, 0.7)
        if entity.shape == "store_shelf":
            model.box(
                board._replace(y0=whole.y0, y1=board.y0, z0=level - 0.04),
                Paint(entity.category.accent),
            )
        in_use = entity.fittings.top and abs(level - entity.fittings.top.box.z0) < 1e-6
        if entity.stocked and not in_use:
            area = board.grown(-0.03)._replace(z0=level, z1=level + 0.3)
            _stock(model, area, Random(f"{entity.key}{level}"), books=entity.shape == "bookcase")


def _stock(model: Model, area: Box, rng: Random, *, books: bool) -> None:
    """A shelf's worth of books, or of goods in rows of a kind."""
    x = area.x0
    while x < area.x1 - 0.1:
        rgb = rng.choice(_BOOKS if books else _GOODS)
        width = rng.uniform(0.025, 0.055) if books else rng.uniform(0.08, 0.15)
        height = area.size[2] * rng.uniform(0.55, 0.88)
        for _ in range(1 if books else rng.randint(2, 3)):
            if x + width < area.x1:
                item = Box(x, area.y0 + 0.02, area.z0, x + width, area.y0 + 0.2, area.z0 + height)
                model.box(item, Paint(rgb), 0.75)
                y, inset = item.y0 - 0.001, width * 0.14
                low, high = (
                    area.z0 + height * share for share in ((0.7, 0.8) if books else (0.35, 0.72))
                )
                corners = [
                    (x + inset, y, low),
                    (item.x1 - inset, y, low),
                    (item.x1 - inset, y, high),
                    (x + inset, y, high),
                ]
                model.quad(corners, Paint(lighter(rgb, 0.72)))
            x += width + (0.001 if books else 0.012)
        x += 0.14 * (books and rng.random() < 0.07)


def door(model: Model, entity: Entity, rgb: RGB) -> None:
    (leaf,), paint = entity.fittings.leaves, Paint(rgb, "gloss")
    casing = entity.box.grown(0.035)._replace(z1=entity.size[2] + 0.04)
    _around(model, casing, leaf.box._replace(y1=casing.y1, z0=0.0), paint)
    model.leaf = 0
    model.box(leaf.box, paint._replace(rgb=darker(rgb, 0.04)))
    for low, high in ((0.18, 0.9), (1.08, 1.9)):
        for inset, shade, proud in ((0.13, 0.22, 0.001), (0.145, 0.06, 0.002)):
            panel = Box(
                leaf.box.x0 + inset,
                -0.02 - proud,
                low + inset - 0.13,
                leaf.box.x1 - inset,
                0.02 + proud,
                high - inset + 0.13,
            )
            model.box(panel, paint._replace(rgb=darker(rgb, shade)), 0.94)
    x, _, z = leaf.handle
    model.tube(
        [(x - 0.11, -0.06, z), (x, -0.06, z), (x, 0.0, z), (x, 0.06, z), (x - 0.11, 0.06, z)],
        0.01,
        STEEL,
    )
    model.leaf = None


def window(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, (leaf,), paint = entity.box, entity.fittings.leaves, Paint(rgb, "gloss")
    hole = Box(whole.x0 + 0.06, whole.y0, 0.06, whole.x1 - 0.06, whole.y1, whole.z1 - 0.06)
    _around(model, whole._replace(y0=-0.015), hole, paint)
    model.box(whole.grown(0.03)._replace(y1=whole.y1, z0=-0.02, z1=0.015), paint)
    if entity.kind == "scenery":
        _curtains(model, whole, _BOOKS[sum(entity.key.encode()) % 2 * 4 + 2])
    _picture(model, hole._replace(y0=whole.y1 - 0.004), f"view {sum(entity.key.encode()) % 3}")
    _around(
        model,
        leaf.box._replace(x0=hole.x0, x1=0.0),
        leaf.box._replace(x0=hole.x0 + 0.03, x1=-0.03, z0=0.09, z1=hole.z1 - 0.03),
        paint,
    )
    model.leaf = 0
    _around(
        model,
        leaf.box,
        leaf.box._replace(x0=0.03, x1=hole.x1 - 0.03, z0=0.09, z1=hole.z1 - 0.03),
        paint,
    )
    _handle(model, 0.016, leaf.box.y0, leaf.handle[2], 0.09, upright=True)
    model.leaf = None


def _curtains(model: Model, whole: Box, rgb: RGB) -> None:
    top, folds = whole.z1 + 0.07, np.arange(9)
    model.tube([(whole.x0 - 0.04, -0.06, top), (whole.x1 + 0.04, -0.06, top)], 0.011, DARK)
    for left in (whole.x0 - 0.02, whole.x1 - 0.2):
        edge = np.column_stack([left + folds * 0.0275, -0.05 - 0.035 * (folds % 2)])
        grid = np.array([np.column_stack([edge, np.full(9, z)]) for z in (0.02, top)])
        model.surface(grid, Paint(rgb), np.tile(0.8 + 0.2 * (folds % 2), 2), closed=False)


def picture(model: Model, entity: Entity, rgb: RGB) -> None:
    whole = entity.box
    model.box(whole._replace(y0=whole.y0 + 0.003), Paint(rgb))
    mount = Box(whole.x0 + 0.02, whole.y0 + 0.002, 0.02, whole.x1 - 0.02, 0.0, whole.z1 - 0.02)
    model.box(mount, Paint(entity.category.accent), 1.0)
    art = Box(mount.x0 + 0.05, whole.y0 + 0.001, 0.07, mount.x1 - 0.05, 0.0, mount.z1 - 0.05)
    _picture(model, art, f"art {sum(entity.key.encode())}")


def _picture(model: Model, box: Box, name: str) -> None:
    corners = [
        (box.x0, box.y0, box.z0),
        (box.x1, box.y0, box.z0),
        (box.x1, box.y0, box.z1),
        (box.x0, box.y0, box.z1),
    ]
    model.quad(corners, Paint((1.0, 1.0, 1.0), name))


JOINERY: dict[str, Callable[[Model, Entity, RGB], None]] = {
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
