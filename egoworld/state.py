"""All that changes in an episode. A state is never altered: an action makes a new one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from egoworld.geometry import Point, Vec
from egoworld.motion.pose import Pose
from egoworld.scene.entity import Region
from taskpacks.schema.world import Tint

Relation = Literal["floor", "on", "in", "held", "attached"]
Posture = Literal["level", "flipped", "on_end", "raised"]


@dataclass(frozen=True)
class Placement:
    relation: Relation
    parent: str | None = None
    position: Vec = (0.0, 0.0, 0.0)
    """Of the point under its centre, in the parent's frame, else the world's."""
    yaw: float = 0.0
    region: Region | None = None
    posture: Posture = "level"


@dataclass(frozen=True)
class Seat:
    key: str
    stood_at: Point


@dataclass(frozen=True)
class State:
    placements: Mapping[str, Placement]
    pose: Pose
    openness: Mapping[str, float] = field(default_factory=dict)
    """1 for open. A room's door swings either way, so it may be -1."""
    held: str | None = None
    taken_from: Placement | None = None
    seat: Seat | None = None
    walked_to: str | None = None
    running: frozenset[str] = frozenset()
    cut: frozenset[str] = frozenset()
    cooked: frozenset[str] = frozenset()
    moved: frozenset[str] = frozenset()
    poured: frozenset[tuple[str, str]] = frozenset()
    absent: frozenset[str] = frozenset()
    """Things that a visual state event has hidden, or has yet to show."""
    blank: frozenset[str] = frozenset()
    """Things whose labels are hidden."""
    hidden_effects: frozenset[str] = frozenset()
    tints: Mapping[str, Tint] = field(default_factory=dict)

    def is_open(self, key: str) -> bool:
        return abs(self.openness.get(key, 0.0)) > 0.1

    def with_placement(self, key: str, placement: Placement) -> "State":
        return replace(self, placements={**self.placements, key: placement})

    def with_openness(self, key: str, openness: float) -> "State":
        return replace(self, openness={**self.openness, key: openness})

    def lineage(self, key: str) -> Iterator[tuple[str, Placement]]:
        """The thing, what it rests on, what that rests on and so on, each with its placement."""
        current: str | None = key
        while current is not None:
            yield current, self.placements[current]
            current = self.placements[current].parent

    def root(self, key: str) -> str:
        return [link for link, _ in self.lineage(key)][-1]

    def rests_on(self, key: str, other: str) -> bool:
        """Whether it is the other thing, or would go wherever the other went."""
        return any(link == other for link, _ in self.lineage(key))

    def children(self, key: str) -> list[str]:
        return list(self._children.get(key, ()))

    @cached_property
    def _children(self) -> dict[str | None, list[str]]:
        children: dict[str | None, list[str]] = {}
        for child, placement in self.placements.items():
            if child not in self.absent:
                children.setdefault(placement.parent, []).append(child)
        return children

    def is_absent(self, key: str) -> bool:
        return bool(self.absent) and any(link in self.absent for link, _ in self.lineage(key))
