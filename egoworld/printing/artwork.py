"""Drawing the pages that `designs` lays out."""

import colorsys
import math
from random import Random

from PIL import Image, ImageDraw

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import darker, from_hex, lighter, mix, to_bytes
from egoworld.printing.content import Print
from egoworld.printing.designs import design
from egoworld.printing.figures import figure_picture
from egoworld.printing.fonts import font, pen_advance, pen_face
from egoworld.printing.page import Ink, Patch, Text

_PAPERS = {
    "packaging": from_hex("#f3eee0"),
    "sticky_note": from_hex("#f3e58c"),
    "handwriting": from_hex("#f4f0e2"),
}
_PAPER = from_hex("#f3f2ee")
_INK, _PEN = from_hex("#17181c"), from_hex("#16225c")
_GLAZE = from_hex("#1c3070")
_FONT_PX = 26
"""The smallest print is drawn about this large, which is more than the closest look shows."""


def artwork(content: Print, aspect: float, main: RGB, tint: RGB | None) -> Image.Image:
    """`main` colours a package. A `tint` colours a page's paper and edge."""
    page = design(content, aspect)
    smallest = page.smallest_print or 1.0
    # Only a pack's own labels are ever looked at closely.
    longest = min(_FONT_PX / smallest * max(1.0, aspect), 1024) if content.key else 160
    unit = max(longest, 160) / max(1.0, aspect)
    size = (max(8, round(unit * aspect / 4) * 4), max(8, round(unit)))
    if content.figure and content.style == "pattern":
        glaze = _PAPER if max(main) < 0.5 else _GLAZE
        return figure_picture(content.figure, min(size), to_bytes(glaze))
    paper = lighter(tint, 0.62) if tint else _PAPERS.get(content.style, _PAPER)
    inks: dict[Ink, RGB] = {
        "main": main,
        "dark": darker(main, 0.24),
        "second": _companion(main),
        "paper": paper,
        "ink": _INK,
        "faint": darker(paper, 0.3),
        "rule": darker(paper, 0.16),
        "highlight": from_hex("#f4dd62"),
    }
    picture = Image.new("RGB", size, to_bytes(paper))
    draw, rng = ImageDraw.Draw(picture), Random(f"{content.title}{content.rows}")
    for patch in page.patches:
        _patch(draw, patch, unit, to_bytes(inks[patch.ink]), rng)
    if tint:
        draw.rectangle((0, 0, *size), outline=to_bytes(tint), width=round(min(size) * 0.03))
    if content.figure and page.figure:
        left, top, right, _ = (round(side * unit) for side in page.figure)
        figure = figure_picture(content.figure, max(1, right - left))
        picture.paste(figure, (left, top), figure)
    for text in page.texts:
        if text.face == "Hand":
            _handwrite(picture, text, unit, rng)
            continue
        branded = text.role == "title" and content.style == "packaging"
        ink = to_bytes(mix(main, _INK, 0.78) if branded else _INK)
        face = font(text.face, max(1, round(text.size * unit)))
        draw.text(
            (text.x * unit, text.y * unit), text.text, ink, face, "mm" if text.centred else "lm"
        )
    return picture


def _companion(main: RGB) -> RGB:
    """A paler neighbour of the colour, so that the package is still plainly of that colour."""
    hue, saturation, value = colorsys.rgb_to_hsv(*main)
    return colorsys.hsv_to_rgb((hue + 0.05) % 1, saturation * 0.55, 0.9 if value < 0.8 else 0.66)


def _patch(
    draw: ImageDraw.ImageDraw, patch: Patch, unit: float, ink: tuple[int, int, int], rng: Random
) -> None:
    left, top, right, bottom = box = tuple(side * unit for side in patch.rect)
    if right <= left or bottom <= top:
        return
    if patch.form == "oval":
        draw.ellipse(box, ink)
    elif patch.form == "card":
        draw.rounded_rectangle(box, unit * 0.04, ink)
    elif patch.form == "bars":
        step = (right - left) / 30
        for bar in range(30):
            x = left + bar * step
            draw.rectangle((x, top, x + step * rng.choice((0.1, 0.3, 0.55)), bottom), ink)
    elif patch.form == "lines":
        for line in range(int((bottom - top) / unit / 0.024)):
            x, y = left, top + line * unit * 0.024
            while (end := x + unit * rng.uniform(0.02, 0.07)) < right:
                draw.rectangle((x, y, end, y + unit * 0.005), ink)
                x = end + unit * 0.012
    else:
        draw.rectangle(box, ink)


def _handwrite(picture: Image.Image, text: Text, unit: float, rng: Random) -> None:
    """No two letters come out alike, and no line is quite straight."""
    size = max(2, round(text.size * unit))
    x, slope = text.x * unit + rng.uniform(-0.2, 0.2) * size, rng.uniform(-0.012, 0.012)
    start, phase = x, rng.uniform(0, math.tau)
    for character in text.text:
        if character != " ":
            glyph = Image.new("L", (size * 2, size * 2))
            face = font(pen_face(character), round(size * rng.uniform(0.96, 1.05)))
            ImageDraw.Draw(glyph).text((size * 0.6, size * 1.3), character, 255, face, "ls")
            glyph = glyph.rotate(rng.uniform(-4, 3), Image.Resampling.BICUBIC)
            wander = slope * (x - start) + 0.035 * size * math.sin(phase + x / size * 1.3)
            picture.paste(
                to_bytes(_PEN), (round(x - size * 0.6), round(text.y * unit - size + wander)), glyph
            )
        x += pen_advance(character) * size
