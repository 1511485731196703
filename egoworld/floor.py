"""What is in the way on the floor, where one can stand, and where a thing can be left."""

import math
from dataclasses import dataclass
from functools import cached_property

from egoworld.arrangement import Arrangement
from egoworld.geometry import Box, Point, Vec, ahead, clamp
from egoworld.navigation import BODY_RADIUS, HEAD_ROOM, SIDEWAYS_RADIUS, FloorMap
from egoworld.outcomes import Blocked, Reason
from egoworld.placing import posed_size
from egoworld.scene.siting import swing_depth
from egoworld.state import Placement

REACH = 1.35
"""From the feet to the farthest thing that can be touched, leaning."""
_STEP_OVER = 0.5
_SHUFFLES = sorted(
    (
        (aside, back)
        for aside in (0.0, -0.12, 0.12, -0.26, 0.26, -0.45, 0.45)
        for back in (0.0, -0.1, 0.1, -0.2, 0.22, -0.35, 0.36, -0.5, 0.5)
    ),
    key=lambda offset: math.hypot(offset[0] * 1.5, offset[1]),
)
"""From the best place to stand, nearest first."""


@dataclass(frozen=True)
class Floor:
    now: Arrangement
    without: str | None = None
    """A thing that is being moved, and so is in nobody's way."""

    @cached_property
    def _standing(self) -> dict[str, Box]:
        state, entities = self.now.state, self.now.scene.entities
        return {
            key: Box.standing(posed_size(entities[key].size, p.posture, p.yaw), *p.position)
            for key, p in state.placements.items()
            if p.relation == "floor" and key not in state.absent and key != self.without
        }

    @cached_property
    def _small(self) -> list[Box]:
        """Things left on the floor, which one walks round if one can, and else steps over."""
        entities = self.now.scene.entities
        return [
            box
            for key, box in self._standing.items()
            if entities[key].portable and box.z1 < _STEP_OVER
        ]

    @cached_property
    def _fixed(self) -> list[Box]:
        scene, state = self.now.scene, self.now.state
        boxes = [*scene.plan.walls]
        for key, box in self._standing.items():
            if key not in scene.room_doors and box not in self._small:
                boxes.append(box)
                boxes += self.now.leaf_boxes(key, 1.0) if state.is_open(key) else []
        return boxes

    def _door_leaves(self, *openness: float) -> list[Box]:
        doors = sorted(self.now.scene.room_doors)
        return [box for door in doors for way in openness for box in self.now.leaf_boxes(door, way)]

    @cached_property
    def solids(self) -> list[Box]:
        """Everything that a body cannot pass through, as it is now."""
        now = self.now
        doors = [
            box for door in now.scene.room_doors for box in now.leaf_boxes(door, now.openness(door))
        ]
        return [box for box in (*self._fixed, *doors) if box.z0 < HEAD_ROOM]

    def straight_ahead(self) -> FloorMap:
        here = self.now.pose.point
        small = [box for box in self._small if not box.grown(BODY_RADIUS).covers(*here)]
        return FloorMap(self.now.scene.bounds, [*self.solids, *small])

    @cached_property
    def standing_room(self) -> FloorMap:
        leaves = self._door_leaves(-1.0, 0.0, 1.0)
        return FloorMap(self.now.scene.bounds, [*self._fixed, *self._small, *leaves])

    @cached_property
    def _ways(self) -> list[FloorMap]:
        """A shut door is opened on the way, to whichever side, so routes allow for both."""
        here, bounds = self.now.pose.point, self.now.scene.bounds

        def elsewhere(boxes: list[Box]) -> list[Box]:
            return [box for box in boxes if not box.grown(BODY_RADIUS).covers(*here)]

        fixed = [*self._fixed, *elsewhere(self._door_leaves(-1.0, 1.0))]
        careful = [FloorMap(bounds, [*fixed, *elsewhere(self._small)])] if self._small else []
        return [*careful, FloorMap(bounds, fixed), FloorMap(bounds, fixed, SIDEWAYS_RADIUS)]

    def route(self, start: Point, end: Point) -> list[Point] | None:
        return next(filter(None, (way.route(start, end) for way in self._ways)), None)

    def stances(self, key: str, point: Vec, standoff: float) -> list[Point]:
        """Free places to stand for a point of a thing, best first: before it, else around it."""
        now = self.now
        root = now.state.root(key)
        entity, frame = now.scene.entities[root], now.frame(root)
        width, depth, _ = entity.size
        across = float(frame.inverse().apply(point)[0])
        edge = max(0.0, width / 2 - (0.32 if swing_depth(entity) else 0.1))
        sides = [-1.0, 1.0] if root in now.scene.room_doors else [-1.0]
        sides.sort(key=lambda side: math.dist(frame.apply((0, side, 0))[:2], now.pose.point))
        middle = clamp(across, -edge, edge)
        before = [
            (middle + aside, side * (depth / 2 + standoff + back), 0.0)
            for side in sides
            for aside, back in _SHUFFLES
            if standoff + back > BODY_RADIUS
        ]
        around = [
            ahead(point[:2], math.tau * step / 16, distance)
            for distance in (max(standoff, 0.5), 0.75, 1.0, 1.3)
            for step in range(16)
        ]
        candidates = [(x, y) for x, y, _ in frame.apply(before).tolist()]
        if entity.portable and not entity.marks:
            candidates = sorted(around[:16], key=lambda spot: math.dist(spot, now.pose.point))
        room = now.scene.plan.rooms[now.room_of(root)].box
        free = self.standing_room.free_among([*candidates, *around])
        return [spot for spot in free if root in now.scene.room_doors or room.covers(*spot)]

    def resting_place(
        self, size: Vec, near: Box, wanted: Point, yaw: float, gap: float
    ) -> Placement:
        """Free floor within `gap` of a box, out of the way of doors and of people if possible."""
        now = self.now
        room = now.scene.plan.rooms[now.scene.plan.room_at(*near.centre[:2])].box
        body = Box(*now.pose.point, 0, *now.pose.point, 2).grown(BODY_RADIUS + 0.02)
        taken = [*self.solids, *self._small, body, *self._swept()]
        lanes = self._lanes()
        offsets = [(i * 0.1, j * 0.1) for i in range(-18, 19) for j in range(-18, 19)]
        offsets.sort(key=lambda offset: math.hypot(*offset))
        footprint = posed_size(size, "level", yaw)
        fallback = None
        for dx, dy in offsets:
            box = Box.standing(footprint, wanted[0] + dx, wanted[1] + dy).grown(0.02)
            if box.gap(near) > gap or not room.holds(box) or box.meeting(taken):
                continue
            place = Placement("floor", None, (wanted[0] + dx, wanted[1] + dy, 0.0), yaw)
            if not box.meeting(lanes):
                return place
            fallback = fallback or place
        if fallback is None:
            raise Blocked(Reason.NO_FREE_PLACEMENT, "there is no free floor there")
        return fallback

    def _swept(self) -> list[Box]:
        """The floor that doors and drawers need."""
        scene, swept = self.now.scene, []
        for key in self._standing:
            entity = scene.entities[key]
            if key in scene.room_doors:
                swept.append(entity.box._replace(y0=-1.4, y1=1.4).moved(self.now.frame(key)))
            elif key in scene.names.values() and (swing := swing_depth(entity)):
                front = entity.box._replace(y0=entity.box.y0 - swing)
                swept.append(front.moved(self.now.frame(key)))
        return swept

    def _lanes(self) -> list[Box]:
        """Where one stands to use each piece, and passes between rooms."""
        scene = self.now.scene
        lanes = [doorway.box.grown(0.5) for doorway in scene.plan.doorways]
        for key in set(scene.names.values()) & set(self._standing):
            entity = scene.entities[key]
            front = entity.box.y0 - swing_depth(entity)
            lane = Box(-0.28, front - 0.75, 0, 0.28, front, 2)
            lanes += [] if entity.portable else [lane.moved(self.now.frame(key))]
        return lanes
