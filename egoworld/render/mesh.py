"""A small modelling kit: boxes, turned and swept forms, gathered into few meshes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egoworld.catalogue import RGB
from egoworld.geometry import Array, Box
from egoworld.render.textures import Picture

Faces = NDArray[np.int64]
WHITE: RGB = (1.0, 1.0, 1.0)

# Each side of a box, as indices into `Box.corners`, anticlockwise from outside.
_BOX_SIDES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
_BOX_FACES = np.concatenate([np.array([(0, 1, 2), (0, 2, 3)]) + 4 * side for side in range(6)])
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
_CURVE = math.radians(14)
_CREASE = math.radians(50)


class Paint(NamedTuple):
    rgb: RGB
    finish: str = "matte"
    """A plain finish (matte, gloss, metal, glass or glow), or the name of a picture."""
    when: str = ""
    """`on`, `off`, `open`, `shut`, `printed` or `bare`, for a part that shows only then."""
    picture: Picture | None = None
    """One made for this thing. The finish then says only how it is lit."""


@dataclass
class Piece:
    vertices: Array
    faces: Faces
    paint: Paint
    shade: Array
    """From 0 to 1 at each vertex: soft shadow, painted on."""
    uv: Array | None = None
    smooth: Array | None = None
    """Its normals, where its faces don't give them."""

    def normals(self) -> Array:
        if self.smooth is not None:
            return self.smooth
        across = face_normals(self.vertices, self.faces)
        return vertex_normals(self.faces, across, len(self.vertices))

    def mirrored(self) -> "Piece":
        return replace(self, vertices=self.vertices * (-1, 1, 1), faces=self.faces[:, ::-1])


def _cross(first: Array, second: Array) -> Array:
    """Several times quicker than NumPy's, on arrays as small as these."""
    return first[:, _NEXT] * second[:, _LAST] - first[:, _LAST] * second[:, _NEXT]


def face_normals(vertices: Array, faces: Faces) -> Array:
    """Each is twice as long as its face is large."""
    corners = vertices[faces]
    return _cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def vertex_normals(faces: Faces, across: Array, count: int) -> Array:
    each = np.repeat(across, 3, axis=0).T
    sums = np.column_stack([np.bincount(faces.ravel(), axis, count) for axis in each])
    lengths = np.sqrt((sums * sums).sum(axis=1, keepdims=True))
    return np.where(lengths > 1e-14, sums / np.maximum(lengths, 1e-14), (0.0, 0.0, 1.0))


@cache
def _grid_faces(rows: int, columns: int, *, closed: bool) -> Faces:
    index = np.arange(rows * columns).reshape(rows, columns)
    onward = np.roll(index, -1, axis=1)
    keep = slice(None) if closed else slice(-1)
    a, b, c, d = (
        part[:, keep].ravel() for part in (index[:-1], onward[:-1], onward[1:], index[1:])
    )
    return np.concatenate([np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)])


