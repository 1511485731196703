"""Chips, cracks, stains, mould and dents.

Each is a picture projected from where a wearer looks onto a second skin over the thing, so it
follows any shape.
"""

import math
from collections.abc import Callable
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from egoworld.catalogue import RGB
from egoworld.geometry import Point, rotation
from egoworld.render.mesh import WHITE, Model, Paint, face_normals
from egoworld.render.textures import Picture
from egoworld.scene.entity import Entity
from taskpacks.schema.world import Wear

_PX = 256
_LIFT = 0.0005


def add_wear(model: Model, entity: Entity, rgb: RGB) -> None:
    assert entity.wear is not None
    wear, (width, depth, height) = entity.wear, entity.size
    flat = height < 0.5 * depth
    view = rotation(pitch=-1.0 if flat else -0.3)
    pieces = [piece for piece in model.pieces[None] if piece.paint.when in ("", "printed")]
    points = np.concatenate([piece.vertices for piece in pieces])
    seen = (points @ view)[:, [0, 2]] * (1, -1)
    middle, span = (seen.min(axis=0) + seen.max(axis=0)) / 2, np.ptp(seen, axis=0).max() * 1.04
    edge = points[np.argmax(points / entity.size @ (0.1, -1.0, 0.25 if flat else 2.5))]
    place = (edge @ view)[[0, 2]] * (1, -1)
    if wear != "chipped":
        place = np.subtract(middle, (0.06 * width, 0.0))
    x, y = (((place - middle) / span + 0.5) * _PX).tolist()
    radius = float(np.ptp(seen, axis=0).min() / span) * _PX * (0.3 if flat else 0.33)
    dark = max(rgb) < 0.45
    picture = Picture(
        (wear, round(x), round(y), round(radius), dark),
        lambda: _picture(wear, (round(x), round(y)), round(radius), dark),
    )
    for piece in pieces:
        across = face_normals(piece.vertices, piece.faces)
        facing = across @ view[:, 1] < 0
        if not flat:
            # It is on the near wall, and so not on the inside of the far one.
            facing &= piece.vertices[piece.faces, 1].min(axis=1) < depth * 0.1
        if facing.any():
            uv = ((piece.vertices @ view)[:, [0, 2]] * (1, -1) - middle) / span + 0.5
            lifted = piece.vertices + piece.normals() * _LIFT
            model.add(lifted, piece.faces[facing], Paint(WHITE, "decal", picture=picture), uv=uv)


def _picture(wear: Wear, at: Point, radius: float, dark: bool) -> Image.Image:
    picture = Image.new("RGBA", (_PX, _PX), (70, 60, 50, 0))
    softness = _MARKS[wear](ImageDraw.Draw(picture), at, radius, dark, Random(wear))
    return picture.filter(ImageFilter.GaussianBlur(softness))


def _blob(at: Point, radius: float, rng: Random, ragged: float, corners: int = 18) -> list[Point]:
    turns = (step * math.tau / corners for step in range(corners))
    return [
        (at[0] + reach * math.cos(turn), at[1] + reach * math.sin(turn))
        for turn in turns
        for reach in [radius * rng.uniform(1 - ragged, 1 + ragged)]
    ]


def _chip(draw: ImageDraw.ImageDraw, at: Point, radius: float, _: bool, rng: Random) -> float:
    draw.polygon(_blob(at, radius * 0.6, rng, 0.3, 9), (196, 168, 128, 255), (58, 44, 34, 255), 3)
    draw.polygon(_blob(at, radius * 0.3, rng, 0.35, 7), (132, 104, 76, 255))
    return 0.5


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
    draw.polygon(_blob(at, radius * 0.75, rng, 0.22), (*ink, 185), (*ink, 235), 3)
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
    x, y = at
    left, right = (x - radius * 1.05, y + radius * 0.22), (x + radius * 1.05, y - radius * 0.25)
    draw.polygon([left, (x - radius * 0.2, y - radius * 0.75), right], (10, 10, 14, 125))
    draw.polygon([left, right, (x + radius * 0.2, y + radius * 0.65)], (255, 255, 255, 115))
    draw.line([left, (x, y + rng.uniform(2, 5)), right], (12, 12, 14, 220), 5)
    return 2.2


_MARKS: dict[Wear, Callable[[ImageDraw.ImageDraw, Point, float, bool, Random], float]] = {
    "chipped": _chip,
    "cracked": _crack,
    "stained": _stain,
    "mouldy": _mould,
    "dented": _dent,
}
