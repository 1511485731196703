"""The body at one instant."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from egoworld.geometry import Array, Box, Frame, Point, Vec, ahead, clamp, heading, vec, wrap

FPS = 12
FRAME_SIZE = (512, 405)
EYE_HEIGHT = 1.6
FIELD_OF_VIEW = math.radians(66)
"""From the bottom of the frame to its top."""
WALKING_PITCH = math.radians(-17)
_ZERO: Vec = (0.0, 0.0, 0.0)
_NOTHING = Box(*_ZERO, *_ZERO)

Side = Literal["right", "left"]


def blend(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def _blend_vec(start: Vec, end: Vec, share: float) -> Vec:
    x, y, z = (blend(a, b, share) for a, b in zip(start, end, strict=True))
    return (x, y, z)


def _to_corner(first: Array, second: Array) -> Array:
    outside = np.hypot(np.maximum(first, 0), np.maximum(second, 0))
    return np.asarray(outside + np.minimum(np.maximum(first, second), 0))


@dataclass(frozen=True)
class Grip:
    """A right hand about the centre of what it holds. The left is its mirror image."""

    wrist: Vec = _ZERO
    angles: Vec = _ZERO
    """With none, the fingers point along y and the palm faces down."""
    curl: float = 0.2
    """From 0, a flat hand, to 1, a fist."""
    point: float = 0.0
    """How far the first finger stays straight."""
    thumb: Vec = (-0.06, 0.095, -0.028)
    """Where its tip is, in the hand's frame."""
    solid: Box = _NOTHING
    """What stops the fingers."""
    roundness: float = 0.0
    """Of the solid's upright edges: 1 makes a cylinder of it."""

    @property
    def frame(self) -> Frame:
        return Frame.at(self.wrist, *self.angles)

    def distance(self, points: Array) -> Array:
        """From the solid. Within it, that is below zero."""
        half = np.divide(self.solid.size, 2)
        radius = self.roundness * min(half[:2])
        beyond = np.abs(points - self.solid.centre) - half + (radius, radius, 0.0)
        x, y, z = np.moveaxis(beyond, -1, 0)
        return _to_corner(_to_corner(x, y) - radius, z)

    def towards(self, other: "Grip", share: float) -> "Grip":
        if other == self:
            return self
        return Grip(
            _blend_vec(self.wrist, other.wrist, share),
            _blend_vec(self.angles, other.angles, share),
            blend(self.curl, other.curl, share),
            blend(self.point, other.point, share),
            _blend_vec(self.thumb, other.thumb, share),
            Box(*(blend(a, b, share) for a, b in zip(self.solid, other.solid, strict=True))),
            blend(self.roundness, other.roundness, share),
        )


@dataclass(frozen=True)
class Hand:
    """What a hand holds or touches, in the body's frame, and how the hand lies about it."""

    position: Vec
    angles: Vec
    grip: Grip
    twist: Vec = _ZERO
    """How the thing is turned within the hand."""

    def towards(self, other: "Hand", share: float) -> "Hand":
        return Hand(
            _blend_vec(self.position, other.position, share),
            _blend_vec(self.angles, other.angles, share),
            self.grip.towards(other.grip, share),
            _blend_vec(self.twist, other.twist, share),
        )

    def shifted(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Hand":
        own_x, own_y, own_z = self.position
        return replace(self, position=(own_x + x, own_y + y, own_z + z))

    @property
    def frame(self) -> Frame:
        return Frame.at(self.position, *self.angles)


@dataclass(frozen=True)
class Pose:
    x: float
    y: float
    yaw: float
    pitch: float = WALKING_PITCH
    eye: float = EYE_HEIGHT
    lean: float = 0.0
    """How far the head is ahead of the feet."""
    fov: float = FIELD_OF_VIEW
    right: Hand | None = None
    """None while it hangs at the side."""
    left: Hand | None = None

    @property
    def point(self) -> Point:
        return (self.x, self.y)

    @property
    def body(self) -> Frame:
        return Frame.at((self.x, self.y, 0.0), self.yaw)

    @property
    def head(self) -> Frame:
        """In the body's frame. It looks along y."""
        return Frame.at((0.0, self.lean, self.eye), pitch=self.pitch)

    @property
    def camera(self) -> Frame:
        x, y = ahead(self.point, self.yaw, self.lean)
        return Frame.at((x, y, self.eye), self.yaw, self.pitch)

    def hand(self, side: Side) -> Hand | None:
        return self.right if side == "right" else self.left

    def with_hand(self, side: Side, hand: Hand | None) -> "Pose":
        return replace(self, right=hand) if side == "right" else replace(self, left=hand)

    def to_body(self, point: Vec) -> Vec:
        return vec(self.body.inverse().apply(point))

    def looking_at(self, target: Vec) -> "Pose":
        """Turned the short way, and with the head tilted, to face a point."""
        distance = math.dist(self.point, target[:2])
        turn = wrap(heading(self.point, target[:2]) - self.yaw) if distance > 0.05 else 0.0
        pitch = math.atan2(target[2] - self.eye, max(distance - self.lean, 0.08))
        return replace(self, yaw=self.yaw + turn, pitch=clamp(pitch, -1.3, 0.9))

    def hanging(self, side: float) -> Hand:
        """The hand at rest, out of sight. `side` is 1 for the right and -1 for the left."""
        grip = Grip(angles=(0.0, -1.0, 0.9), curl=0.3)
        return Hand((0.3 * side, self.lean - 0.12, self.eye - 0.66), _ZERO, grip)

    def towards(self, other: "Pose", share: float) -> "Pose":
        def hand(start: Hand | None, end: Hand | None, side: float) -> Hand | None:
            if share >= 1 or (start is None and end is None):
                return end
            return (start or self.hanging(side)).towards(end or other.hanging(side), share)

        return Pose(
            blend(self.x, other.x, share),
            blend(self.y, other.y, share),
            blend(self.yaw, other.yaw, share),
            blend(self.pitch, other.pitch, share),
            blend(self.eye, other.eye, share),
            blend(self.lean, other.lean, share),
            # Zooming looks even when the field of view changes by equal ratios.
            self.fov * (other.fov / self.fov) ** share,
            hand(self.right, other.right, 1),
            hand(self.left, other.left, -1),
        )
