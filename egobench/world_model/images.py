"""How unlike two frames are, with no learned network, and frames as files."""

from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
"""Rows, columns and red, green and blue, after any number of leading axes."""
Floats = NDArray[np.float32]

_SIDE = 32
_OPPONENT = np.array([(1, 1, 1), (3, -3, 0), (1.5, 1.5, -3)], dtype=np.float32).T / (3 * 255)
"""To brightness, red against green, and yellow against blue."""


def features(frames: Pixels) -> Floats:
    """Thumbnails in opponent colours, as channels, rows and columns."""
    shrink = _resampler(frames.shape[-2], _SIDE, 0.0, 1.0)
    channels = np.moveaxis(frames, -1, -3).astype(np.float32)
    small = np.moveaxis(shrink @ channels @ shrink.T, -3, -1) @ _OPPONENT
    return np.moveaxis(np.asarray(small, dtype=np.float32), -1, -3)


def crop(thumbnails: Floats, left: float, top: float, size: float, side: int) -> Floats:
    """A square of them, given in shares of their side, resampled to `side` pixels."""
    rows = _resampler(_SIDE, side, top, top + size)
    return rows @ thumbnails @ _resampler(_SIDE, side, left, left + size).T


def similarity(first: Pixels, second: Pixels) -> Floats:
    """From 0 to 1: the structural similarity of each pair of frames, in colour.

    This is SSIM's contrast and structure term over windows of an eighth of the side, times how
    alike the windows' mean colours are. Windows count by how much there is to see in them, so a
    bare wall earns little.
    """
    a, b = (
        each.reshape(*each.shape[:-2], 8, _SIDE // 8, 8, _SIDE // 8)
        for each in (features(first), features(second))
    )
    means = [each.mean(axis=(-3, -1), keepdims=True) for each in (a, b)]
    a, b = a - means[0], b - means[1]
    spread = (a * a + b * b).mean(axis=(-3, -1)).sum(axis=-3) + 1e-4
    shared = 2 * (a * b).mean(axis=(-3, -1)).sum(axis=-3) + 1e-4
    tone = 1 - np.abs(means[0] - means[1]).sum(axis=(-5, -3, -1))
    alike, weight = np.clip(shared / spread, 0, 1) * np.clip(tone, 0, 1), np.sqrt(spread)
    return np.asarray((alike * weight).sum(axis=(-2, -1)) / weight.sum(axis=(-2, -1)))


@cache
def _resampler(size: int, side: int, low: float, high: float) -> Floats:
    """The matrix that averages a stretch of `size` pixels into `side`."""
    edges = np.linspace(low * size, high * size, side + 1)[:, None]
    shares = np.diff(np.clip(edges - np.arange(size), 0, 1), axis=0)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), dtype=np.float32)


def to_png(pixels: Pixels) -> bytes:
    Image.fromarray(pixels).save(file := BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def to_jpeg(pixels: Pixels, quality: int = 90) -> bytes:
    Image.fromarray(pixels).save(file := BytesIO(), "JPEG", quality=quality)
    return file.getvalue()
