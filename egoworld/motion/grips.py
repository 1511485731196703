"""How a hand takes hold of a thing, by its shape, and where it carries it."""

import math

from egoworld.geometry import Vec, clamp, rotation, vec
from egoworld.motion.pose import Grip, Hand, Pose
from egoworld.scene.entity import Entity

# These lie with their handle to the right.
_HANDLED = (
    *("knife", "spoon", "fork", "spatula", "whisk", "tongs", "pan", "pen", "screwdriver"),
    *("hammer", "wrench", "brush", "flashlight", "scissors", "umbrella", "thermometer"),
)
_UPRIGHT = 0.045

PRESS = Grip((0.035, -0.165, 0.035), (0.12, -0.1, 0.35), curl=0.85, point=1.0)
PULL = Grip((0.045, -0.105, 0.0), (0.2, 0.0, math.pi / 2), curl=0.6)
TYPING = Grip((0.01, -0.13, 0.05), (0.15, -0.05, 0.1), curl=0.33)


def has_handle(entity: Entity) -> bool:
    return entity.shape in _HANDLED


def _around(size: Vec) -> Grip:
    """From the side, with the fingers round the back."""
    width, depth, height = size
    round_enough = width < 0.14
    yaw = 0.5 if round_enough else 0.12
    wrist = rotation(yaw) @ (width / 2 + 0.02, -0.078, clamp(-height * 0.12, -0.04, 0.0))
    wrist[2] = max(wrist[2], 0.04 - height / 2)
    curl = clamp(0.8 - max(width, depth) * 3.6, 0.12, 0.68)
    return Grip(vec(wrist), (yaw, 0.0, math.pi / 2), curl)


def taking_grip(entity: Entity, size: Vec) -> Grip:
    """`size` is the thing's as it lies before the body."""
    width, depth, height = size
    if height >= _UPRIGHT and not has_handle(entity):
        return _around(size)
    x = max(0.0, width / 2 - 0.06)
    y = -max(0.0, depth / 2 - 0.05) * (not has_handle(entity))
    return Grip((x + 0.04, y - 0.125, height / 2 + 0.075), (0.25, -0.3, 0.25), curl=0.3)


def holding_grip(entity: Entity) -> Grip:
    width, depth, height = entity.size
    if has_handle(entity):
        lift = height / 2 if entity.shape == "pan" else 0.0
        return Grip((width / 2 - 0.012, -0.085, 0.024 + lift), (0.5, 0.0, 0.12), curl=0.86)
    if height >= _UPRIGHT:
        return _around(entity.size)
    # Flat things rest on the fingers, with the thumb on top, so that they stay in view.
    wrist = (max(0.06, width / 2 + 0.026), -max(0.08, depth / 2 + 0.028), -height / 2 - 0.026)
    return Grip(wrist, (0.75, -0.1, 2.9), curl=0.05)


def carrying(pose: Pose, entity: Entity, twist: Vec = (0.0, 0.0, 0.0)) -> Hand:
    """Low on the right of the view, whichever way the head is tilted."""
    width, depth, height = entity.size
    reach = clamp(0.42 + max(width, depth, height) * 0.45, 0.46, 0.68)
    across = max(0.05, reach * 0.42 - width * 0.35)
    position = vec(pose.head.apply((across, reach, -reach * 0.36 - max(0.0, height - 0.25) / 2)))
    flat = height < _UPRIGHT and "container" not in entity.affordances
    tilt = max(0.0, pose.pitch + 0.75) if flat else 0.0
    yaw = -0.55 if has_handle(entity) else -0.2
    return Hand(position, (yaw, tilt, 0.0), holding_grip(entity), twist)
