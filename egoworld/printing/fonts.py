"""Typefaces. They come from Python packages, so print is the same on every machine."""

from functools import lru_cache
from typing import Literal

import font_fredoka_one
import font_intuitive
import font_source_sans_pro
import font_source_serif_pro
from PIL import ImageFont

Face = Literal["Regular", "Semibold", "Bold", "Black", "SemiboldIt", "Serif", "Rounded", "Hand"]

_FILES = {
    "Serif": font_source_serif_pro.font_files_ttf["SourceSerifProBold"],
    "Rounded": font_fredoka_one.font_files["FredokaOne"],
    "Hand": font_intuitive.font_files["Intuitive"],
    "Regular": font_source_sans_pro.font_files_ttf["SourceSansPro"],
}


@lru_cache(maxsize=256)
def font(face: Face, size: int) -> ImageFont.FreeTypeFont:
    path = _FILES.get(face) or font_source_sans_pro.font_files_ttf[f"SourceSansPro{face}"]
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def pen_face(character: str) -> Face:
    """The hand's own figures and f are easily misread, and it has few letters beyond English."""
    plain = character.isascii() and character.isalpha() and character != "f"
    return "Hand" if plain else "SemiboldIt"


@lru_cache(maxsize=4096)
def text_width(text: str, face: Face) -> float:
    """In font sizes."""
    if face == "Hand":
        return max(sum(map(pen_advance, text)), 0.01)
    return max(font(face, 100).getlength(text) / 100, 0.01)


@lru_cache(maxsize=1024)
def pen_advance(character: str) -> float:
    gap = 0.2 if character == " " else 0.025
    return font(pen_face(character), 100).getlength(character) / 100 + gap
