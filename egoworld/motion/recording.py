"""An action as a few stretches of motion, from which any of its frames can be worked out."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from egoworld.arrangement import Arrangement
from egoworld.geometry import Point, clamp, heading, wrap
from egoworld.motion.pose import FPS, Pose, Side, blend
from egoworld.scene.build import Scene
from egoworld.state import State

_STRIDE = 0.72
_TURN_PER_FRAME = math.radians(170) / FPS


class Swing(NamedTuple):
    key: str
    start: float
    end: float


class Footfall(NamedTuple):
    x: float
    y: float
    yaw: float
    bob: float


@dataclass(frozen=True)
class Stretch:
    frames: int
    start: Pose
    end: Pose
    state: State
    in_hand: Mapping[str, Side]
    eased: bool = True
    swing: Swing | None = None
    pouring: float | None = None
    track: tuple[Footfall, ...] = ()

    @property
    def is_still(self) -> bool:
        return self.start == self.end and not (self.track or self.swing)

    def arrangement(self, scene: Scene, index: int) -> Arrangement:
        swing, pose = self.swing, self._pose(index)
        swinging = {swing.key: blend(swing.start, swing.end, self._share(index))} if swing else {}
        # An eased stretch ends at rest, so its last frame is sharp.
        resting = self.is_still or (self.eased and index == self.frames - 1)
        before = self._pose(index - 1) if scene.camera and not resting else None
        return Arrangement(scene, self.state, pose, self.in_hand, swinging, self.pouring, before)

    def _share(self, index: int) -> float:
        share = (index + 1) / self.frames
        return share * share * (3 - 2 * share) if self.eased else share

    def _pose(self, index: int) -> Pose:
        pose = self.start.towards(self.end, self._share(index))
        if self.track and index >= 0:
            x, y, yaw, bob = self.track[index]
            pose = replace(pose, x=x, y=y, yaw=yaw, eye=pose.eye + bob)
        return pose


@dataclass
class Recording:
    stretches: list[Stretch] = field(default_factory=list)
    highlights: list[int] = field(default_factory=list)
    """The frames that tell most, such as the one in which the hand touches."""
    readings: list[int] = field(default_factory=list)
    """The frames that show print which the last does not. They go before the highlights."""
    climax: int | None = None
    """The frame to end a summary on, where that isn't the last."""

    def __len__(self) -> int:
        return sum(stretch.frames for stretch in self.stretches)

    def arrangement(self, scene: Scene, index: int) -> Arrangement:
        starts = [0, *accumulate(stretch.frames for stretch in self.stretches)]
        if not 0 <= index < starts[-1]:
            raise IndexError(f"frame {index} of {starts[-1]}")
        which = bisect_right(starts, index) - 1
        return self.stretches[which].arrangement(scene, index - starts[which])

    def sample(self, count: int) -> tuple[int, ...]:
        """Evenly spaced frames that end on the last, as InteractiveWorld picks them.

        A highlight then takes the place of the frame nearest to it, since after a long walk even
        spacing could miss the very thing that was done.
        """
        length = len(self) if self.climax is None else self.climax + 1
        count = min(count, length)
        if count <= 0:
            return ()
        spare = [index * length // count for index in range(count - 1)]
        chosen = {length - 1}
        for highlight in reversed([*self.highlights, *self.readings]):
            if spare and highlight < length and highlight not in chosen:
                spare.remove(min(spare, key=lambda index: abs(index - highlight)))
                chosen.add(highlight)
        return tuple(sorted({*chosen, *spare}))


def footfalls(
    path: Sequence[Point], yaw: float, speed: float, towards: Point | None
) -> tuple[Footfall, ...]:
    """One for each frame. The head looks along the way, and at the end `towards` the goal."""
    marks = [0.0, *accumulate(math.dist(a, b) for a, b in pairwise(path))]
    length = marks[-1]

    def along(distance: float) -> Point:
        leg = min(bisect_right(marks, distance), len(path) - 1)
        share = clamp((distance - marks[leg - 1]) / max(marks[leg] - marks[leg - 1], 1e-9), 0, 1)
        (ax, ay), (bx, by) = path[leg - 1], path[leg]
        return (blend(ax, bx, share), blend(ay, by, share))

    frames = max(2, round((length / speed + 0.2) * FPS))
    track = []
    for frame in range(1, frames + 1):
        time = frame / frames
        gone = length * blend(time, time * time * (3 - 2 * time), min(1.0, 0.9 / max(length, 0.9)))
        here = along(gone)
        goal = towards if towards and length - gone < 1.0 else along(gone + 0.9)
        if math.dist(here, goal) > 0.05:
            yaw += clamp(wrap(heading(here, goal) - yaw) * 0.35, -_TURN_PER_FRAME, _TURN_PER_FRAME)
        bob = -0.012 * math.sin(math.pi * gone / _STRIDE) ** 2 * min(1.0, length - gone)
        track.append(Footfall(*here, yaw, bob))
    return tuple(track)
