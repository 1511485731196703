"""Fridges, ovens, hobs and washing machines."""

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import darker, from_hex
from egoworld.geometry import Box
from egoworld.render.furniture.joinery import (
    DARK,
    STEEL,
    carcass,
    false_fronts,
    front,
    handle,
    material,
)
from egoworld.render.mesh import Model, Paint
from egoworld.scene.entity import Entity, Leaf
from egoworld.scene.fittings import PANEL


def appliance(model: Model, entity: Entity, rgb: RGB) -> None:
    whole, shape = entity.box, entity.shape
    paint = material(rgb)
    lining = entity.category.accent if shape not in ("oven", "stove") else from_hex("#6a6e76")
    carcass(model, entity, paint, lining, 0.0 if shape == "microwave" else 0.04, whole.z1)
    door, face = entity.fittings.leaves[0].box, whole.y0 + PANEL
    lamp = Paint(from_hex("#ff5a26" if "heater" in entity.affordances else "#4be07a"), "glow", "on")
    if shape == "fridge":
        false_fronts(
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
    front(model, box, paint, panelled=False)
    if shape in ("oven", "stove", "microwave"):
        model.box(window, Paint(from_hex("#1c1e22"), "gloss", "off"), 1.0)
        model.box(window, Paint(from_hex("#f09a3c"), "glow", "on"), 0.6)
    upright = leaf.axis[2] != 0
    length = min(0.45, box.size[2] * 0.6) if upright else box.size[0] * 0.8
    handle(model, leaf.handle[0], box.y0, leaf.handle[2], length, upright=upright)
