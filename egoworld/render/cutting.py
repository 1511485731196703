"""Food once it is cut. The pieces come from its own model, so each food still looks like itself."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import darker, mix
from egoworld.geometry import Array, Box, Frame, Vec, rotation
from egoworld.render import parts
from egoworld.render.mesh import Model, Paint, Piece

# These come apart into small things of their own shape.
_FLORETS = ("broccoli", "salad")
_CORED = ("apple", "pear", "citrus", "lemon", "tomato", "cucumber", "onion", "pepper", "carrot")
_LAYERED = ("burger", "sandwich", "pizza", "steak", "cake")
_SLICES = 3


def cut_up(model: Model, shape: str, size: Vec, skin: RGB, flesh: RGB, *, wholly: bool) -> None:
    """Its left end stays in one piece, unless it is `wholly` in slices."""
    if shape in _FLORETS:
        _florets(model, shape, size, skin, flesh)
    else:
        _slices(model, shape, size, skin, flesh, wholly=wholly)
    # It must not spread over its neighbours.
    spread = Box.around(np.concatenate([piece.vertices for piece in model.pieces[None]]))
    scale = min(1.0, 1.15 * size[0] / spread.size[0], 1.15 * size[1] / spread.size[1])
    for piece in model.pieces[None]:
        piece.vertices = (piece.vertices - (*spread.centre[:2], spread.z0)) * scale


def _slices(model: Model, shape: str, size: Vec, skin: RGB, flesh: RGB, *, wholly: bool) -> None:
    width, depth, height = size
    flat = height < 0.45 * depth and not wholly
    whole = Model(fine=model.fine)
    parts.build(whole, shape, (width, depth, max(height, depth * 0.7 * wholly)), skin, flesh)
    thick = width * 0.17 if flat else min(0.016, width * 0.13)
    count = _SLICES + 2 * wholly
    start = -thick * count / 2 if wholly else width * (0.42 - 0.17 * _SLICES) if flat else -thick
    cuts = [start + thick * step for step in range(count + 1)]
    cuts[-1] = math.inf if flat else cuts[-1]
    if not wholly:
        _lay(
            model, _between(whole, -math.inf, start, flesh, shape), Frame.at((-width * 0.06, 0, 0))
        )
    for index, (left, right) in enumerate(pairwise(cuts)):
        pieces = _between(whole, left, right, flesh, shape)
        if flat:
            frame = Frame.at((width * 0.05 * index, 0, 0), yaw=0.07 * (-1) ** index)
        elif pieces:
            # It has toppled onto the one before, and shows its face.
            points = np.concatenate([piece.vertices for piece in pieces])
            turn = rotation(0.12 * (-1) ** index, roll=-1.15)
            lying = Box.around(points @ turn.T)
            first = -width / 2 + lying.size[0] / 2 if wholly else start + lying.size[0] * 0.3
            last = max(width * 0.58 - lying.size[0] / 2, first + 0.012 * count)
            x = first + (last - first) * index / (count - 1)
            frame = Frame(np.array([x - lying.centre[0], 0.0, -lying.z0]), turn)
        else:
            continue
        _lay(model, pieces, frame)


def _florets(model: Model, shape: str, size: Vec, skin: RGB, flesh: RGB) -> None:
    width, depth, _ = size
    small = (width * 0.4, depth * 0.4, width * 0.4 * (0.5 if shape == "salad" else 1))
    for index in range(6):
        floret, turn = Model(), index * math.tau / 5
        parts.build(floret, shape, small, skin, flesh)
        out = 0.17 * (index < 5)
        at = (-math.sin(turn) * width * out, math.cos(turn) * depth * out, small[1] * 0.4)
        _lay(model, floret.pieces[None], Frame.at(at, turn, -1.25 if out else -0.3))


def _lay(model: Model, pieces: list[Piece], frame: Frame) -> None:
    model.pieces[None] += [replace(piece, vertices=frame.apply(piece.vertices)) for piece in pieces]


def _between(whole: Model, left: float, right: float, flesh: RGB, shape: str) -> list[Piece]:
    """What lies between two cuts across x, with its cut faces."""
    section = Model()
    for index, piece in enumerate(whole.pieces[None]):
        kept, rims = piece, []
        for at, way in ((left, -1.0), (right, 1.0)):
            if math.isfinite(at):
                kept, rim = _clipped(kept, at, way)
                rims.append((rim, way))
        if len(kept.faces):
            section.pieces[None].append(kept)
            # Layered food shows its layers, and other food its flesh.
            inside = piece.paint.rgb if shape in _LAYERED else flesh
            for rim, way in rims if shape != "melon" or index == 0 else ():
                _face(
                    section, rim + np.array([way * index * 1e-4, 0, 0]), way, piece, inside, shape
                )
    return section.pieces[None]


def _clipped(piece: Piece, at: float, way: float) -> tuple[Piece, Array]:
    """Without what lies beyond a cut, and the points at which the cut meets its edges."""
    beyond = (piece.vertices[:, 0] - at) * way
    rows = np.column_stack([piece.vertices, piece.shade])
    outside = (beyond > 0)[piece.faces]
    faces = piece.faces[~outside.any(axis=1)].tolist()
    made: dict[tuple[int, int], int] = {}
    for corners in piece.faces[outside.any(axis=1) & ~outside.all(axis=1)].tolist():
        polygon = []
        for start, end in pairwise([*corners, corners[0]]):
            polygon += [start] * bool(beyond[start] <= 0)
            if (beyond[start] > 0) != (beyond[end] > 0):
                edge = (min(start, end), max(start, end))
                polygon.append(made.setdefault(edge, len(rows) + len(made)))
        faces += [[polygon[0], *pair] for pair in pairwise(polygon[1:])]
    start, end = np.array(list(made), dtype=int).reshape(-1, 2).T
    share = (beyond[start] / (beyond[start] - beyond[end]))[:, None]
    rim = rows[start] + share * (rows[end] - rows[start])
    used, renumbered = np.unique(np.array(faces, dtype=int), return_inverse=True)
    rows = np.concatenate([rows, rim])[used]
    kept = replace(piece, vertices=rows[:, :3], shade=rows[:, 3], faces=renumbered.reshape(-1, 3))
    return kept, rim[:, :3]


def _face(model: Model, rim: Array, way: float, piece: Piece, flesh: RGB, shape: str) -> None:
    if len(rim) < 3:
        return
    middle = (rim.min(axis=0) + rim.max(axis=0)) / 2
    spokes = rim - middle
    spokes = spokes[np.argsort(way * np.arctan2(spokes[:, 2], spokes[:, 1]))]
    core = mix(darker(flesh, 0.12), piece.paint.rgb, 0.12) if shape in _CORED else flesh
    for outer, inner, rgb in ((1.0, 0.9, piece.paint.rgb), (0.9, 0.42, flesh), (0.42, 0.0, core)):
        model.surface(np.array([middle + spokes * outer, middle + spokes * inner]), Paint(rgb))
