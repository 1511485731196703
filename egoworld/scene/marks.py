"""Where print goes on a thing."""

from dataclasses import replace

import numpy as np
from PIL import Image

from egoworld.geometry import Array, Vec, clamp
from egoworld.printing.content import Print
from egoworld.printing.layout import lay_out
from egoworld.scene.entity import Fittings, Mark
from egoworld.scene.fittings import opening
from taskpacks import InputError
from taskpacks.schema.world import Form

_PAGES = ("sheet", "clipboard", "card", "newspaper")
_BOARDS = ("noticeboard", "picture", "wall_tv", "monitor")
# Where the label of a round thing lies: its bottom and top, as shares of the thing's height.
LABEL_BANDS = {
    "bottle": (0.14, 0.56),
    "wine_bottle": (0.12, 0.5),
    "spray_bottle": (0.08, 0.48),
    "pump_bottle": (0.1, 0.6),
    "squeeze_bottle": (0.12, 0.62),
    "pill_bottle": (0.1, 0.72),
    "can": (0.1, 0.9),
    "aerosol": (0.1, 0.68),
    "jar": (0.1, 0.72),
    "shaker": (0.1, 0.68),
    "tub": (0.1, 0.82),
    "mug": (0.18, 0.82),
    "tumbler": (0.2, 0.8),
    "glass": (0.2, 0.8),
    "beaker": (0.15, 0.75),
    "pot": (0.15, 0.75),
    "bucket": (0.3, 0.8),
    "candle": (0.15, 0.7),
}
_FRONT_BANDS = {"carton": (0.08, 0.72), "jug": (0.1, 0.58), "bag": (0.18, 0.74)}
FILLABLE = (
    *("bottle", "wine_bottle", "spray_bottle", "pump_bottle", "squeeze_bottle", "pill_bottle"),
    *("jug", "jar", "shaker", "tub", "glass", "tumbler", "beaker"),
)
# The level part of a flat thing: its share of the width, and of the height.
_PATTERN_FIELDS = {"plate": (0.66, 0.44), "shirt": (0.6, 1.0)}
TAG_SIZE = (0.085, 0.05)
_NOTE = 0.076
_LIFT = 0.0008


def is_page(shape: str) -> bool:
    return shape in _PAGES


def turned_for_reading(size: Vec, content: Print) -> Vec:
    """A page lies in landscape, as the camera's frame does, unless its picture is upright."""
    if content.designed:
        return size
    long, short = max(size[:2]), min(size[:2])
    return (short, long, size[2]) if _aspect(content) < 1 else (long, short, size[2])


def _aspect(content: Print) -> float:
    if content.image is None:
        return 1.4 if content.rows else 2.6
    try:
        with Image.open(content.image) as image:
            return image.width / image.height
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{content.image}: cannot be read as a picture: {error}") from error


def written_corners(mark: Mark) -> Array:
    """In the mark's own frame, around what must be in view to read it."""
    x, z, unit = mark.width / 2, mark.height / 2, mark.height
    left, right, bottom, top = -x, x, -z, z
    if mark.content.designed and (text := lay_out(mark.content, mark.aspect).written):
        left, top, right, bottom = (
            -x + text[0] * unit,
            z - text[1] * unit,
            -x + text[2] * unit,
            z - text[3] * unit,
        )
    return np.array([(left, 0, bottom), (right, 0, bottom), (right, 0, top), (left, 0, top)])


def on_object(
    contents: list[Print], shape: str, size: Vec, form: Form | None = None, *, filled: bool = False
) -> tuple[Mark, ...]:
    """Those of the front, and then those of the back."""
    sides = []
    for back in (False, True):
        marks = [decal(content, shape, size) for content in contents if content.on_back == back]
        if form == "square":
            marks = [replace(mark, radius=None) if mark.radius else mark for mark in marks]
        if filled:
            # The level must show on both sides of the label.
            marks = [replace(m, width=m.width * 0.74, height=m.height * 0.74) for m in marks]
        sides += [_on_the_back(mark) if back else mark for mark in stacked(marks)]
    return tuple(sides)


def _on_the_back(mark: Mark) -> Mark:
    x, y, z = mark.centre
    return replace(mark, centre=(x, y, -_LIFT) if mark.face == "top" else (x, -y, z))


