"""Colours, and the plain words for them."""

import colorsys

RGB = tuple[float, float, float]


def from_hex(text: str) -> RGB:
    red, green, blue = bytes.fromhex(text.removeprefix("#"))
    return (red / 255, green / 255, blue / 255)


def to_bytes(colour: RGB) -> tuple[int, int, int]:
    red, green, blue = (round(channel * 255) for channel in colour)
    return (red, green, blue)


COLOURS: dict[str, RGB] = {
    word: from_hex(value)
    for word, value in {
        "red": "#cf2b28",
        "orange": "#f08519",
        "yellow": "#f2d024",
        "green": "#35a047",
        "teal": "#1f9a9a",
        "cyan": "#3cc8e0",
        "blue": "#2862d0",
        "navy": "#1f3066",
        "purple": "#8442b8",
        "magenta": "#cc33a8",
        "pink": "#f48fb8",
        "brown": "#7a4c2a",
        "tan": "#cfa878",
        "beige": "#e0d2b4",
        "cream": "#f3ead0",
        "gold": "#d4a930",
        "black": "#242528",
        "grey": "#8b8e92",
        "gray": "#8b8e92",
        "silver": "#bfc3c8",
        "white": "#f4f4f1",
        "clear": "#d9e8ec",
        "transparent": "#d9e8ec",
        "amber": "#d9922b",
        "maroon": "#6e1a26",
        "olive": "#6f7a2c",
        "lime": "#8fd02c",
        "turquoise": "#34c4b8",
        "violet": "#8442b8",
        "lavender": "#b49ae0",
        "ivory": "#f3ead0",
        "copper": "#b8693a",
        "charcoal": "#3a3d42",
    }.items()
}

# The upper end of each hue's range, in degrees.
_HUES = (
    (14, "red"),
    (40, "orange"),
    (68, "yellow"),
    (168, "green"),
    (190, "teal"),
    (255, "blue"),
    (320, "purple"),
    (342, "pink"),
    (361, "red"),
)


def mix(first: RGB, second: RGB, share: float) -> RGB:
    """`first`, with `share` of the way gone to `second`."""
    red, green, blue = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return (red, green, blue)


def darker(colour: RGB, share: float) -> RGB:
    return mix(colour, (0.0, 0.0, 0.0), share)


def lighter(colour: RGB, share: float) -> RGB:
    return mix(colour, (1.0, 1.0, 1.0), share)


def muted(colour: RGB) -> RGB:
    """As real paint and print are, but never so much that it would be called something else."""
    hue, saturation, value = colorsys.rgb_to_hsv(*colour)
    for share in (1.0, 0.6, 0.3):
        softer = colorsys.hsv_to_rgb(
            hue, saturation * (1 - 0.3 * share), value * (1 - 0.12 * share)
        )
        if saturation > 0.3 and colour_word(softer) == colour_word(colour):
            return softer
    return colour


def tint_colour(tint: str) -> RGB | None:
    """The colour of a pack's tint, such as "red" or "dark_blue"; None if no word is known."""
    words = tint.lower().replace("_", " ").replace("-", " ").split()
    known = [COLOURS[word] for word in words if word in COLOURS]
    if not known:
        return None
    if "dark" in words or "deep" in words:
        return darker(known[-1], 0.4)
    return lighter(known[-1], 0.45) if "light" in words or "pale" in words else known[-1]


def colour_word(colour: RGB) -> str:
    """What a person would call this colour."""
    hue, saturation, value = colorsys.rgb_to_hsv(*colour)
    if value < 0.26:
        return "black"
    if saturation < 0.17:
        return "white" if value > 0.85 else "grey"
    word = next(word for limit, word in _HUES if hue * 360 < limit)
    if word == "orange" and (value < 0.85 or saturation < 0.6):
        return "brown"
    return "pink" if word == "red" and saturation < 0.45 else word
