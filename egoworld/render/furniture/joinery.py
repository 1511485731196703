"""What furniture is joined from: carcasses, fronts, handles, worktops and stock for shelves."""

from random import Random

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import colour_word, darker, from_hex, lighter
from egoworld.geometry import Box
from egoworld.render.mesh import Model, Paint
from egoworld.scene.entity import Entity
from egoworld.scene.fittings import PANEL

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
FRONT, TOP = 2, 5


def material(rgb: RGB) -> Paint:
    """Browns are wood and greys are steel; anything else is painted."""
    word = colour_word(rgb)
    return Paint(rgb, "wood" if word == "brown" else "brushed" if word == "grey" else "gloss")


def handle(model: Model, x: float, y: float, z: float, length: float, *, upright: bool) -> None:
    dx, dz = (0.0, length / 2) if upright else (length / 2, 0.0)
    ends = [(x + way * dx, z + way * dz) for way in (-1, 1)]
    bar = [(x - dx * 0.9, y - 0.028, z - dz * 0.9), (x + dx * 0.9, y - 0.028, z + dz * 0.9)]
    path = [(ends[0][0], y, ends[0][1]), *bar, (ends[1][0], y, ends[1][1])]
    model.tube(path, 0.006 + length * 0.008, STEEL, sides=4)


def front(model: Model, box: Box, paint: Paint, *, panelled: bool) -> None:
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


def false_fronts(model: Model, area: Box, paint: Paint, rows: int, columns: int = 1) -> None:
    width, height = area.size[0] / columns, area.size[2] / rows
    model.box(area._replace(y0=area.y0 - 0.002, y1=area.y0), Paint(darker(paint.rgb, 0.6)))
    for row in range(rows):
        for column in range(columns):
            x, z = area.x0 + column * width, area.z0 + row * height
            front(
                model,
                Box(x, area.y0 - PANEL, z, x + width, area.y0, z + height),
                paint,
                panelled=rows == 1,
            )
            handle(
                model,
                x + width / 2,
                area.y0 - PANEL,
                z + max(height / 2, height - 0.09),
                0.12,
                upright=False,
            )


def around(model: Model, outer: Box, hole: Box, paint: Paint) -> None:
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


def carcass(
    model: Model, entity: Entity, paint: Paint, lining: RGB, bottom: float, top: float
) -> None:
    hollow, when = _hollow(entity), "" if entity.shape == "glass_cabinet" else "open"
    outer = entity.box._replace(y0=entity.box.y0 + PANEL, z0=bottom, z1=top)
    around(
        model,
        outer,
        hollow.grown(0.001)._replace(z0=hollow.z0 - 0.001, z1=hollow.z1 + 0.001),
        paint,
    )
    finish = "glow" if entity.shape in ("fridge", "glass_cabinet") else "matte"
    inside = hollow._replace(y0=outer.y0)
    model.lining(inside, Paint(lining, finish, when), FRONT, 0.7)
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


def worktop(model: Model, entity: Entity, box: Box) -> None:
    rgb = entity.category.accent
    paint = (
        material(rgb)
        if colour_word(rgb) == "brown"
        or "metal" in entity.category.key
        or "commercial" in entity.category.key
        else Paint(rgb, "stone")
    )
    model.box(box, paint, foot=0.75)


def stock(model: Model, area: Box, rng: Random, *, books: bool) -> None:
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
