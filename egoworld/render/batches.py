"""Gathering a model's pieces into as few meshes as can be.

MuJoCo's meshes have no vertex colours, so every plain colour is a cell of one palette texture, dark
at one end. A vertex's texture coordinates then choose both its colour and its shade, and a whole
piece of furniture is drawn in one or two calls.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egoworld.catalogue import RGB
from egoworld.geometry import Array
from egoworld.render.mesh import WHITE, Piece, face_normals, vertex_normals
from egoworld.render.textures import GRAINS, Picture, stock_picture

PLAIN = ("matte", "gloss", "glass", "clear", "pane", "glow")
MOST_VERTICES = 4096
"""Of one mesh, and also its most faces. No single piece has as many."""
_LEVELS = 64
_CELL = 4
_DARKEST = 0.3
_OPACITY = {"glass": 0.5, "clear": 0.33, "pane": 0.18, "shadow": 0.99, "decal": 0.99}


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: NDArray[np.float32]
    """About its centre, by which see-through meshes are sorted."""
    normals: NDArray[np.float32]
    uv: NDArray[np.float32]
    faces: NDArray[np.int32]
    centre: Array
    radius: float
    finish: str
    picture: Picture | None
    rgba: tuple[float, float, float, float]
    when: str


def palette() -> Image.Image:
    """Every colour, to 64 levels a channel: red and green across, and blue and shade down."""
    levels = np.linspace(0, 255, _LEVELS, dtype=np.float32)
    cells = np.empty((_LEVELS, _CELL, _LEVELS, _LEVELS, 3), dtype=np.uint8)
    for row, shade in enumerate((_DARKEST, _DARKEST, 1, 1)):
        shaded = (levels * shade).round()
        cells[:, row, ..., 0], cells[:, row, ..., 1] = shaded[:, None], shaded
        cells[:, row, ..., 2] = shaded[:, None, None]
    return Image.fromarray(cells.reshape(_LEVELS * _CELL, -1, 3))


def meshes_of(pieces: Sequence[Piece]) -> list[Mesh]:
    batches: dict[tuple[str, RGB, str, Picture | None], list[Piece]] = defaultdict(list)
    for piece in pieces:
        rgb, finish, when, picture = piece.paint
        finish = "gloss" if finish == "metal" else finish
        batches[finish, WHITE if finish in PLAIN else rgb, when, picture].append(piece)
    return [_mesh(part, *look) for look, batch in batches.items() for part in _split(batch)]


def _split(batch: list[Piece]) -> Iterator[list[Piece]]:
    start = size = 0
    for index, piece in enumerate(batch):
        own = max(len(piece.vertices), len(piece.faces))
        if size + own > MOST_VERTICES:
            yield batch[start:index]
            start, size = index, 0
        size += own
    yield batch[start:]


def _mesh(batch: list[Piece], finish: str, rgb: RGB, when: str, picture: Picture | None) -> Mesh:
    counts = [len(piece.vertices) for piece in batch]
    offsets = np.cumsum([0, *counts]).tolist()
    vertices = np.concatenate([piece.vertices for piece in batch])
    faces = np.concatenate([p.faces + at for p, at in zip(batch, offsets, strict=False)])
    across = face_normals(vertices, faces)
    normals = vertex_normals(faces, across, len(vertices))
    for piece, at in zip(batch, offsets, strict=False):
        if piece.smooth is not None:
            normals[at : at + len(piece.smooth)] = piece.smooth
    if finish in PLAIN:
        uv = _palette_uv(batch, counts, normals)
    elif finish in GRAINS:
        # Grain runs along a top, and up a side.
        (x, y, z), level = vertices.T, np.abs(normals).argmax(axis=1) == 2
        uv = np.column_stack([np.where(level, x, z), np.where(level, y, x + y)]) / GRAINS[finish]
    else:
        uv = np.concatenate([piece.uv for piece in batch if piece.uv is not None])
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    kind = finish.split()[0]
    return Mesh(
        vertices=(vertices - (low + high) / 2).astype(np.float32),
        normals=normals.astype(np.float32),
        uv=uv.astype(np.float32),
        faces=faces[(across * across).sum(axis=1) > 1e-24].astype(np.int32),
        centre=(low + high) / 2,
        radius=float(np.linalg.norm(high - low)) / 2,
        finish=kind,
        picture=None if finish in PLAIN else picture or stock_picture(finish),
        rgba=(*rgb, _OPACITY.get(kind, 1.0)),
        when=when,
    )


def _palette_uv(batch: list[Piece], counts: list[int], normals: Array) -> Array:
    cells = np.round(np.clip([piece.paint.rgb for piece in batch], 0, 1) * (_LEVELS - 1))
    red, green, blue = np.repeat(cells, counts, axis=0).T
    shade = np.concatenate([piece.shade for piece in batch])
    # Bands of light and dark that follow the surface's turn read as reflections.
    metal = np.repeat([piece.paint.finish == "metal" for piece in batch], counts)
    shade = shade * np.where(metal, 0.86 + 0.14 * np.cos(normals[:, 0] * 5 + normals[:, 1] * 2), 1)
    level = np.clip((shade - _DARKEST) / (1 - _DARKEST), 0, 1)
    return np.column_stack(
        [(red * _LEVELS + green + 0.5) / _LEVELS**2, (blue + (1.5 + level) / _CELL) / _LEVELS]
    )