def on_furniture(
    contents: list[Print], size: Vec, fittings: Fittings, elevation: float
) -> tuple[Mark, ...]:
    """Notes are stuck to its door, else to its front edge. All else is on a sign."""
    notes = [content for content in contents if content.style == "sticky_note"]
    stuck = []
    for index, note in enumerate(notes):
        x, y, top = 0.0, -size[1] / 2, size[2]
        if fittings.leaves:
            door = fittings.leaves[0].box
            x, y, top = door.centre[0], door.y0, min(door.z1 - 0.03, 1.5 - elevation)
        elif fittings.top:
            top = fittings.top.box.z0
        centre = (x + (index - (len(notes) - 1) / 2) * 0.085, y - 0.005, top - _NOTE / 2)
        stuck.append(Mark(note, centre, _NOTE, _NOTE, "front", on_leaf=bool(fittings.leaves)))
    others = [content for content in contents if content not in notes]
    return (*signs(others, size, elevation), *stuck)


def decal(content: Print, shape: str, size: Vec) -> Mark:
    width, depth, height = size
    if content.style == "mold_patch":
        return Mark(content, (0.0, 0.0, height + _LIFT), width * 0.5, depth * 0.5, "top")
    if content.style == "pattern" and height < 0.45 * depth:
        share, level = _PATTERN_FIELDS.get(shape, (0.94, 1.0))
        side = min(width, depth) * share
        return Mark(content, (0.0, 0.0, height * level + _LIFT), side, side, "top")
    if is_page(shape):
        clip = 0.03 if shape == "clipboard" else 0.0
        centre = (0.0, -clip / 2, height * (0.45 if clip else 1) + _LIFT)
        return Mark(content, centre, width - clip / 2, depth - clip * 1.3, "top")
    if content.style == "packaging" and shape == "box":
        return Mark(content, (0.0, -depth / 2 - _LIFT, height / 2), width, height, "front")
    if shape in LABEL_BANDS:
        low, high = LABEL_BANDS[shape]
        radius = min(width, depth) / 2
        centre = (opening(shape, size).centre[0], -radius - _LIFT, height * (low + high) / 2)
        tall = min(height * (high - low), radius * 2.2)
        return Mark(content, centre, radius * 1.62, tall, "front", radius=radius + _LIFT)
    hollow = shape in ("crate", "basket", "tray", "open_case", "bowl", "pan", "plate")
    if height < 0.45 * depth and not hollow:
        tall = min(depth * 0.8, width * 0.8)
        return Mark(content, (0.0, 0.0, height + _LIFT), width * 0.86, tall, "top")
    low, high = _FRONT_BANDS.get(shape, (0.08, 0.92))
    wide = width * 0.9 if shape in _BOARDS else min(width * (0.7 if hollow else 0.9), 0.3)
    tallest = 1.7 if content.style == "packaging" else 1.0 if content.rows else 0.7
    tall = clamp(height * (high - low), 0.035, wide * tallest)
    if content.style == "sticky_note":
        wide = tall = min(_NOTE, wide, tall)
    centre = (0.0, -depth / 2 - _LIFT * 2, max(height * (low + high) / 2, tall / 2))
    return Mark(content, centre, wide, tall, "front")


def signs(contents: list[Print], size: Vec, elevation: float) -> tuple[Mark, ...]:
    """Signs stand over a piece of furniture, so that an open door never hides them."""
    width, depth, height = size
    tall_piece = height + elevation > 1.3
    y = -depth / 2 + 0.02 if tall_piece else depth / 2 - 0.03
    bottom = height + 0.02 if tall_piece else max(height + 0.3, 0.86 - elevation)
    marks = []
    for content in contents:
        document = len(content.rows) > 1 or _aspect(content) < 1.8
        wide = clamp(width, 0.5, 0.8) if document else clamp(width * 0.9, 0.42, 0.7)
        tall = min(wide / _aspect(content), 0.56) if document else 0.22
        marks.append(Mark(content, (0.0, y, bottom + tall / 2), wide, tall, "front", sign=True))
        bottom += tall + 0.02
    return tuple(marks)


def stacked(marks: list[Mark]) -> tuple[Mark, ...]:
    """Several labels on one face share it."""
    if len(marks) < 2:
        return tuple(marks)
    shared = []
    for index, mark in enumerate(marks):
        tall = mark.height / len(marks)
        up = (mark.height - tall) / 2 - index * tall
        x, y, z = mark.frame.apply((0.0, 0.0, up)).tolist()
        shared.append(replace(mark, centre=(x, y, z), height=tall))
    return tuple(shared)
