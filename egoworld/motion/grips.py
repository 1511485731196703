"""How a hand takes hold of a thing, by the thing's real outline, and where it carries it."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from egoworld.geometry import Array, Box, Vec, clamp, rotation, vec
from egoworld.motion.pose import Grip, Hand, Pose
from egoworld.render.looks import outline
from egoworld.scene.entity import Entity
from egoworld.scene.fittings import opening

# These lie with their handle to the right.
_HANDLED = (
    *("knife", "spoon", "fork", "spatula", "whisk", "tongs", "pan", "pen", "screwdriver"),
    *("hammer", "wrench", "brush", "flashlight", "scissors", "umbrella", "thermometer"),
)
_UPRIGHT = 0.045
_TINY = 0.055
"""A fist would hide a smaller thing, so it is held between finger and thumb."""
_SPAN = 0.105
"""The widest thing that the fingers go round."""
_LEVEL: Vec = (0.0, 0.0, 0.0)
_ON_EDGE = math.pi / 2
# Places on the hand, in its own frame.
_PALM: Vec = (0.0, 0.068, -0.016)
_KNUCKLES: Vec = (-0.004, 0.094, -0.013)
_PINCH: Vec = (-0.03, 0.108, -0.022)
_FINGERTIP: Vec = (-0.03, 0.128, -0.034)
_THUMB_ROOT: Vec = (-0.017, 0.019, -0.006)
_THUMB_REACH = (0.082, 0.093)
_THUMB_RADIUS = 0.009

PRESS = Grip((0.035, -0.165, 0.035), (0.12, -0.1, 0.35), 0.85, 1.0, (-0.03, 0.09, -0.045))
PULL = Grip((0.045, -0.105, 0.0), (0.2, 0.0, _ON_EDGE), curl=0.6, thumb=(-0.04, 0.094, -0.045))
TYPING = Grip((0.01, -0.13, 0.05), (0.15, -0.05, 0.1), curl=0.33)


def has_handle(entity: Entity) -> bool:
    return entity.shape in _HANDLED


def taking_grip(
    entity: Entity, twist: Vec = _LEVEL, *, cut: bool = False, hemmed_in: bool = False
) -> Grip:
    """For a thing that rests on something. `twist` is how it is turned before the body."""
    points = _held_part(entity, twist, cut)
    tall = np.ptp(points[:, 2]) >= _UPRIGHT
    if tall and not (has_handle(entity) and abs(twist[2]) < 1):
        return _by_the_top(points) if hemmed_in else _around(points, turn=0.45)
    return pressing_grip(entity, twist, cut=cut)


def pressing_grip(entity: Entity, twist: Vec = _LEVEL, *, cut: bool = False) -> Grip:
    """From above, with the fingertips on it."""
    points = outline(entity, cut=cut) @ rotation(*twist).T
    whole = Box.around(points)
    wanted = (max(0.0, whole.x1 - 0.06), min(0.0, whole.y0 + 0.06))
    apart = np.hypot(*(points[:, :2] - wanted).T)
    near = Box.around(points[apart < apart.min() + 0.025])
    x, y, _ = near.centre
    grip = _placed((0.25, -0.3, 0.25), (-0.012, 0.14, -0.052), (x, y, near.z1), curl=0.42)
    # What it lies on stops the fingers too.
    under = Box(x - 0.1, y - 0.1, whole.z0 - 0.05, x + 0.1, y + 0.1, near.z1)
    return replace(grip, solid=under, thumb=(-0.055, 0.095, -0.04))


def dipping_grip(entity: Entity, twist: Vec, dip: float, *, cut: bool = False) -> Grip:
    """With the fingers pointing down by `dip`, on its right edge so that it stays in view."""
    points = outline(entity, cut=cut) @ rotation(*twist).T
    whole = Box.around(points)
    top = Box.around(points[points[:, 2] > whole.z1 - 0.03])
    x, y = max(top.centre[0], min(top.x1 - 0.005, 0.05)), top.centre[1]
    grip = _placed((0.75, -dip, 0.2), (-0.012, 0.15, -0.04), (x, y, top.z1), curl=0.32)
    return replace(grip, solid=top.grown(0.05)._replace(z0=whole.z0 - 0.05, z1=top.z1))


@lru_cache(maxsize=256)
def holding_grip(entity: Entity, twist: Vec = _LEVEL, *, cut: bool = False) -> Grip:
    points = _held_part(entity, twist, cut)
    if has_handle(entity) and not any(twist):
        return _by_the_handle(points)
    extent = np.ptp(points, axis=0)
    if extent[2] >= _UPRIGHT and extent.max() > _TINY:
        return _around(points, turn=1.0)
    return _pinched(points, printed=bool(entity.marks))


def _held_part(entity: Entity, twist: Vec, cut: bool) -> Array:
    points = outline(entity, cut=cut)
    if entity.shape == "mug" and entity.size[1] <= _SPAN:
        points = points[points[:, 0] <= opening("mug", entity.size).x1]
    return points @ rotation(*twist).T


def _placed(angles: Vec, on_hand: Vec, on_thing: Vec, curl: float) -> Grip:
    """The grip in which a place on the hand meets a place on the thing."""
    return Grip(vec(on_thing - rotation(*angles) @ on_hand), angles, curl)


def _with_thumb(grip: Grip, at: Vec, *, sliding: int | None = None) -> Grip:
    """With the thumb's tip at a place or, along one axis, as near to that as it reaches."""
    tip, root = np.array(at), grip.frame.apply(_THUMB_ROOT)
    if sliding is not None:
        tip[sliding] = root[sliding]
        least, most = (math.sqrt(max(0.0, r**2 - math.dist(tip, root) ** 2)) for r in _THUMB_REACH)
        wanted = at[sliding] - root[sliding]
        tip[sliding] += math.copysign(clamp(abs(wanted), least, most), wanted)
    return replace(grip, thumb=vec(grip.frame.inverse().apply(tip)))


