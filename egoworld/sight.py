"""What can be seen and read from a pose. This is geometry alone, and needs no picture."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from egoworld.arrangement import Arrangement
from egoworld.geometry import Array, Box, Frame, crossings
from egoworld.placing import posed_size
from egoworld.printing.layout import smallest_print
from egoworld.scene.entity import Mark
from egoworld.scene.marks import LABEL_BANDS, written_corners
from egoworld.scene.solids import solid_part

_SMALLEST_THING_PX = 4.0
_SMALLEST_PRINT_PX = 10.0
"""The font size from which bold print at this resolution reads reliably."""
_SMALLEST_DESIGNED_PX = 13.0
"""The same for lighter type and handwriting."""
_NOISE_PX = {"day": 0.0, "evening": 0.5, "dim": 1.0}
_FARTHEST = 12.0
_SURELY_SOLID = 0.55
_LEAST_SHOWING = 0.2
"""How much of a thing must be clear of its neighbours for it to count as seen."""
_THROUGHOUT = np.array(
    [(x, y, z) for x in (-0.3, 0, 0.3) for y in (-0.25, 0.25) for z in (0.2, 0.55, 0.9)]
)


def mark_frame(arrangement: Arrangement, key: str, mark: Mark) -> Frame:
    frame = arrangement.frame(key)
    if mark.on_leaf:
        leaf = arrangement.scene.entities[key].fittings.leaves[0]
        frame = frame @ leaf.frame(arrangement.openness(key))
    return frame @ mark.frame


def mark_corners(arrangement: Arrangement, key: str, mark: Mark) -> Array:
    return mark_frame(arrangement, key, mark).apply(written_corners(mark))


def _below_the_rim(eye: Array, points: Array, well: Box) -> NDArray[np.bool_]:
    """Which points in an open box its own sides hide."""
    share = (well.z1 - points[:, 2]) / np.maximum(eye[2] - points[:, 2], 1e-6)
    at_rim = points[:, :2] + (eye[:2] - points[:, :2]) * share[:, None]
    outside = ((at_rim < well[:2]) | (at_rim > well[3:5])).any(axis=1)
    return np.asarray(outside & (share > 0))


class Sight:
    def __init__(self, arrangement: Arrangement, frame_size: tuple[int, int]) -> None:
        self._arrangement = arrangement
        self._camera = arrangement.camera
        self._to_camera = self._camera.inverse()
        self._up = math.tan(arrangement.pose.fov / 2)
        self._across = self._up * frame_size[0] / frame_size[1]
        self._focal_px = frame_size[1] / 2 / self._up
        scene = arrangement.scene
        shut = [arrangement.box(door) for door in scene.room_doors if arrangement.is_shut(door)]
        self._walls = np.array([*scene.plan.walls, *shut])
        self._blur_px = 0.0
        if camera := scene.camera:
            smear = math.hypot(*camera.smear(arrangement.before, arrangement.pose))
            self._blur_px = _NOISE_PX[camera.light] + 4 * smear * frame_size[1]
        self._solids: dict[str, dict[str, Box]] = {}

    def visible(self, keys: Iterable[str]) -> frozenset[str]:
        return frozenset(key for key in keys if self._sees(self._arrangement.scene.names[key]))

    def legible(self, keys: Iterable[str]) -> frozenset[str]:
        """The things whose print can be read. Of one printed on both sides, that is its back."""
        return frozenset(
            key
            for key in keys
            for marks in [self._print_of(key)]
            for backs in [[(owner, mark) for owner, mark in marks if mark.content.on_back]]
            for own in [[(owner, mark) for owner, mark in marks if not mark.content.is_tag]]
            if any(self._reads(owner, mark) for owner, mark in backs or own or marks)
        )

    def legible_labels(self, keys: Iterable[str]) -> frozenset[str]:
        """The keys of those of these things' labels that can be read from end to end."""
        return frozenset(
            mark.content.key
            for key in keys
            for owner, mark in self._print_of(key)
            if mark.content.key and self._reads(owner, mark)
        )

    def _print_of(self, name: str) -> list[tuple[str, Mark]]:
        now = self._arrangement
        key = now.scene.names[name]
        return [*((key, mark) for mark in now.marks(key)), *now.tags(key)]

    def _exposed(self, key: str) -> bool:
        return not (self._arrangement.state.is_absent(key) or self._arrangement.is_hidden(key))

    def _sees(self, key: str) -> bool:
        box = self._arrangement.box(key)
        x, y, _ = centre = box.centre
        distance = math.dist(centre, self._camera.position)
        if distance > _FARTHEST or max(box.size) * self._focal_px < _SMALLEST_THING_PX * distance:
            return False
        if self._is_far_outside(box):
            return False
        # From close up, a large piece can fill the view with its centre and corners all outside it.
        gaze = self._camera.apply((0.0, min(distance, 1.0), 0.0))
        points = np.vstack([box.corners(), centre, (x, y, box.z1), np.clip(gaze, box[:3], box[3:])])
        entity = self._arrangement.scene.entities[key]
        if not entity.category.furniture:
            # The corners of its box may be empty air.
            points = centre + (points - centre) * _SURELY_SOLID
        points = points[self._in_frame(points)]
        if not len(points):
            return False
        if key in self._arrangement.scene.room_doors:
            points += (self._camera.position - points) * 0.15 / max(distance, 0.15)
        if self._behind_walls(points).all() or not self._exposed(key):
            return False
        if not self._arrangement.scene.lived_in or entity.category.furniture:
            return True
        points = self._arrangement.frame(key).apply(_THROUGHOUT * entity.size)
        showing = self._in_frame(points) & ~self._behind_things(key, points)
        return bool(showing.mean() >= _LEAST_SHOWING)

    def _is_far_outside(self, box: Box) -> bool:
        """A quick test, by the sphere around it, that spares most things the full one."""
        x, y, z = self._to_camera.apply(box.centre).tolist()
        radius = math.hypot(*box.size) / 2
        return any(
            abs(side) - y * slope > radius * math.hypot(1, slope)
            for side, slope in ((x, self._across), (z, self._up))
        )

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
        width, height = np.ptp(written_corners(mark), axis=0)[[0, 2]]
        px_per_metre = min(area / np.hypot(*along) / height, area / np.hypot(*up) / width)
        font_px = smallest_print(mark.content, mark.aspect) * mark.height * px_per_metre
        needed = _SMALLEST_DESIGNED_PX if mark.content.designed else _SMALLEST_PRINT_PX
        if font_px < needed + self._blur_px or not self._exposed(key):
            return False
        points = np.vstack([corners, corners.mean(axis=0)])
        return not (self._arrangement.scene.lived_in and self._behind_things(key, points).any())

    def _behind_things(self, key: str, points: Array) -> NDArray[np.bool_]:
        """Which points of a thing its neighbours, or the shelves above it, hide."""
        now = self._arrangement
        holder = now.state.placements[key].parent
        if holder is None or key in now.in_hand:
            return np.zeros(len(points), dtype=bool)
        if holder not in self._solids:
            self._solids[holder] = self._solids_on(holder)
        boxes = np.array([box for k, box in self._solids[holder].items() if k != key]).reshape(
            -1, 6
        )
        local = now.frame(holder).inverse()
        eye, points = local.apply(self._camera.position), local.apply(points)
        hidden = np.asarray(crossings(eye, points, boxes[:, :3], boxes[:, 3:]).any(axis=1))
        region = now.state.placements[key].region
        if region and region.kind == "well" and not region.slides:
            hidden |= _below_the_rim(eye, points, region.box)
        return hidden

    def _solids_on(self, holder: str) -> dict[str, Box]:
        """In the holder's frame."""
        now, solids = self._arrangement, {}
        piece = now.scene.entities[holder]
        for key in now.state.children(holder):
            entity, place = now.scene.entities[key], now.state.placements[key]
            sliding = place.region is not None and place.region.slides
            if key not in now.in_hand and place.posture == "level" and not sliding:
                part = solid_part(entity.shape, entity.size)
                x, y, z = place.position
                turned = posed_size(
                    part.size, "level", place.yaw * (entity.shape not in LABEL_BANDS)
                )
                solids[key] = Box.standing(turned, x + part.centre[0], y, z)
        for index, space in enumerate(piece.fittings.spaces):
            if space.kind == "shelf" and not space.slides:
                solids[f"roof {index}"] = space.box._replace(
                    z0=space.box.z1, z1=space.box.z1 + 0.02
                )
        return solids

    def _in_frame(self, points: Array) -> NDArray[np.bool_]:
        x, y, z = self._to_camera.apply(points).T
        inside: NDArray[np.bool_] = (np.abs(x) <= y * self._across) & (np.abs(z) <= y * self._up)
        return inside

    def _behind_walls(self, points: Array) -> NDArray[np.bool_]:
        crossed = crossings(self._camera.position, points, self._walls[:, :3], self._walls[:, 3:])
        return np.asarray(crossed.any(axis=1))
