"""Shapes that are given as lists of parts, in the `.parts` files of the catalogue.

The head of `catalogue/goods.parts` describes the notation.
"""

import re
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import numpy as np

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import darker, from_hex, lighter
from egoworld.geometry import Array, Box, Vec
from egoworld.render.mesh import Model, Paint, Piece

_FILES = ("goods.parts", "food.parts", "belongings.parts", "furniture.parts")
_PAINT = re.compile(r"(main|accent|#\w{6})(?:\*([\d.]+))?(?:/(\w+))?(?:\?(\w+))?")
_CLEAR = Paint(from_hex("#cbdcdf"), "clear")
_TURNED = {"xturn": 0, "yturn": 1, "turn": 2}


@dataclass(frozen=True)
class Part:
    form: str
    paint: str
    numbers: tuple[float, ...]
    points: tuple[float, ...]
    mirrored: bool


@cache
def shapes() -> dict[str, tuple[Part, ...]]:
    found: dict[str, tuple[Part, ...]] = {}
    for name in _FILES:
        text = files("egoworld.catalogue").joinpath(name).read_text(encoding="utf-8")
        body = "\n".join(line for line in text.splitlines() if not line.startswith("# "))
        for names, parts in re.findall(r"^(\w[\w ]*)=(.*(?:\n .*)*)", body, re.MULTILINE):
            rows = tuple(_part(row) for row in re.split(r"[;\n]", parts) if row.strip())
            found |= dict.fromkeys(names.split(), rows)
    return found


def _part(row: str) -> Part:
    head, _, tail = row.partition(":")
    form, paint, *numbers = head.split()
    values = tuple(map(float, numbers)), tuple(map(float, tail.split()))
    return Part(form.removesuffix("2"), paint, *values, mirrored=form.endswith("2"))


def build(
    model: Model,
    shape: str,
    size: Vec,
    main: RGB,
    accent: RGB,
    *,
    opaque: bool = False,
    square: bool = False,
    fill: float | None = None,
    contents: RGB | None = None,
) -> None:
    """`opaque` turns glass into a glossy solid, so that a tint is plain to see.

    With a `fill`, the first part is clear, and holds that much `contents`, by default of the
    main colour.
    """
    scale = np.array([size[0] / 200, size[1] / 200, size[2] / 100])
    body = shapes()[shape][0]
    for part in shapes()[shape]:
        part = replace(part, form="square") if square and part.form == "turn" else part
        paint = _paint(part.paint, main, accent)
        if fill is not None and part.points == body.points:
            if fill:
                stuff = Paint(_showing_through_glass(contents or main), "gloss")
                _form(model, _contents(part, fill), scale, stuff)
            # The wall lies just within the contents, so that it doesn't dull their colour.
            _form(model, part, scale * (0.97, 0.97, 1), _CLEAR)
            continue
        if fill is not None and shape == "tumbler":
            continue
        if opaque and paint.finish == "glass":
            paint = paint._replace(finish="gloss")
        piece = _form(model, part, scale, paint)
        if part.mirrored:
            model.pieces[model.leaf].append(piece.mirrored())


def _contents(vessel: Part, fill: float) -> Part:
    """What lies inside a turned part, up to a share of the way to its shoulder."""
    profile = np.reshape(vessel.points, (-1, 2))[1:]
    radii, heights = profile[: profile[:, 1].argmax() + 1].T
    level = 2 + fill * (heights[radii >= 70].max() * 0.96 - 2)
    rows = [(r, max(h, 1.5)) for r, h in zip(radii, heights, strict=True) if h < level]
    rows = [(0, 1.5), *rows, (np.interp(level, heights, radii), level), (0, level)]
    return replace(vessel, points=tuple(float(v) for r, h in rows for v in (r, h)))


def _showing_through_glass(main: RGB) -> RGB:
    """The level must show, so white turns to cream and the colour of glass to amber."""
    if min(main) > 0.85:
        return from_hex("#fff2cc")
    like_glass = np.abs(np.subtract(main, _CLEAR.rgb)).max() < 0.1
    return from_hex("#c98a3c") if like_glass else main


def _paint(text: str, main: RGB, accent: RGB) -> Paint:
    found = _PAINT.fullmatch(text)
    assert found, f"not a paint: {text}"
    name, factor, finish, when = found.groups()
    rgb = {"main": main, "accent": accent}.get(name) or from_hex(name)
    level = float(factor or 1)
    rgb = darker(rgb, 1 - level) if level <= 1 else lighter(rgb, level - 1)
    return Paint(rgb, finish or "matte", when or "")


def _form(model: Model, part: Part, scale: Array, paint: Paint) -> Piece:
    if part.form == "tube":
        return model.tube(
            np.reshape(part.points, (-1, 3)) * scale, np.divide(part.numbers, 100), paint
        )
    if part.form == "slab":
        bottom, top = (level * scale[2] for level in part.numbers)
        return model.slab(np.reshape(part.points, (-1, 2)) * scale[:2], bottom, top, paint)
    ranges = np.reshape(part.numbers or (-100, 100, -100, 100, 0, 100), (3, 2)) * scale[:, None]
    box = Box(*ranges[:, 0].tolist(), *ranges[:, 1].tolist())
    if part.form == "box":
        return model.box(box, paint)
    if part.form in ("ball", "soft"):
        return model.ball(box, paint, 0.32 if part.form == "soft" else 1.0)
    shares = np.reshape(part.points or (0, 0, 100, 0, 100, 100, 0, 100), (-1, 2)) / 100
    profile = [(radius, height) for radius, height in shares.tolist()]
    if part.form == "square":
        return model.turned(profile, box, paint, squareness=0.18)
    return model.turned(profile, box, paint, _TURNED[part.form])
