"""What a head camera makes of a clean frame: motion blur, exposure, colour cast and noise.

It is all whole-number arithmetic on tables made once, since it must cost little beside drawing.
"""

import math
import struct
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from egoworld.catalogue import RGB
from egoworld.clip import Pixels
from egoworld.head_camera import HeadCamera
from egoworld.motion.pose import Pose
from taskpacks.schema.world import Light

# The gain of red, green and blue; how much darker the corners are; the noise, in grey levels.
_LIGHTS: dict[Light, tuple[RGB, float, float]] = {
    "day": ((1.0, 1.0, 1.0), 0.2, 2.2),
    "evening": ((0.9, 0.81, 0.69), 0.3, 3.4),
    "dim": ((0.62, 0.6, 0.58), 0.38, 4.6),
}
OUTDOORS: dict[Light, RGB] = {
    "day": (1.0, 1.0, 1.0),
    "evening": (0.62, 0.48, 0.56),
    "dim": (0.14, 0.18, 0.32),
}
"""What becomes of the view from a window."""
_MID_GREY = 182.0
_ONE = 64
"""A gain of 1. The brightest pixel at the highest gain still fits in 15 bits."""
_SPARE_NOISE = 8192
_BAND_ROWS = 81
"""A band stays in a core's own cache through all of its passes, which a whole frame does not."""
_BLACK, _WHITE = np.int16(0), np.int16(255)


def develop(pixels: Pixels, camera: HeadCamera, before: Pose | None, pose: Pose) -> Pixels:
    height, width, _ = pixels.shape
    across, up = camera.smear(before, pose)
    shifts = _shifts(across * height, -up * height)
    margin = sum(abs(y) for _, y in shifts)
    gains = _gains(camera.light, _exposure(pixels, camera), width, height)
    where = struct.pack("5d", pose.x, pose.y, pose.yaw, pose.pitch, pose.fov)
    start = zlib.crc32(where, camera.seed) % _SPARE_NOISE * 3
    noise = _noise(camera.light, width, height)[start : start + pixels.size].reshape(pixels.shape)
    developed = np.empty(pixels.shape, dtype=np.uint8)
    for top in range(0, height, _BAND_ROWS):
        rows, above = slice(top, top + _BAND_ROWS), min(top, margin)
        light = _blurred(pixels[top - above : rows.stop + margin].astype(np.int16), shifts)
        light = light[above : above + _BAND_ROWS]
        light *= gains[rows]
        light >>= _ONE.bit_length() - 1
        light += noise[rows]
        developed[rows] = light.clip(_BLACK, _WHITE, out=light)
    return developed


def _exposure(pixels: Pixels, camera: HeadCamera) -> int:
    """The camera meters the scene and corrects it only in part, with a bias of its own."""
    metered = float(pixels[::12, ::12, 1].mean()) + 1
    bias = 0.95 + 0.12 * (camera.seed % 256) / 255
    return round(_ONE * min(1.35, bias * (_MID_GREY / metered) ** 0.4))


@lru_cache(maxsize=24)
def _gains(light: Light, exposure: int, width: int, height: int) -> NDArray[np.int8]:
    return ((_falloff(light, width, height) * np.int16(exposure)) >> 8).astype(np.int8)


@lru_cache(maxsize=4)
def _falloff(light: Light, width: int, height: int) -> NDArray[np.int16]:
    """Each pixel's share of the light, in 256ths."""
    cast, corners, _ = _LIGHTS[light]
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in (width, height))
    lens = 1 - corners * (x + y[:, None]) / 2
    # Dither keeps the steps of so coarse a gain from showing as rings.
    dither = np.random.default_rng(0).integers(0, 4, (height, width, 1))
    return np.asarray(lens[..., None] * np.float32(256) * cast + dither, dtype=np.int16)


@lru_cache(maxsize=4)
def _noise(light: Light, width: int, height: int) -> NDArray[np.int8]:
    """Mostly in brightness, as a camera's is. Each frame reads it from a different start."""
    rng, count = np.random.default_rng(1), width * height + _SPARE_NOISE
    grain = rng.standard_normal((count, 1), dtype=np.float32)
    grain = grain + 0.45 * rng.standard_normal((count, 3), dtype=np.float32)
    return np.asarray((grain * _LIGHTS[light][2]).round().ravel(), dtype=np.int8)


def _shifts(right: float, down: float) -> list[tuple[int, int]]:
    """Ever longer, and back and forth in turn, which keeps the streak near where the thing is."""
    length = math.hypot(right, down)
    passes = 0 if length < 1.5 else min(3, math.ceil(math.log2(length)))
    shares = ((-1) ** step / 2 ** (passes - step) for step in range(passes))
    return [(round(right * share), round(down * share)) for share in shares]


def _blurred(light: NDArray[np.int16], shifts: list[tuple[int, int]]) -> NDArray[np.int16]:
    """A streak of up to 8 copies, from averaging the picture with itself at each shift."""
    if not shifts:
        return light
    height, width, _ = light.shape
    summed = np.empty_like(light)
    for x, y in shifts:
        # One flat sum is quickest. It wraps round at the edges, which are then left unblurred.
        to, start = _overlap((y * width + x) * 3, light.size)
        np.add(light.ravel()[to], light.ravel()[start], out=summed.ravel()[to])
        for edge in (np.s_[_uncovered(y, height)], np.s_[:, _uncovered(x, width)]):
            summed[edge] = light[edge] * 2
        light, summed = summed, light
    light >>= len(shifts)
    return light


def _uncovered(shift: int, side: int) -> slice:
    return slice(shift) if shift >= 0 else slice(side + shift, side)


def _overlap(shift: int, side: int) -> tuple[slice, slice]:
    ahead, behind = max(shift, 0), max(-shift, 0)
    return slice(ahead, side - behind), slice(behind, side - ahead)