@dataclass
class Model:
    """The pieces of one thing, by the leaf that they move with; None is the thing's own body."""

    pieces: dict[int | None, list[Piece]] = field(default_factory=lambda: defaultdict(list))
    leaf: int | None = None
    """Where new pieces go."""
    fine: bool = False
    """Whether it may be seen from close up, and so needs rounder curves."""

    def add(
        self,
        vertices: ArrayLike,
        faces: Faces,
        paint: Paint,
        shade: ArrayLike = 1.0,
        uv: Array | None = None,
    ) -> Piece:
        points = np.asarray(vertices, dtype=float).reshape(-1, 3)
        shades = np.empty(len(points))
        shades[:] = np.ravel(shade)
        self.pieces[self.leaf].append(piece := Piece(points, faces, paint, shades, uv))
        return piece

    def box(self, box: Box, paint: Paint, foot: float = 0.86) -> Piece:
        """Its sides darken towards their foot."""
        points = box.corners()[_BOX_SIDES.ravel()]
        return self.add(points, _BOX_FACES, paint, np.where(points[:, 2] > box.z0, 1.0, foot))

    def lining(self, box: Box, paint: Paint, open_side: int, depth_shade: float = 0.62) -> None:
        """The inside of a box, open at the front (2) or top (5), and darker away from there."""
        points = box.corners()[np.delete(_BOX_SIDES, open_side, axis=0).ravel()]
        deep = points[:, 1] > box.y0 if open_side == 2 else points[:, 2] < box.z1
        self.add(points, _BOX_FACES[:10, ::-1], paint, np.where(deep, depth_shade, 0.98))

    def quad(
        self, corners: ArrayLike, paint: Paint, uv: ArrayLike = ((0, 1), (1, 1), (1, 0), (0, 0))
    ) -> Piece:
        """Anticlockwise from the picture's bottom left."""
        return self.add(corners, _BOX_FACES[:2], paint, uv=np.asarray(uv, dtype=float))

    def surface(
        self, grid: Array, paint: Paint, shade: ArrayLike = 1.0, *, closed: bool = True
    ) -> Piece:
        """Rows of points from the bottom up, each anticlockwise seen from above."""
        return self.add(grid, _grid_faces(*grid.shape[:2], closed=closed), paint, shade)

    def turned(
        self,
        profile: Sequence[tuple[float, float]],
        box: Box,
        paint: Paint,
        axis: int = 2,
        squareness: float = 1.0,
    ) -> Piece:
        """Radius and height pairs, as shares of the box, turned about one of its axes."""
        rows = [profile[0]]
        for before, here, after in zip(profile, profile[1:], profile[2:], strict=False):
            bend = _bend(before, here, after, box.size, axis)
            if self.fine and _CURVE < bend <= _CREASE:
                rows += [_towards(here, before), _towards(here, after)]
            else:
                rows += [here] * (2 if bend > _CREASE else 1)
        radii, heights = np.array([*rows, profile[-1]]).T
        first, second = (axis + 1) % 3, (axis + 2) % 3
        # An open profile continues another, and a seam would show if their sides differed.
        girth = max(box.size[first], box.size[second]) * (1 if radii[0] else radii.max())
        count = 16 if squareness < 1 else 8 if girth < 0.035 else 14 if girth < 0.13 else 20
        count += 8 * self.fine
        turn = (np.arange(count) + 0.5 * (squareness < 1)) * math.tau / count
        grid = np.empty((len(radii), count, 3))
        for index, wave in ((first, np.cos(turn)), (second, np.sin(turn))):
            outline = np.sign(wave) * np.abs(wave) ** squareness
            grid[..., index] = box.centre[index] + radii[:, None] * outline * box.size[index] / 2
        grid[..., axis] = box[axis] + heights[:, None] * box.size[axis]
        height = (grid[..., 2] - grid[..., 2].min()) / max(float(np.ptp(grid[..., 2])), 1e-9)
        dark = min(0.22, box.size[2] * 3)
        return self.surface(grid, paint, 1 - dark * np.maximum(0.0, 1 - height * 1.7))

    def ball(self, box: Box, paint: Paint, squareness: float = 1.0) -> Piece:
        """An ellipsoid or, with less squareness, a cushion."""
        rings = 5 if max(box.size) < 0.04 else 8
        latitude = np.linspace(-math.pi / 2, math.pi / 2, rings)
        radii = np.abs(np.cos(latitude)) ** squareness
        radii[[0, -1]] = 0.0
        heights = 0.5 + np.sign(latitude) * np.abs(np.sin(latitude)) ** squareness / 2
        return self.turned(
            list(zip(radii, heights, strict=True)), box, paint, squareness=squareness
        )

    def tube(self, path: ArrayLike, radii: ArrayLike, paint: Paint, sides: int = 7) -> Piece:
        points = np.asarray(path, dtype=float)
        if self.fine and len(points) > 3:
            points, sides = _rounded(_rounded(points)), sides + 3
        widths = np.asarray(radii, dtype=float).ravel()
        widths = np.interp(np.linspace(0, 1, len(points)), np.linspace(0, 1, len(widths)), widths)
        along = np.concatenate([points[1:], points[-1:]]) - np.concatenate(
            [points[:1], points[:-1]]
        )
        along /= np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-12)
        u = _cross(along, np.eye(3)[[np.argmin(np.abs(along).max(axis=0))]])
        u /= np.maximum(np.linalg.norm(u, axis=1, keepdims=True), 1e-12)
        turn = (np.arange(sides) * math.tau / sides)[None, :, None]
        spokes = np.cos(turn) * u[:, None] + np.sin(turn) * _cross(along, u)[:, None]
        rings = points[:, None] + widths[:, None, None] * spokes
        caps = [
            np.tile(points[end] + way * along[end] * widths[end] * 0.4, (1, sides, 1))
            for end, way in ((0, -1), (-1, 1))
        ]
        return self.surface(np.concatenate([caps[0], rings, caps[1]]), paint)

    def slab(self, outline: ArrayLike, bottom: float, top: float, paint: Paint) -> Piece:
        """An anticlockwise outline, all of it visible from its middle, given thickness."""
        edge = np.asarray(outline, dtype=float)
        middle = np.tile(edge.mean(axis=0), (len(edge), 1))
        levels = [
            (middle, bottom),
            (edge, bottom),
            (edge, bottom),
            (edge, top),
            (edge, top),
            (middle, top),
        ]
        grid = np.array([np.column_stack([ring, np.full(len(ring), z)]) for ring, z in levels])
        return self.surface(grid, paint, np.where(grid[..., 2] > bottom, 1.0, 0.8))


def _rounded(path: Array) -> Array:
    """With each corner cut off, as in Chaikin's curves."""
    cuts = path[:-1, None] + np.diff(path, axis=0)[:, None] * np.array([[0.25], [0.75]])
    return np.concatenate([path[:1], cuts.reshape(-1, 3)[1:-1], path[-1:]])


def _towards(here: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    """A short way along the profile, to take the edge off a bend."""
    share = min(0.25, 0.1 / max(math.dist(here, other), 1e-9))
    return (here[0] + (other[0] - here[0]) * share, here[1] + (other[1] - here[1]) * share)


def _bend(
    before: tuple[float, float],
    here: tuple[float, float],
    after: tuple[float, float],
    size: Sequence[float],
    axis: int,
) -> float:
    across, along = size[(axis + 1) % 3] / 2, size[axis]
    first = math.atan2((here[1] - before[1]) * along, (here[0] - before[0]) * across)
    second = math.atan2((after[1] - here[1]) * along, (after[0] - here[0]) * across)
    return abs((second - first + math.pi) % math.tau - math.pi)
