"""Frames and boxes.

A thing's own frame has its origin under its centre. Seen by someone facing its front, x runs to the
right, y away and z up. A person uses the same axes, so facing a thing means sharing its yaw.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Vec = tuple[float, float, float]
Point = tuple[float, float]

X_AXIS: Vec = (1.0, 0.0, 0.0)
Y_AXIS: Vec = (0.0, 1.0, 0.0)
Z_AXIS: Vec = (0.0, 0.0, 1.0)
_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], dtype=float)


def vec(values: ArrayLike) -> Vec:
    x, y, z = np.asarray(values, dtype=float).tolist()
    return (x, y, z)


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


def wrap(angle: float) -> float:
    """The same angle, from -π to π."""
    return (angle + math.pi) % math.tau - math.pi


def heading(start: Point, end: Point) -> float:
    """The yaw of someone at `start` who faces `end`."""
    return math.atan2(start[0] - end[0], end[1] - start[1])


def ahead(start: Point, yaw: float, distance: float) -> Point:
    return (start[0] - math.sin(yaw) * distance, start[1] + math.cos(yaw) * distance)


def rotation(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Array:
    """Roll about y, then pitch about x, then yaw about z."""
    cy, sy = math.cos(yaw), math.sin(yaw)
    cp, sp = math.cos(pitch), math.sin(pitch)
    cr, sr = math.cos(roll), math.sin(roll)
    return np.array(
        [
            (cy * cr - sy * sp * sr, -sy * cp, cy * sr + sy * sp * cr),
            (sy * cr + cy * sp * sr, cy * cp, sy * sr - cy * sp * cr),
            (-cp * sr, sp, cp * cr),
        ]
    )


def angles(matrix: Array) -> Vec:
    """The yaw, pitch and roll that `rotation` turns into this matrix."""
    return (
        math.atan2(-matrix[0, 1], matrix[1, 1]),
        math.asin(clamp(matrix[2, 1], -1, 1)),
        math.atan2(-matrix[2, 0], matrix[2, 2]),
    )


@dataclass(frozen=True, eq=False)
class Frame:
    position: Array
    rotation: Array

    @classmethod
    def at(
        cls, position: ArrayLike, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0
    ) -> "Frame":
        return cls(np.asarray(position, dtype=float), rotation(yaw, pitch, roll))

    def __matmul__(self, inner: "Frame") -> "Frame":
        return Frame(self.position + self.rotation @ inner.position, self.rotation @ inner.rotation)

    def apply(self, points: ArrayLike) -> Array:
        moved: Array = np.asarray(points, dtype=float) @ self.rotation.T + self.position
        return moved

    def inverse(self) -> "Frame":
        return Frame(-self.position @ self.rotation, self.rotation.T)

    @property
    def yaw(self) -> float:
        return math.atan2(-self.rotation[0, 1], self.rotation[1, 1])


class Box(NamedTuple):
    """Aligned with the axes."""

    x0: float
    y0: float
    z0: float
    x1: float
    y1: float
    z1: float

    @classmethod
    def standing(cls, size: Vec, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Box":
        width, depth, height = size
        return cls(x - width / 2, y - depth / 2, z, x + width / 2, y + depth / 2, z + height)

    @classmethod
    def around(cls, points: Array) -> "Box":
        axes = np.ascontiguousarray(points.T)  # NumPy is far quicker along rows
        return cls(*axes.min(axis=1).tolist(), *axes.max(axis=1).tolist())

    @property
    def centre(self) -> Vec:
        return ((self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2, (self.z0 + self.z1) / 2)

    @property
    def size(self) -> Vec:
        return (self.x1 - self.x0, self.y1 - self.y0, self.z1 - self.z0)

    def corners(self) -> Array:
        corners: Array = _CORNERS * self.size + self[:3]
        return corners

    def moved(self, frame: Frame) -> "Box":
        return Box.around(frame.apply(self.corners()))

    def grown(self, margin: float) -> "Box":
        """Wider and deeper, but no taller."""
        x0, y0, z0, x1, y1, z1 = self
        return Box(x0 - margin, y0 - margin, z0, x1 + margin, y1 + margin, z1)

    def covers(self, x: float, y: float) -> bool:
        return self.x0 < x < self.x1 and self.y0 < y < self.y1

    def shares_floor(self, other: "Box", slack: float = 1e-6) -> bool:
        return (
            self.x0 + slack < other.x1
            and other.x0 + slack < self.x1
            and self.y0 + slack < other.y1
            and other.y0 + slack < self.y1
        )

    def meeting(self, others: Iterable["Box"], slack: float = 1e-6) -> list["Box"]:
        """Those that share floor with it. This is several times quicker than asking of each."""
        x0, y0, x1, y1 = self.x0 + slack, self.y0 + slack, self.x1 - slack, self.y1 - slack
        return [b for b in others if x0 < b.x1 and b.x0 < x1 and y0 < b.y1 and b.y0 < y1]

    def overlaps(self, other: "Box", slack: float = 1e-6) -> bool:
        return (
            self.shares_floor(other, slack)
            and self.z0 + slack < other.z1
            and other.z0 + slack < self.z1
        )

    def holds(self, other: "Box", slack: float = 1e-6) -> bool:
        """Whether the other's footprint lies within this one's."""
        return (
            self.x0 - slack <= other.x0
            and other.x1 <= self.x1 + slack
            and self.y0 - slack <= other.y0
            and other.y1 <= self.y1 + slack
        )

    def gap(self, other: "Box") -> float:
        """The horizontal distance between the two."""
        return math.hypot(
            max(0.0, self.x0 - other.x1, other.x0 - self.x1),
            max(0.0, self.y0 - other.y1, other.y0 - self.y1),
        )


def crossings(start: ArrayLike, ends: ArrayLike, lows: Array, highs: Array) -> NDArray[np.bool_]:
    """For each end and each box, whether the segment from `start` passes through the box."""
    origin = np.asarray(start, dtype=float)
    steps = np.atleast_2d(np.asarray(ends, dtype=float)) - origin
    steps = np.where(np.abs(steps) < 1e-12, 1e-12, steps)[:, None, :]
    first, second = (lows - origin) / steps, (highs - origin) / steps
    enters = np.minimum(first, second).max(axis=2)
    leaves = np.maximum(first, second).min(axis=2)
    crossed: NDArray[np.bool_] = np.maximum(enters, 0.0) < np.minimum(leaves, 1.0)
    return crossed
