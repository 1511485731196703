"""The wearer in the world: runs commands, and keeps what the eyes and the glasses took in."""

import math
from collections import deque
from collections.abc import Mapping

from egobench.assistant.frames import FrameRef, key_frames
from egobench.assistant.humans.base import Observation
from egobench.assistant.trace import Trace
from egobench.assistant.validity import InvalidEpisode
from egoworld import Clip, Step, Thing, World
from egoworld.words import narrate
from taskpacks import Command, TaskPack

RECENT_CLIPS = 2
SAME_SPOT_M = 0.3
SWEEPS = ("look_around", "look_scan")
FRAMES_PER_GLANCE = 4


class Body:
    def __init__(self, pack: TaskPack, world: World) -> None:
        self.world = world
        self.blind = pack.family == "NARRATE"
        self._pack = pack
        self.trace = Trace()
        self.start = world.still()
        self._recent: deque[Clip] = deque([self.start], maxlen=RECENT_CLIPS)
        self._in_view = world.visible()
        self._scenery = world.scenery()
        self._things: Mapping[str, Thing] | None = None

    def check_camera(self) -> None:
        if self.world.renders and self.start.frame(0)[::8, ::8].std() < 1:
            raise InvalidEpisode("frames_usable", "the first frame is blank")

    def do(self, command: Command) -> Step:
        stood_at = self.world.state.pose.point
        step = self.world.step(command)
        text = narrate(self._pack, command)
        self.trace.action(step, text, held=self.world.held, visible=self._in_view)
        if len(step.clip):
            self._recent.append(step.clip)
        # What flashed by on the way is not in view on arrival.
        walked = math.dist(stood_at, self.world.state.pose.point) > SAME_SPOT_M
        glimpsed = frozenset[str]() if walked else self._in_view
        if step.command.family in SWEEPS:
            glimpsed |= step.clip.visible(range(0, len(step.clip), FRAMES_PER_GLANCE))
        self._in_view = glimpsed | self.world.visible()
        self._things = None
        return step

    def observation(self, intended: tuple[Command, ...] = ()) -> Observation:
        if self._things is None:
            self._things = {key: it for key, it in self.world.things().items() if not it.absent}
        things = self._things
        in_view = (key for key in self._in_view if key in things and not things[key].hidden)
        return Observation(
            things=things,
            held=self.world.held,
            room=self.world.room,
            in_view=frozenset(() if self.blind else in_view),
            intended=intended,
            scenery=self._scenery,
            lifted=self.world.as_it_lay(),
        )

    def recent_frames(self) -> list[FrameRef]:
        """What the wearer's own eyes have just seen."""
        return [] if self.blind else [frame for clip in self._recent for frame in key_frames(clip)]

    def is_at(self, key: str) -> bool:
        return self.world.at == key or self.world.holds("near", "wearer", key)
