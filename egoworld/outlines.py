"""Where each thing is in the picture, for a pointer to pick it."""

import math

import numpy as np

from egoworld.world import World

Outline = tuple[float, float, float, float]
"""Left, top, width and height, in percent of the picture."""

_NEAREST_M = 0.05


def outlines(world: World) -> dict[str, Outline]:
    """Of the things that can be seen now. Like `World.visible`, it draws nothing."""
    now = world.still().arrangement(0)
    to_camera, (width, height) = now.camera.inverse(), world.frame_size
    up = math.tan(now.pose.fov / 2)
    found = {}
    for name in world.visible():
        key = world.scene.names[name]
        corners = now.frame(key).apply(world.scene.entities[key].box.corners())
        x, depth, z = to_camera.apply(corners).T
        # A corner behind the eyes is taken as just in front, which puts it off the picture's edge.
        spread = np.maximum(depth, _NEAREST_M) * up
        across = np.clip(50 + 50 * x / spread * height / width, 0, 100)
        down = np.clip(50 - 50 * z / spread, 0, 100)
        left, top = float(across.min()), float(down.min())
        size = float(across.max()) - left, float(down.max()) - top
        found[name] = round(left, 1), round(top, 1), round(size[0], 1), round(size[1], 1)
    return found
