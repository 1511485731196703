"""What can be seen and read from a pose. This is geometry alone, and needs no picture."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from egoworld.arrangement import Arrangement
from egoworld.geometry import Array, crossings
from egoworld.printing.layout import smallest_print
from egoworld.scene.entity import Mark

_SMALLEST_THING_PX = 4.0
_SMALLEST_PRINT_PX = 10.0
"""The font size from which print at this resolution reads reliably."""
_FARTHEST = 12.0


def mark_corners(arrangement: Arrangement, key: str, mark: Mark) -> Array:
    x, z = mark.width / 2, mark.height / 2
    return (arrangement.frame(key) @ mark.frame).apply(
        [(-x, 0, -z), (x, 0, -z), (x, 0, z), (-x, 0, z)]
    )


class Sight:
    def __init__(self, arrangement: Arrangement, frame_size: tuple[int, int]) -> None:
        self._arrangement = arrangement
        self._camera = arrangement.pose.camera
        self._to_camera = self._camera.inverse()
        self._up = math.tan(arrangement.pose.fov / 2)
        self._across = self._up * frame_size[0] / frame_size[1]
        self._focal_px = frame_size[1] / 2 / self._up
        scene = arrangement.scene
        shut = [arrangement.box(door) for door in scene.room_doors if arrangement.is_shut(door)]
        self._walls = np.array([*scene.plan.walls, *shut])

    def visible(self, keys: Iterable[str]) -> frozenset[str]:
        return frozenset(key for key in keys if self._sees(self._arrangement.scene.names[key]))

    def legible(self, keys: Iterable[str]) -> frozenset[str]:
        arrangement = self._arrangement
        return frozenset(
            key
            for key in keys
            for entity in [arrangement.scene.names[key]]
            if any(self._reads(entity, mark) for mark in arrangement.marks(entity))
        )

    def _exposed(self, key: str) -> bool:
        return not (self._arrangement.state.is_absent(key) or self._arrangement.is_hidden(key))

    def _sees(self, key: str) -> bool:
        box = self._arrangement.box(key)
        x, y, _ = centre = box.centre
        distance = math.dist(centre, self._camera.position)
        if distance > _FARTHEST or max(box.size) * self._focal_px < _SMALLEST_THING_PX * distance:
            return False
        # From close up, a large piece can fill the view with its centre and corners all outside it.
        gaze = self._camera.apply((0.0, min(distance, 1.0), 0.0))
        points = np.vstack([box.corners(), centre, (x, y, box.z1), np.clip(gaze, box[:3], box[3:])])
        points = points[self._in_frame(points)]
        if not len(points):
            return False
        if key in self._arrangement.scene.room_doors:
            points += (self._camera.position - points) * 0.15 / max(distance, 0.15)
        return not self._behind_walls(points).all() and self._exposed(key)

    def _reads(self, key: str, mark: Mark) -> bool:
        corners = mark_corners(self._arrangement, key, mark)
        if not self._in_frame(corners).all() or self._behind_walls(corners).any():
            return False
        local = self._to_camera.apply(corners)
        pixels = local[:, [0, 2]] / local[:, [1]] * self._focal_px
        along, up = (pixels[1] - pixels[0] + pixels[2] - pixels[3]) / 2, pixels[3] - pixels[0]
        area = along[0] * up[1] - along[1] * up[0]
        if area <= 0:
            return False
        # Seen at a slant, print is as legible as its more squeezed direction allows.
        aspect = mark.width / mark.height
        height_px = min(area / np.hypot(*along), area / np.hypot(*up) / aspect)
        large_enough = smallest_print(mark.content, aspect) * height_px >= _SMALLEST_PRINT_PX
        return bool(large_enough) and self._exposed(key)

    def _in_frame(self, points: Array) -> NDArray[np.bool_]:
        x, y, z = self._to_camera.apply(points).T
        inside: NDArray[np.bool_] = (np.abs(x) <= y * self._across) & (np.abs(z) <= y * self._up)
        return inside

    def _behind_walls(self, points: Array) -> NDArray[np.bool_]:
        crossed = crossings(self._camera.position, points, self._walls[:, :3], self._walls[:, 3:])
        return np.asarray(crossed.any(axis=1))
