"""The model of one thing in one look: its colour, whether it is cut or cooked, and its print."""

import math
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

import numpy as np

from egoworld.catalogue import RGB
from egoworld.catalogue.categories import content_colour, is_round
from egoworld.catalogue.colours import darker, from_hex, lighter, mix, muted
from egoworld.geometry import Array, Box, Frame, vec
from egoworld.printing.content import Print
from egoworld.printing.pictures import label_picture
from egoworld.render import parts
from egoworld.render.cutting import cut_up
from egoworld.render.furniture import FURNITURE
from egoworld.render.furniture.joinery import STEEL
from egoworld.render.mesh import WHITE, Model, Paint, face_normals
from egoworld.render.textures import Picture
from egoworld.render.wear import add_wear
from egoworld.scene.cast import natural_colour
from egoworld.scene.entity import Entity, Mark
from egoworld.scene.fittings import is_round_mouthed, opening
from egoworld.scene.marks import decal, is_page, on_object

_BROWNED = from_hex("#6b3a16")
_DOME = [(0.0, 0.0), (0.45, 0.1), (0.8, 0.4), (1.0, 0.9), (1.0, 1.0), (0.9, 1.0)]
_SLICES_HIGH = 0.036
_SCATTER = np.random.default_rng(0).dirichlet((0.7, 0.7, 0.7), 900)


class Look(NamedTuple):
    rgb: RGB
    cut: bool = False
    cooked: bool = False
    lived_in: bool = False


def without_identity(entity: Entity) -> Entity:
    """Only what decides how it looks, so that things alike in any two worlds share one model."""
    varied = entity.stocked or entity.shape in ("plant", "window", "picture")
    return replace(
        entity,
        key=entity.key if varied else "",
        takes=frozenset(),
        named_spots=frozenset(),
        fills_up=False,
        starts_open=False,
        behind=None,
    )


def outline(entity: Entity, *, cut: bool = False) -> Array:
    """Points all over a thing's surface, about its centre."""
    bare = replace(without_identity(entity), marks=(), wear=None, rgb=WHITE, tint=None, fill=None)
    return _outline(bare, cut)


@lru_cache(maxsize=256)
def _outline(entity: Entity, cut: bool) -> Array:
    model = model_of(entity, Look(WHITE, cut))
    pieces = [piece for part in model.pieces.values() for piece in part if piece.paint.when != "on"]
    corners = np.concatenate([piece.vertices[piece.faces] for piece in pieces])
    areas = np.linalg.norm(
        np.concatenate([face_normals(piece.vertices, piece.faces) for piece in pieces]), axis=1
    )
    chosen = np.searchsorted(np.cumsum(areas), np.linspace(0, areas.sum() * 0.999, len(_SCATTER)))
    scattered = np.einsum("ij,ijk->ik", _SCATTER, corners[chosen])
    points = np.concatenate([scattered, *(piece.vertices for piece in pieces)])
    return np.asarray(points - entity.box.centre)


