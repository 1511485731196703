"""Tables, cupboards, drawers, counters, sinks and shelves."""

import math
from random import Random

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import darker, from_hex, mix
from egoworld.geometry import Box
from egoworld.render.furniture.joinery import (
    DARK,
    STEEL,
    TOP,
    around,
    carcass,
    false_fronts,
    front,
    handle,
    material,
    stock,
    worktop,
)
from egoworld.render.mesh import Model, Paint
from egoworld.scene.entity import Entity
from egoworld.scene.fittings import PANEL, PLINTH, WORKTOP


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
        false_fronts(model, pedestal, legs, rows=3)


def cupboard(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, paint = entity.box, material(rgb)
    low = entity.shape == "cabinet"
    top = whole.z1 - WORKTOP * low
    lining = (
        entity.category.accent
        if entity.shape == "glass_cabinet"
        else mix(rgb, (0.95, 0.93, 0.88), 0.7)
    )
    carcass(model, entity, paint, lining, 0.0 if entity.shape == "wall_cabinet" else PLINTH, top)
    if low:
        lid = whole._replace(y0=whole.y0 - 0.012, z0=top)
        model.box(lid, paint) if entity.tint else worktop(model, entity, lid)
    if entity.shape == "glass_cabinet" and entity.stocked:
        for space in entity.fittings.spaces:
            stock(model, space.box, Random(f"{entity.key}{space.box.z0}"), books=False)
    for model.leaf, leaf in enumerate(entity.fittings.leaves):
        if entity.shape == "glass_cabinet":
            _glazed(model, leaf.box, paint, 0.04)
        else:
            front(model, leaf.box, paint, panelled=paint.finish != "brushed")
        handle(model, leaf.handle[0], leaf.box.y0, leaf.handle[2], 0.13, upright=True)
    model.leaf = None


def _glazed(model: Model, box: Box, paint: Paint, stile: float) -> None:
    pane = Box(box.x0 + stile, box.y0, box.z0 + stile, box.x1 - stile, box.y1, box.z1 - stile)
    around(model, box, pane, paint)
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
    false_fronts(model, below, paint, rows=max(1, round(below.size[2] / 0.24)))
    model.leaf = 0
    front(model, leaf.box, paint, panelled=False)
    handle(model, 0.0, leaf.box.y0, leaf.handle[2], 0.14, upright=False)
    tray = leaf.box.grown(-PANEL)._replace(z0=leaf.box.z0 + PANEL - 0.001, z1=leaf.box.z1 - 0.03)
    model.lining(tray, Paint(from_hex("#e6d8bc"), when="open"), TOP, 0.85)
    model.leaf = None


def counter(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, paint = entity.box, material(rgb)
    top = whole._replace(z0=whole.z1 - WORKTOP)
    body = whole._replace(y0=whole.y0 + 0.04, z0=PLINTH, z1=top.z0)
    model.box(body._replace(z1=top.z0 - 0.12 * (entity.shape == "sink")), paint)
    model.box(body._replace(y0=body.y0 + 0.05, z0=0.0, z1=PLINTH), Paint(darker(rgb, 0.65)))
    columns = max(1, round(whole.size[0] / 0.52))
    false_fronts(model, body._replace(z1=top.z0 - 0.16), paint, 1, columns)
    false_fronts(model, body._replace(z0=top.z0 - 0.16), paint, 1, columns)
    if entity.shape != "sink":
        worktop(model, entity, top)
        return
    basin = entity.fittings.spaces[0].box
    beside = top._replace(x0=basin.x0, x1=basin.x1)
    for box in (
        top._replace(x1=basin.x0),
        top._replace(x0=basin.x1),
        beside._replace(y1=basin.y0),
        beside._replace(y0=basin.y1),
    ):
        worktop(model, entity, box)
    for x in (body.x0, body.x1 - PANEL):
        model.box(body._replace(x0=x, x1=x + PANEL, z0=top.z0 - 0.12), paint, 1.0)
    china = entity.category.key == "pedestal_sink"
    model.lining(
        basin.grown(-0.001), Paint(from_hex("#e9ecec" if china else "#a9b0b7"), "gloss"), TOP, 0.74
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
        around(model, whole, hollow, paint)
        model.box(hollow._replace(y0=hollow.y1 - 0.002), Paint(darker(rgb, 0.16)), 0.8)
    for level in boards:
        board = whole.grown(-0.012)._replace(z0=level - 0.025, z1=level)
        model.box(board, paint, 0.7)
        if entity.shape == "store_shelf":
            model.box(
                board._replace(y0=whole.y0 - 0.001, y1=board.y0, z0=level - 0.04),
                Paint(entity.category.accent),
            )
        in_use = entity.fittings.top and abs(level - entity.fittings.top.box.z0) < 1e-6
        if entity.stocked and not in_use:
            area = board.grown(-0.03)._replace(z0=level, z1=level + 0.3)
            stock(model, area, Random(f"{entity.key}{level}"), books=entity.shape == "bookcase")
