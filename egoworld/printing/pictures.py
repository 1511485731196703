"""Drawing a label, a sign or a document."""

from random import Random

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import darker, from_hex, lighter, to_bytes
from egoworld.printing.artwork import artwork
from egoworld.printing.content import Print
from egoworld.printing.fonts import font
from egoworld.printing.layout import lay_out

_PAPER = from_hex("#fcfbf7")
_PAPERS = {
    "handwritten_note": from_hex("#fdf3b4"),
    "price_tag": from_hex("#fff08a"),
    "recipe_card": from_hex("#fdf6e3"),
    "order_ticket": from_hex("#fdf6e3"),
    "package": from_hex("#faf6ea"),
}
_INK = (18, 20, 26)
_PEN = (22, 38, 110)


def label_picture(
    content: Print, aspect: float, brand: RGB, tint: RGB | None = None
) -> Image.Image:
    """`brand` colours a package's bands. A `tint` frames the page, so a tinted thing stays so."""
    if content.style == "mold_patch":
        return _mould()
    if content.designed:
        return artwork(content, aspect, brand, tint)
    long_side = (
        1024
        if content.image
        else 768
        if content.rows
        else 256
        if content.style == "package"
        else 512
    )
    size = (
        (long_side, max(8, round(long_side / aspect)))
        if aspect >= 1
        else (max(8, round(long_side * aspect)), long_side)
    )
    paper = to_bytes(_PAPERS.get(content.style, _PAPER))
    if content.image:
        with Image.open(content.image) as scan:
            fitted = ImageOps.pad(scan.convert("RGBA"), size, Image.Resampling.LANCZOS)
        return Image.alpha_composite(Image.new("RGBA", size, paper), fitted).convert("RGB")
    picture = Image.new("RGB", size, paper)
    draw, (width, height) = ImageDraw.Draw(picture), size
    # Short print on a package or a tinted thing sits between two bands of its colour.
    band = 0.17 if content.style == "package" or (tint and len(content.rows) < 3) else 0.0
    if band:
        draw.rectangle((0, 0, width, height * band), to_bytes(tint or darker(brand, 0.12)))
        draw.rectangle(
            (0, height * (1 - band), width, height), to_bytes(tint or darker(brand, 0.12))
        )
    unit, top = height * (1 - 2 * band), height * band
    page = lay_out(content, aspect / (1 - 2 * band))
    handwritten = content.style == "handwritten_note"
    if page.header and not handwritten:
        draw.rectangle(
            (0, top, width, top + page.header * unit),
            to_bytes(lighter(tint or from_hex("#3f74b0"), 0.72)),
        )
    for rule in page.rules:
        draw.line(
            (width * 0.03, top + rule * unit, width * 0.97, top + rule * unit), (208, 212, 218), 2
        )
    if tint:
        draw.rectangle(
            (0, 0, width - 1, height - 1), outline=to_bytes(tint), width=round(min(size) * 0.03)
        )
    for text in page.texts:
        face = font(text.face, max(1, int(text.size * unit)))
        anchor = "mm" if text.centred else "lm"
        draw.text(
            (text.x * unit, top + text.y * unit),
            text.text,
            _PEN if handwritten else _INK,
            face,
            anchor,
        )
    return picture


def _mould() -> Image.Image:
    picture, rng = Image.new("RGBA", (128, 128), (96, 128, 104, 0)), Random(0)
    draw = ImageDraw.Draw(picture)
    for _ in range(26):
        spot, radius = (rng.gauss(64, 17), rng.gauss(64, 17)), rng.uniform(5, 14)
        draw.circle(spot, radius + 3, (206, 218, 204, 230))
        draw.circle(
            spot, radius, rng.choice([(52, 96, 78, 255), (78, 118, 92, 255), (40, 66, 60, 255)])
        )
    return picture.filter(ImageFilter.GaussianBlur(1.5))