def _around(points: Array, turn: float) -> Grip:
    """Low on its right, with the fingers round the back and the thumb clear of any print."""
    whole = Box.around(points)
    level = whole.z0 + clamp(whole.size[2] * 0.3, 0.04, 0.2)
    apart = np.abs(points[:, 2] - min(level, whole.centre[2]))
    if turn > 0.5:
        # Once it is off the table, a short thing is held by the upper fingers.
        level = min(level, whole.z1 - 0.075)
    band = points[apart < apart.min() + 0.028]
    solid = Box.around(band)._replace(z0=whole.z0, z1=whole.z1)
    (x, y, _), (width, depth, _) = solid.centre, solid.size
    corners = np.abs(band[:, :2] - (x, y)) / (max(width, 1e-3), max(depth, 1e-3))
    roundness = 0.15 if corners.sum(axis=1).max() > 0.85 else 1.0
    side = solid.x1 + _THUMB_RADIUS
    if max(width, depth) <= _SPAN:
        outward = np.array([math.cos(turn), math.sin(turn)])
        reach = float(((band[:, :2] - (x, y)) @ outward).max())
        palm = vec((*((x, y) + outward * reach), level))
        grip = _placed((turn, 0.28 * turn, _ON_EDGE), _PALM, palm, curl=0.85)
        thumb = (side - 0.005, y - depth * 0.3, whole.z1 - 0.005)
    elif depth <= _SPAN * 0.85:
        edge = float(band[band[:, 0] > solid.x1 - 0.02, 1].max())
        corner = (solid.x1 + 0.002, edge, level + 0.01)
        grip = _placed((0.55 * turn, 0.42 * turn, _ON_EDGE), _KNUCKLES, corner, curl=0.8)
        thumb = (solid.x1 - 0.002, min(2 * y - edge, y) - _THUMB_RADIUS, whole.z1)
    else:
        flank = band[band[:, 0] > solid.x1 - 0.008]
        along = min(float(flank[:, 1].min()) + 0.04, float(flank[:, 1].mean()))
        level += float(flank[:, 2].mean() - band[:, 2].mean())
        grip = _placed((0.1, 0.3 * turn, _ON_EDGE), _PALM, (solid.x1, along, level), curl=0.6)
        thumb = (side, along - 0.005, whole.z1)
    grip = _with_thumb(replace(grip, solid=solid, roundness=roundness), thumb, sliding=2)
    # Where the thing narrows, the thumb comes in to meet it.
    gaps = grip.frame.apply(grip.thumb) - points
    lengths = np.linalg.norm(gaps, axis=1)
    nearest = int(lengths.argmin())
    if lengths[nearest] < _THUMB_RADIUS * 1.5:
        return grip
    return _with_thumb(
        grip, vec(points[nearest] + gaps[nearest] / lengths[nearest] * _THUMB_RADIUS)
    )


