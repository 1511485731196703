"""The wearer in the world: runs commands, and keeps what the eyes and the glasses took in."""

from collections import deque

from egoworld import Clip, Step, World
from egoworld.words import narrate
from sim_worker.dialogue.broadcast import Broadcast
from sim_worker.dialogue.shots import Shot, key_shots
from sim_worker.dialogue.validity import InvalidEpisode
from sim_worker.dialogue.wearer import Percept
from taskpacks import Command, TaskPack

RECENT_CLIPS = 2
SAME_SPOT_M = 0.3


class Body:
    def __init__(self, pack: TaskPack, world: World, broadcast: Broadcast) -> None:
        self.world = world
        self.blind = pack.family == "NARRATE"
        self._pack = pack
        self._broadcast = broadcast
        self._recent: deque[Clip] = deque(maxlen=RECENT_CLIPS)
        self._in_view = world.visible()

    def begin(self, *, rendered: bool) -> Clip:
        start = self.world.still()
        if rendered and start.frame(0).std() < 1:
            raise InvalidEpisode("frames_usable", "the first frame is blank")
        self._broadcast.show(start)
        self._recent.append(start)
        return start

    def do(self, command: Command) -> Step:
        visible, before = self._in_view, self.world.things()
        step = self.world.step(command)
        text = narrate(self._pack, command)
        self._broadcast.action(step, text, held=self.world.held, visible=visible)
        if len(step.clip):
            self._recent.append(step.clip)
        walked = any(
            abs(thing.distance - before[key].distance) > SAME_SPOT_M
            for key, thing in self.world.things().items()
            if thing.kind != "object" and key in before
        )
        # What flashed by on the way is not in view on arrival.
        glimpsed = frozenset[str]() if walked else self._in_view | step.clip.visible()
        self._in_view = glimpsed | self.world.visible()
        return step

    def percept(self, intended: tuple[Command, ...] = ()) -> Percept:
        things = {key: it for key, it in self.world.things().items() if not it.absent}
        in_view = frozenset(
            key for key in self._in_view if key in things and not things[key].hidden
        )
        return Percept(
            things=things,
            held=self.world.held,
            room=self.world.room,
            in_view=frozenset() if self.blind else in_view,
            intended=intended,
        )

    def recent_shots(self) -> list[Shot]:
        """What the wearer's own eyes have just seen."""
        return [] if self.blind else [shot for clip in self._recent for shot in key_shots(clip)]

    def is_at(self, key: str) -> bool:
        return self.world.at == key or self.world.holds("near", "wearer", key)
