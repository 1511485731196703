"""Aiming the head, and zooming, so that something fills the view."""

import math
from dataclasses import replace

import numpy as np

from egoworld.arrangement import Arrangement
from egoworld.geometry import Array, Box, Vec, vec
from egoworld.motion.pose import FRAME_SIZE, Pose
from egoworld.scene.entity import Entity
from egoworld.sight import mark_corners

ASPECT = FRAME_SIZE[0] / FRAME_SIZE[1]


def shows_interior(now: Arrangement, entity: Entity) -> bool:
    """Whether it is a cupboard or the like, with its doors open."""
    spaces = entity.fittings.spaces
    return bool(spaces and entity.fittings.leaves) and not now.is_shut(entity.key)


def points_of_interest(now: Arrangement, entity: Entity) -> Array:
    """What one takes in on looking at a thing: its top or inside, what is there, and its signs."""
    key, frame, fittings = entity.key, now.frame(entity.key), entity.fittings
    contents = [child for child in now.state.children(key) if not now.is_hidden(child)]
    worktop = entity.category.affordances & {"surface", "seat"} == {"surface"}
    if shows_interior(now, entity) and not fittings.spaces[0].slides:
        boxes = [space.box for space in fittings.spaces]
    elif (
        entity.category.furniture
        and entity.regions
        and (contents or (worktop and not fittings.leaves))
    ):
        areas = [region.box for region in entity.regions if region.kind != "shelf"]
        boxes = [box._replace(z1=box.z0 + 0.15) for box in areas or [entity.regions[0].box]]
    else:
        boxes = [entity.box]
    points = [frame.apply(box.corners()) for box in boxes]
    points += [now.box(child).corners() for child in contents]
    points += [mark_corners(now, key, mark) for mark in now.marks(key) if mark.sign]
    return np.vstack(points)


def middle(points: Array) -> Vec:
    return Box.around(points).centre


def framed(pose: Pose, points: Array, margin: float = 1.1) -> Pose:
    """Aimed at the points, with the field of view that just takes them in."""
    pose = pose.looking_at(middle(points))
    for _ in range(2):
        x, y, z = pose.camera.inverse().apply(points).T
        y = np.maximum(y, 0.05)
        across, up = np.arctan2(x, y), np.arctan2(z, y)
        aim = (
            math.tan((across.min() + across.max()) / 2),
            1.0,
            math.tan((up.min() + up.max()) / 2),
        )
        pose = pose.looking_at(vec(pose.camera.apply(aim)))
    x, y, z = pose.camera.inverse().apply(points).T
    spread = np.maximum(np.abs(x) / ASPECT, np.abs(z)) / np.maximum(y, 0.05)
    return replace(pose, fov=2 * math.atan(float(spread.max()) * margin))