def model_of(entity: Entity, look: Look) -> Model:
    model, rgb, accent = Model(fine=entity.kind == "object"), look.rgb, entity.category.accent
    tinted = rgb not in (entity.category.rgb, natural_colour(entity.category, entity.category.rgb))
    if look.lived_in and "edible" not in entity.affordances:
        accent = rgb if accent == entity.category.rgb else muted(accent)
    branded = look.lived_in or any(mark.content.style == "packaging" for mark in entity.marks)
    if look.cooked:
        rgb, accent = mix(rgb, _BROWNED, 0.62), mix(accent, _BROWNED, 0.45)
    portion = entity.category.portion
    if tinted and portion != "whole":
        accent = mix(accent, rgb, 0.7)
    if (look.cut or portion == "sliced") and entity.shape in parts.shapes():
        wholly = portion == "sliced" or bool(entity.marks)
        cut_up(model, entity.shape, entity.size, rgb, accent, wholly=wholly)
        entity = replace(entity, marks=tuple(map(_on_the_slices, entity.marks)))
    elif portion == "half" and is_round(entity.category):
        model.turned(_DOME, entity.box, Paint(rgb))
        model.turned([(0.9, 1), (0.16, 1)], entity.box, Paint(accent))
        model.turned([(0.16, 1), (0, 1)], entity.box, Paint(darker(accent, 0.14)))
    elif entity.shape in FURNITURE:
        FURNITURE[entity.shape](model, entity, rgb)
    else:
        if tinted and (accent == entity.category.rgb or max(accent) - min(accent) > 0.2):
            # A trim of another colour would compete with the tint.
            accent = rgb if accent == entity.category.rgb else darker(rgb, 0.25)
        parts.build(
            model,
            "plain_box" if branded and entity.shape == "box" else _variety(entity),
            entity.size,
            rgb,
            accent,
            opaque=tinted,
            square=entity.form == "square",
            fill=entity.fill,
            contents=None if tinted else _named_contents(entity),
        )
        for model.leaf, lid in enumerate(entity.fittings.leaves):
            _lid(model, entity, lid.box, rgb)
        model.leaf = None
    if entity.shape == "plant":
        _foliage(model, entity, rgb)
    for mark in entity.marks:
        _print(model, entity, mark, rgb, "printed")
    for tag in entity.tags:
        _print(model, entity, tag.mark, rgb, "")
    packaged = entity.category.product and entity.shape == entity.category.shape
    if branded and not (look.cut or entity.category.furniture):
        for mark in _unstated_packaging(entity, packaged=bool(packaged)):
            _print(model, entity, mark, rgb, "")
    elif packaged and entity.category.product and not entity.marks:
        label = decal(Print("package", entity.category.product.upper()), entity.shape, entity.size)
        ink = rgb if tinted or max(rgb) - min(rgb) > 0.3 else accent
        _print(model, entity, label, ink, "")
    if entity.wear and not look.cut:
        add_wear(model, entity, rgb)
    return model


def _named_contents(entity: Entity) -> RGB | None:
    """The colour of what its label says that it holds."""
    fronts = (mark.content for mark in entity.marks if not mark.content.on_back)
    return content_colour(" ".join(front.headline or "" for front in fronts).lower().split())


def _unstated_packaging(entity: Entity, *, packaged: bool) -> tuple[Mark, ...]:
    """Artwork for each side of a package on which the pack prints nothing. It states no facts."""
    printed = {mark.content.on_back for mark in entity.marks}
    if not (packaged or any(mark.content.style == "packaging" for mark in entity.marks)):
        return ()
    name = (entity.category.product or "").title()
    sides = [
        Print("packaging", "" if back else name, on_back=back) for back in {False, True} - printed
    ]
    return on_object(sides, entity.shape, entity.size, entity.form, filled=entity.fill is not None)


def _lid(model: Model, entity: Entity, box: Box, rgb: RGB) -> None:
    """Of the shape of the mouth that it shuts."""
    finish = {"chest": "wood", "backpack": "cloth"}.get(entity.shape, "gloss")
    paint, mouth = Paint(lighter(rgb, 0.08), finish), opening(entity.shape, entity.size)
    if entity.shape == "backpack":
        model.ball(box._replace(y0=box.y0 * 0.84, y1=box.y1 * 0.88, z0=box.z0 - 0.025), paint, 0.3)
    elif is_round_mouthed(entity.shape) and entity.form != "square":
        model.turned([(0, 0), (1, 0), (1, 1), (0, 1)], mouth._replace(z0=box.z0, z1=box.z1), paint)
    else:
        model.box(box, paint)


def _variety(entity: Entity) -> str:
    width, depth, height = entity.size
    if entity.shape == "lid" and math.isclose(width, depth):
        return "round_lid"
    if entity.shape == "lamp" and height > 1:
        return "floor_lamp"
    return "armchair" if entity.shape == "sofa" and width < 1.1 else entity.shape


def _on_the_slices(mark: Mark) -> Mark:
    x, y, z = mark.centre
    return replace(mark, centre=(x, y, min(z, _SLICES_HIGH))) if mark.face == "top" else mark


