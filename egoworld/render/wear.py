"""Chips, cracks, stains, mould and dents.

Each is a picture projected from where a wearer looks onto a second skin over the thing, so it
follows any shape. A chip or a dent also bends the thing itself.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from egoworld.catalogue import RGB
from egoworld.geometry import Array, Point, rotation
from egoworld.render.mesh import WHITE, Model, Paint, Piece, face_normals
from egoworld.render.textures import Picture
from egoworld.scene.entity import Entity
from egoworld.scene.marks import written_corners
from taskpacks.schema.world import Wear

_PX = 256
_LIFT = 0.0005
_LARGEST_STAIN = 0.035


def add_wear(model: Model, entity: Entity, rgb: RGB) -> None:
    assert entity.wear is not None
    wear, (_, depth, height) = entity.wear, entity.size
    flat = height < 0.5 * depth
    view = rotation(pitch=-1.0 if flat else -0.3)
    points = np.concatenate([piece.vertices for piece in model.pieces[None]])
    seen = (points @ view)[:, [0, 2]] * (1, -1)
    middle, span = (seen.min(axis=0) + seen.max(axis=0)) / 2, np.ptp(seen, axis=0).max() * 1.04

    def projected(points: Array) -> Array:
        return np.asarray((((points @ view)[..., [0, 2]] * (1, -1) - middle) / span + 0.5) * _PX)

    radius = float(np.ptp(seen, axis=0).min()) * 0.3
    (x, y), spared = projected(np.array([0.0, -depth / 2 * (not flat), height / 2])).tolist(), None
    if fronts := [mark for mark in entity.marks if not mark.content.on_back]:
        # It keeps off the print, which must stay as legible as `Sight` says.
        text = projected(np.vstack([mark.frame.apply(written_corners(mark)) for mark in fronts]))
        spared = (*text.min(axis=0).round().tolist(), *text.max(axis=0).round().tolist())
        top, bottom = np.sort(projected(points)[:, 1])[[0, -1]].tolist()
        low, high = max((top + 20, spared[1]), (spared[3], bottom), key=lambda b: b[1] - b[0])
        y, radius = (low + high) / 2, min(radius, max(high - low, 40) * 0.6 * span / _PX)
    if wear == "stained":
        radius = min(radius, _LARGEST_STAIN)
    if wear in ("chipped", "dented"):
        radius = min(radius, 0.028 if flat else 0.02) if wear == "chipped" else radius * 1.25
        site, push = _blow(model, entity, points, radius, flat=flat)
        model.pieces[None] = [_struck(piece, site, push, radius) for piece in model.pieces[None]]
        x, y = projected(site + push * 0.6).tolist()
    look = (wear, (round(x), round(y)), round(radius / span * _PX), max(rgb) < 0.45, spared)
    paint = Paint(WHITE, "decal", picture=Picture(look, lambda: _picture(*look)))
    for piece in [piece for piece in model.pieces[None] if piece.paint.when in ("", "printed")]:
        facing = face_normals(piece.vertices, piece.faces) @ view[:, 1] < 0
        if not flat:
            # It is on the near wall, and so not on the inside of the far one.
            facing &= piece.vertices[piece.faces, 1].min(axis=1) < depth * 0.1
        if facing.any():
            lifted = piece.vertices + piece.normals() * _LIFT
            skin = model.add(lifted, piece.faces[facing], paint, uv=projected(piece.vertices) / _PX)
            skin.smooth = piece.normals()


def _blow(
    model: Model, entity: Entity, points: Array, radius: float, *, flat: bool
) -> tuple[Array, Array]:
    """Where it was struck and how far that went in: at the near rim, or high on the near left."""
    if entity.wear == "chipped":
        site = points[np.argmax(points / entity.size @ (0.1, -1.0, 0.25 if flat else 2.5))]
        return site, np.array([0.0, 0.75, 0.0] if flat else [0.0, 0.0, -0.75]) * radius
    body = model.pieces[None][0].vertices
    x, y, _ = body[np.argmax(body[:, :2] @ (-0.75, -0.65))]
    return np.array([x, y, body[:, 2].max() * 0.78]), np.array([0.34, 0.3, -0.16]) * radius


def _struck(piece: Piece, site: Array, push: Array, radius: float) -> Piece:
    """Its faces there are split until they are small enough to bend."""
    uv = piece.uv if piece.uv is not None else np.zeros((len(piece.vertices), 2))
    rows, faces = np.column_stack([piece.vertices, piece.normals(), uv, piece.shade]), piece.faces
    while len(faces) < 900:
        corners = rows[faces, :3]
        longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
        off = np.linalg.norm(site - np.clip(site, corners.min(axis=1), corners.max(axis=1)), axis=1)
        split = (off < radius) & (longest > radius / 2.5)
        if not split.any():
            break
        # Each is halved across its longest edge.
        sides = np.linalg.norm(corners - np.roll(corners, -1, axis=1), axis=2)[split]
        order = (sides.argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(faces[split], order, axis=1).T
        new = len(rows) + np.arange(len(a))
        rows = np.concatenate([rows, (rows[a] + rows[b]) / 2])
        halves = [np.column_stack([a, new, c]), np.column_stack([new, b, c])]
        faces = np.concatenate([faces[~split], *halves])
    offsets = rows[:, :3] - site
    distance = np.linalg.norm(offsets, axis=1, keepdims=True) + 1e-9
    nearness = np.maximum(0, 1 - distance / radius)
    normals = rows[:, 3:6] - offsets / distance * (nearness > 0) * 0.8
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-9)
    # A label gives a little less, and so stays above what it is stuck to.
    vertices = rows[:, :3] + nearness * push * (0.8 if piece.paint.picture else 1.0)
    return replace(
        piece, vertices=vertices, faces=faces, uv=rows[:, 6:8], shade=rows[:, 8], smooth=normals
    )


def _picture(
    wear: Wear, at: Point, radius: float, dark: bool, spared: tuple[float, ...] | None
) -> Image.Image:
    clear = (70, 60, 50, 0)
    picture = Image.new("RGBA", (_PX, _PX), clear)
    softness = _MARKS[wear](draw := ImageDraw.Draw(picture), at, radius, dark, Random(wear))
    if spared:
        draw.rectangle(spared, clear)
    return picture.filter(ImageFilter.GaussianBlur(softness))


def _blob(at: Point, radius: float, rng: Random, ragged: float, corners: int = 18) -> list[Point]:
    turns = (step * math.tau / corners for step in range(corners))
    return [
        (at[0] + reach * math.cos(turn), at[1] + reach * math.sin(turn))
        for turn in turns
        for reach in [radius * rng.uniform(1 - ragged, 1 + ragged)]
    ]


def _chip(draw: ImageDraw.ImageDraw, at: Point, radius: float, _: bool, rng: Random) -> float:
    """The bare body shows around the notch."""
    draw.polygon(
        _blob(at, radius * 0.72, rng, 0.22, 11), (186, 158, 120, 255), (96, 76, 56, 255), 2
    )
    return 0.6


def _crack(draw: ImageDraw.ImageDraw, at: Point, radius: float, dark: bool, rng: Random) -> float:
    ink = (232, 226, 214, 255) if dark else (34, 28, 24, 255)

    def run(start: Point, heading: float, steps: int, width: int) -> None:
        for step in range(steps):
            turn = heading + rng.uniform(0.25, 0.7) * (-1) ** step
            end = (start[0] + math.cos(turn) * radius / 4, start[1] + math.sin(turn) * radius / 4)
            draw.line((start, end), ink, width)
            if width > 3 and step in (4, 7):
                run(end, heading + (0.8 if step == 4 else -0.9), 4, 3)
            start = end

    run((at[0] + radius * 0.3, at[1] - radius * 1.5), 1.75, 12, 4)
    return 0.5


def _stain(draw: ImageDraw.ImageDraw, at: Point, radius: float, dark: bool, rng: Random) -> float:
    ink = (206, 184, 140) if dark else (92, 52, 24)
    turns = np.linspace(0, math.tau, 72)
    waves = sum(np.sin(turns * n + rng.uniform(0, math.tau)) * 0.3 / n for n in (2, 3, 5, 8))
    edge = radius * 0.68 * (1 + waves) * np.exp(1j * turns) + complex(*at)
    draw.polygon([(point.real, point.imag) for point in edge], (*ink, 125), (*ink, 195), 3)
    for _ in range(5):
        turn = rng.uniform(0, math.tau)
        drop = (at[0] + radius * math.cos(turn), at[1] + radius * math.sin(turn))
        draw.circle(drop, radius * rng.uniform(0.07, 0.16), (*ink, 200))
    return 1.5


def _mould(draw: ImageDraw.ImageDraw, at: Point, radius: float, _: bool, rng: Random) -> float:
    spots = [
        ((rng.gauss(at[0], radius * 0.45), rng.gauss(at[1], radius * 0.4)), rng.uniform(0.1, 0.26))
        for _ in range(13)
    ]
    for spot, size in spots:
        draw.polygon(_blob(spot, radius * (size + 0.09), rng, 0.15), (226, 232, 220, 235))
    for spot, size in spots:
        green = rng.choice(((64, 104, 88, 255), (92, 126, 104, 255), (44, 70, 64, 255)))
        draw.polygon(_blob(spot, radius * size, rng, 0.25), green)
    return 1.3


def _dent(draw: ImageDraw.ImageDraw, at: Point, radius: float, _: bool, rng: Random) -> float:
    """Two planes that meet in a crease: the upper in shade, and the lower catching the light."""
    left, kink, right, above, below = (
        (at[0] + x * radius, at[1] + (y + rng.uniform(-0.03, 0.03)) * radius)
        for x, y in ((-0.5, 0.16), (0.1, 0.08), (0.8, -0.22), (0.05, -0.36), (0.25, 0.4))
    )
    draw.polygon([left, above, right, kink], (10, 10, 14, 55))
    draw.polygon([left, kink, right, below], (255, 255, 255, 70))
    draw.line([left, kink, right], (20, 16, 16, 170), 2)
    return 0.8


_MARKS: dict[Wear, Callable[[ImageDraw.ImageDraw, Point, float, bool, Random], float]] = {
    "chipped": _chip,
    "cracked": _crack,
    "stained": _stain,
    "mouldy": _mould,
    "dented": _dent,
}
