"""What is set in a wall: doors, windows and pictures."""

import numpy as np

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import darker, from_hex
from egoworld.geometry import Box
from egoworld.render.furniture.joinery import DARK, STEEL, around, handle
from egoworld.render.mesh import Model, Paint
from egoworld.scene.entity import Entity

_CURTAINS = ("#d9cfb8", "#a8b4b8")


def door(model: Model, entity: Entity, rgb: RGB) -> None:
    (leaf,), paint = entity.fittings.leaves, Paint(rgb, "gloss")
    casing = entity.box.grown(0.035)._replace(z1=entity.size[2] + 0.04)
    around(model, casing, leaf.box._replace(y1=casing.y1, z0=0.0), paint)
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
    around(model, whole._replace(y0=-0.015), hole, paint)
    model.box(whole.grown(0.03)._replace(y1=whole.y1, z0=-0.02, z1=0.015), paint)
    if entity.kind == "scenery":
        _curtains(model, whole, from_hex(_CURTAINS[sum(entity.key.encode()) % 2]))
    _picture(model, hole._replace(y0=whole.y1 - 0.004), f"view {sum(entity.key.encode()) % 3}")
    around(
        model,
        leaf.box._replace(x0=hole.x0, x1=0.0),
        leaf.box._replace(x0=hole.x0 + 0.03, x1=-0.03, z0=0.09, z1=hole.z1 - 0.03),
        paint,
    )
    model.leaf = 0
    around(
        model,
        leaf.box,
        leaf.box._replace(x0=0.03, x1=hole.x1 - 0.03, z0=0.09, z1=hole.z1 - 0.03),
        paint,
    )
    handle(model, 0.016, leaf.box.y0, leaf.handle[2], 0.09, upright=True)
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