def _foliage(model: Model, entity: Entity, rgb: RGB) -> None:
    width, _, height = entity.size
    rng, soil = Random(entity.key), np.array([0.0, 0.0, height * 0.28])
    blade = np.array([(0.0, 0.02), (0.3, 0.8), (0.6, 1.0), (0.85, 0.55), (1.0, 0.0)])
    count = 26 if height > 0.8 else 14
    for index in range(count):
        rise = (index + 0.5) / count
        length = width * rng.uniform(0.4, 0.52)
        base = soil + np.array([0.0, 0.0, (height * 0.72 - length * 0.75) * rise])
        frame = Frame.at(base, index * 2.4, 0.35 + rise * 0.75 + rng.uniform(-0.15, 0.15))
        grid = np.array(
            [
                [
                    (
                        side * half * length * 0.22,
                        along * length,
                        (abs(side) * half * 0.06 - along**2 * 0.25) * length,
                    )
                    for side in (-1, 0, 1)
                ]
                for along, half in blade
            ]
        )
        paint = Paint(
            darker(lighter(rgb, rng.choice((0, 0.08, 0.16))), 0.2 * (rise < 0.4)), "gloss"
        )
        points = frame.apply(grid.reshape(-1, 3)).reshape(grid.shape)
        model.surface(points, paint, closed=False)
        model.surface(points[:, ::-1], paint, closed=False)
    model.tube([vec(soil), (0.0, 0.0, height * 0.8)], width * 0.014, Paint(darker(rgb, 0.35)))


def _print(model: Model, entity: Entity, mark: Mark, ink: RGB, when: str) -> None:
    aspect = mark.aspect
    paper = ink if entity.tint and is_page(entity.shape) else None
    kind = "artwork" if mark.content.designed else "print"
    kind = "decal" if mark.content.style in ("mold_patch", "pattern") else kind
    picture = Picture(
        object() if mark.content.image else (mark.content, aspect, ink, paper),
        lambda: label_picture(mark.content, aspect, ink, paper),
    )
    paint = Paint(WHITE, kind, when, picture)
    xs = np.linspace(-mark.width / 2, mark.width / 2, 9 if mark.radius else 2)
    ys = np.zeros_like(xs)
    if mark.radius:
        wide = (
            max(mark.radius, entity.size[0] / 2 + 0.001)
            if entity.shape == "squeeze_bottle"
            else mark.radius
        )
        ys = mark.radius * (1 - np.sqrt(1 - (xs / wide) ** 2))
    grid = np.array(
        [
            np.column_stack([xs, ys, np.full_like(xs, z)])
            for z in (-mark.height / 2, mark.height / 2)
        ]
    )
    model.leaf = 0 if mark.on_leaf else None
    piece = model.surface(
        mark.frame.apply(grid.reshape(-1, 3)).reshape(grid.shape), paint, closed=False
    )
    model.leaf = None
    piece.uv = np.array([(x / mark.width + 0.5, v) for v in (1.0, 0.0) for x in xs])
    if mark.content.style == "package" and mark.face == "front":
        model.pieces[None].append(replace(piece, vertices=piece.vertices * (-1, -1, 1)))
    if mark.sign:
        x, y, z = mark.centre
        board = Box.standing(
            (mark.width + 0.02, 0.012, mark.height + 0.02), x, y + 0.007, z - mark.height / 2 - 0.01
        )
        model.box(board, Paint(from_hex("#33363b"), when=when))
        for side in (-1, 1):
            post = side * min(mark.width, entity.size[0]) * 0.3
            foot = entity.size[2] * 0.9
            model.box(
                Box(post - 0.006, y + 0.013, foot, post + 0.006, y + 0.025, z),
                STEEL._replace(when=when),
            )


def contact_shadow(model: Model, entity: Entity) -> None:
    width, depth, height = entity.size
    margin = min(0.012 + height * 0.14, 0.05) + 0.1 * min(width, depth)
    area = Box.standing((width, depth, 0.0)).grown(margin)
    boxy = height < 0.04 < min(width, depth) / 2 or entity.shape in (
        "box",
        "carton",
        "crate",
        "gift",
        "case",
    )
    round_ = not boxy or entity.shape in ("plate", "pizza", "steak")
    corners = [(area.x0, area.y0), (area.x1, area.y0), (area.x1, area.y1), (area.x0, area.y1)]
    model.quad(
        [(x, y, min(0.0006, height / 3)) for x, y in corners],
        Paint(
            WHITE,
            f"shadow {'faint' if height < 0.025 else 'round' if round_ else 'square'}",
            "resting",
        ),
    )
