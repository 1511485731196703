"""Generated pictures: grains and weaves, views from windows, paintings and soft shadows."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

Field = NDArray[np.float32]

GRAINS = {"wood": 0.9, "cloth": 0.22, "stone": 0.7, "wicker": 0.09, "brushed": 1.1}
"""Grey pictures that a colour tints, with the metres after which each repeats."""
_ART = (
    ("#efe6d2", "#d9824a", "#3f5f6f", "#c9a85c", "#8a9a78"),
    ("#dfe8ea", "#e8c060", "#7fa0b0", "#3f6480", "#24384c"),
    ("#f2e2d4", "#c85a48", "#dba888", "#8a6a6a", "#4a4458"),
)


@dataclass(frozen=True)
class Picture:
    """An image that is made only when it is needed. Those of one identity are alike."""

    identity: Hashable
    make: Callable[[], Image.Image] = field(compare=False)

    @cached_property
    def _hash(self) -> int:
        return hash(self.identity)

    def __hash__(self) -> int:
        return self._hash


@lru_cache(maxsize=256)
def stock_picture(name: str) -> Picture:
    return Picture(name, partial(_stock, name))


def noise(seed: int, cells: tuple[int, int], size: tuple[int, int]) -> Field:
    """Smooth noise of about unit spread that tiles, `cells` across and down."""
    coarse = np.random.default_rng(seed).standard_normal(cells[::-1], dtype=np.float32)
    image = Image.fromarray(np.pad(coarse, 2, mode="wrap"))
    window = (2, 2, cells[0] + 2, cells[1] + 2)
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC, window))


def to_image(rgb: Field) -> Image.Image:
    return Image.fromarray((np.clip(rgb, 0, 1) * 255).astype(np.uint8))


def _stock(name: str) -> Image.Image:
    kind, _, number = name.partition(" ")
    if kind in GRAINS:
        return to_image(_grain(kind)).convert("RGB")
    if kind == "shadow":
        axis = np.abs(np.linspace(-1, 1, 64))
        power, darkness = {"round": (2, 0.22), "square": (5, 0.22), "faint": (2.5, 0.07)}[number]
        distance = (axis[:, None] ** power + axis**power) ** (1 / power)
        alpha = np.clip((1 - distance) / 0.42, 0, 1) ** 2 * darkness
        return to_image(np.dstack([np.full((64, 64, 3), 0.04), alpha]).astype(np.float32))
    return _view(int(number)) if kind == "view" else _painting(int(number))


def _grain(kind: str) -> Field:
    size = (256, 256)
    if kind == "wood":
        size = (512, 512)
        rings = np.sin(noise(1, (2, 9), size) * 7)
        level = (
            0.93
            + 0.022 * rings
            + 0.022 * noise(2, (5, 170), size)
            + 0.018 * noise(3, (2, 12), size)
        )
    elif kind == "cloth":
        level = 0.94 + 0.028 * noise(4, (96, 96), size)
    elif kind == "stone":
        level = 0.95 + 0.012 * noise(5, (7, 7), size) + 0.018 * noise(6, (128, 128), size)
    elif kind == "brushed":
        level = 0.94 + 0.012 * noise(7, (3, 128), size) + 0.028 * noise(8, (3, 2), size)
    else:
        turn = np.linspace(0, 2 * np.pi, 256, endpoint=False)
        level = 0.84 + 0.16 * np.sin(turn[:, None] * 4) * np.sin(turn * 2)
    return np.asarray(level, dtype=np.float32)


def _view(seed: int) -> Image.Image:
    rng, height = Random(seed), np.linspace(0, 1, 192)[:, None, None]
    sky = np.array([0.56, 0.76, 0.96]) * (1 - height) + np.array([1.04, 1.04, 1.02]) * height
    cloud = np.clip(noise(seed, (3, 6), (192, 192)) - 0.3, 0, 1)[..., None] * 0.6
    picture = to_image((sky * (1 - cloud) + cloud).astype(np.float32))
    draw = ImageDraw.Draw(picture)
    for level, green, count in (
        (140, (168, 198, 170), 26),
        (160, (122, 168, 110), 30),
        (188, (92, 146, 84), 34),
    ):
        for _ in range(count):
            red, leaf, blue = (channel + rng.randint(-8, 12) for channel in green)
            draw.circle(
                (rng.uniform(0, 192), level + rng.uniform(-16, 16)),
                rng.uniform(8, 20),
                (red, leaf, blue),
            )
    return picture.filter(ImageFilter.GaussianBlur(1.2))


def _painting(seed: int) -> Image.Image:
    rng = Random(seed)
    sky, sun, *hills = _ART[seed % len(_ART)]
    picture = Image.new("RGB", (256, 192), sky)
    draw = ImageDraw.Draw(picture)
    draw.circle((rng.uniform(50, 200), rng.uniform(45, 70)), 26, sun)
    for index, colour in enumerate(hills):
        phase, rate = rng.uniform(0, 6), rng.uniform(0.015, 0.035)
        ridge = [
            (x, 100 + index * 30 + 16 * float(np.sin(phase + x * rate))) for x in range(0, 257, 8)
        ]
        draw.polygon([*ridge, (256, 192), (0, 192)], colour)
    return picture.filter(ImageFilter.GaussianBlur(0.9))
