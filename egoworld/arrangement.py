"""Where everything is at one instant."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from egoworld.geometry import Box, Frame, Vec
from egoworld.motion.pose import Hand, Pose, Side
from egoworld.placing import local_box, posed_size
from egoworld.scene.build import Scene
from egoworld.scene.entity import Leaf, Mark
from egoworld.state import Placement, Posture, State

POSTURE_ANGLES: dict[Posture, Vec] = {
    "level": (0.0, 0.0, 0.0),
    "flipped": (0.0, 0.0, math.pi),
    "on_end": (0.0, 0.0, -math.pi / 2),
    "raised": (0.0, math.pi / 2, 0.0),
}
_SEE_THROUGH = ("glass_cabinet",)


@dataclass(frozen=True, eq=False)
class Arrangement:
    scene: Scene
    state: State
    pose: Pose
    in_hand: Mapping[str, Side]
    """What moves with a hand just now, whatever the state says."""
    swinging: Mapping[str, float] = field(default_factory=dict)
    pouring: float | None = None
    """The height down to which the held thing pours."""
    before: Pose | None = None
    """The pose a frame earlier, if the body was moving."""
    _frames: dict[str, Frame] = field(default_factory=dict)

    @classmethod
    def at_rest(cls, scene: Scene, state: State) -> "Arrangement":
        return cls(scene, state, state.pose, {state.held: "right"} if state.held else {})

    @cached_property
    def camera(self) -> Frame:
        return self.scene.camera.frame(self.pose) if self.scene.camera else self.pose.camera

    def openness(self, key: str) -> float:
        return self.swinging.get(key, self.state.openness.get(key, 0.0))

    def frame(self, key: str) -> Frame:
        if key not in self._frames:
            if key in self.in_hand and (hand := self.pose.hand(self.in_hand[key])):
                centre = _gripped(self.pose, hand)
            else:
                centre = self.centre_frame(key, self.state.placements[key])
            self._frames[key] = _foot(centre, self.scene.entities[key].size[2])
        return self._frames[key]

    def centre_frame(self, key: str, placement: Placement) -> Frame:
        """The frame at a thing's centre, were it so placed."""
        size = self.scene.entities[key].size
        local = _centre(size, placement.position, placement.yaw, placement.posture)
        if placement.parent is None:
            return local
        if placement.region and placement.region.slides:
            drawer = self.scene.entities[placement.parent].fittings.leaves[0]
            local = drawer.frame(self.openness(placement.parent)) @ local
        return _within(self.frame(placement.parent), local)

    def box(self, key: str) -> Box:
        return _box(self.scene.entities[key].size, self.frame(key))

    def leaf_boxes(self, key: str, openness: float) -> list[Box]:
        leaves = self.scene.entities[key].fittings.leaves
        return [_leaf_box(leaf, self.frame(key), openness) for leaf in leaves]

    def room_of(self, key: str) -> str:
        root = self.state.root(key)
        point = self.pose.point if root == self.state.held else self.box(root).centre[:2]
        return self.scene.plan.room_at(*point)

    def marks(self, key: str) -> tuple[Mark, ...]:
        return () if key in self.state.blank else self.scene.entities[key].marks

    def tags(self, key: str) -> list[tuple[str, Mark]]:
        """A product's shelf tags, each with the piece that it is fixed to."""
        return self.scene.shelf_tags.get(key, [])

    def stands_behind(self, key: str) -> str | None:
        """What a pack hid it behind, for as long as neither has been moved."""
        front = self.scene.entities[key].behind
        if front is None or {key, front} & self.state.moved or self.state.is_absent(front):
            return None
        return front

    def lid_on(self, key: str) -> str | None:
        """What covers an open-topped thing."""
        regions = (
            (child, self.state.placements[child].region) for child in self.state.children(key)
        )
        return next((child for child, region in regions if region and region.kind == "rim"), None)

    def enclosures(self, key: str) -> list[str]:
        """The containers that a thing is in, from the outermost inwards."""
        links = [placement for _, placement in self.state.lineage(key)]
        return [p.parent for p in reversed(links) if p.parent and self.is_enclosed(p)]

    def is_enclosed(self, placement: Placement) -> bool:
        """Whether a thing so placed is inside its parent. Lying on a plate or a shelf is not."""
        region = placement.region
        if region is None or placement.parent is None or not region.encloses:
            return False
        deep = region.kind == "well" and region.box.size[2] > 0.03
        has_door = bool(self.scene.entities[placement.parent].fittings.leaves)
        return placement.relation == "in" or deep or has_door

    def is_shut(self, key: str) -> bool:
        return bool(self.scene.entities[key].fittings.leaves) and abs(self.openness(key)) <= 0.1

    def is_shut_away(self, key: str) -> bool:
        """Behind a door that cannot be seen through."""
        return any(
            self.is_shut(container) and self.scene.entities[container].shape not in _SEE_THROUGH
            for container in self.enclosures(key)
        )

    def is_hidden(self, key: str) -> bool:
        """Behind a shut door, under a lid or wholly covered."""
        if self.is_shut_away(key) or any(map(self.lid_on, self.enclosures(key))):
            return True
        entities, placements = self.scene.entities, self.state.placements
        if (parent := placements[key].parent) is None:
            return False
        own = local_box(entities[key], placements[key])
        return any(
            abs(placements[other].position[2] - own.z1) < 1e-6
            and local_box(entities[other], placements[other]).holds(own)
            for other in self.state.children(parent)
        )


def _gripped(pose: Pose, hand: Hand) -> Frame:
    return pose.body @ hand.frame @ Frame.at((0, 0, 0), *hand.twist)


# Most things stay put, so these are remembered from one instant to the next. A frame is known by
# its identity, which lasts for as long as neither it nor anything beneath it moves.
_remembered = lru_cache(maxsize=2048)
_within = _remembered(Frame.__matmul__)


@_remembered
def _centre(size: Vec, position: Vec, yaw: float, posture: Posture) -> Frame:
    (x, y, z), (_, pitch, roll) = position, POSTURE_ANGLES[posture]
    return Frame.at((x, y, z + posed_size(size, posture)[2] / 2), yaw, pitch, roll)


@_remembered
def _foot(centre: Frame, height: float) -> Frame:
    return centre @ Frame.at((0, 0, -height / 2))


@_remembered
def _box(size: Vec, frame: Frame) -> Box:
    return Box.standing(size).moved(frame)


@_remembered
def _leaf_box(leaf: Leaf, frame: Frame, openness: float) -> Box:
    return leaf.box.moved(frame @ leaf.frame(openness))