def _by_the_top(points: Array) -> Grip:
    """From the right and above, so that its front stays in view. The thumb is on the near side."""
    whole = Box.around(points)
    top = Box.around(points[points[:, 2] > whole.z1 - 0.03])._replace(z0=whole.z0)
    # Of a large thing, the hand takes the near right corner.
    x, y = max(top.centre[0], top.x1 - 0.04), min(top.centre[1], top.y0 + 0.04)
    grip = _placed((1.0, -0.25, 0.3), _KNUCKLES, (x + 0.03, y + 0.008, top.z1 + 0.03), curl=0.55)
    thumb = (x + 0.015, top.y0 - _THUMB_RADIUS * 0.5, top.z1 - 0.006)
    return _with_thumb(replace(grip, solid=top, roundness=0.6), thumb)


def _pinched(points: Array, *, printed: bool) -> Grip:
    """By its near right edge, between the thumb above and the fingers below."""
    whole, inward = Box.around(points), np.array([-0.62, 0.78])
    # A corner keeps the thumb off print, but the corner of a large thing is out of view.
    wanted = (whole.x1, whole.y0 if printed else max(whole.y0, -0.07))
    edge = points[np.argmin(np.hypot(*(points[:, :2] - wanted + inward * 0.02).T)), :2]
    near = Box.around(points[np.hypot(*(points[:, :2] - edge).T) < 0.035])
    x, y = edge + inward * min(0.0 if printed else 0.012, float(np.ptp(points[:, :2] @ inward)) / 3)
    under = _FINGERTIP if max(whole.size) <= _TINY else _PINCH
    grip = _placed((0.62, 0.0, 2.45), under, (x - 0.008, y + 0.012, whole.z0 - 0.004), curl=0.6)
    solid = whole.grown(0.1)._replace(z0=whole.z0 - 0.002, z1=whole.z0 + 0.06)
    return _with_thumb(replace(grip, solid=solid), (x, y, near.z1 + _THUMB_RADIUS * 0.8))


def _by_the_handle(points: Array) -> Grip:
    end = float(points[:, 0].max())
    handle = Box.around(points[points[:, 0] > end - 0.075])
    x, y, z = handle.centre
    grip = _placed((0.45, 0.0, 0.15), (0.0, 0.082, -0.014), (x - 0.004, y, handle.z1), curl=0.92)
    grip = replace(grip, solid=handle._replace(x0=handle.x0 - 0.04))
    return _with_thumb(grip, (x - 0.1, handle.y0 - _THUMB_RADIUS * 0.6, z + 0.006), sliding=0)


def carrying(pose: Pose, entity: Entity, twist: Vec = _LEVEL, *, cut: bool = False) -> Hand:
    """Low on the right of the view, whichever way the head is tilted."""
    width, depth, height = entity.size
    reach = clamp(0.42 + max(width, depth, height) * 0.45, 0.46, 0.68)
    across = max(0.05, reach * 0.42 - width * 0.35)
    position = vec(pose.head.apply((across, reach, -reach * 0.36 - max(0.0, height - 0.25) / 2)))
    flat = height < _UPRIGHT and "container" not in entity.affordances
    tilt = max(0.0, pose.pitch + 0.75) if flat else 0.0
    yaw = -0.55 if has_handle(entity) else -0.2
    return Hand(position, (yaw, tilt, 0.0), holding_grip(entity, twist, cut=cut), twist)
