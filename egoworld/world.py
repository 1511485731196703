"""One open world: a scene, its present state and the commands that led there."""

from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from egoworld import events, predicates, scoring
from egoworld.actions import ACTIONS, Performer
from egoworld.arrangement import Arrangement
from egoworld.clip import Clip
from egoworld.geometry import Point
from egoworld.motion.pose import FRAME_SIZE, Pose
from egoworld.motion.recording import Recording
from egoworld.outcomes import Blocked, Outcome, Reason
from egoworld.predicates import Relation
from egoworld.scene.build import Setting, build_bare, build_task
from egoworld.scoring import GoalScore
from egoworld.sight import Sight
from egoworld.start import chosen_pose, starting_pose
from egoworld.state import Placement, State
from egoworld.things import Thing, know
from egoworld.viewer import Viewer
from taskpacks import Command, InputError, TaskPack

if TYPE_CHECKING:
    from egoworld.render.renderer import Renderer

MAX_FRAME_SIDE = 4096


@dataclass(frozen=True)
class Step:
    command: Command
    outcomes: tuple[Outcome, ...]
    """One for each primitive: a grab that had to walk first has two."""
    clip: Clip

    @property
    def ok(self) -> bool:
        return self.outcomes[-1].ok

    @property
    def reason(self) -> Reason:
        return self.outcomes[-1].reason

    @property
    def detail(self) -> str:
        return self.outcomes[-1].detail


class World:
    """Opened from a pack, or from the name of a bare scene. MuJoCo loads with the first frame."""

    def __init__(
        self,
        source: TaskPack | str,
        *,
        seed: int = 0,
        frame_size: tuple[int, int] = FRAME_SIZE,
        labels_dir: Path | None = None,
        render: bool = True,
        start_xy: Point | None = None,
    ) -> None:
        if not all(16 <= side <= MAX_FRAME_SIDE for side in frame_size):
            raise InputError(f"a frame's sides must be from 16 to {MAX_FRAME_SIDE} pixels")
        self.pack = None if isinstance(source, str) else source
        self.frame_size, self.renders = frame_size, render
        self._history: list[Command] = []
        setting = (
            build_bare(source, seed)
            if isinstance(source, str)
            else _set_task(source, seed, labels_dir)
        )
        self.scene = setting.scene
        self._now = Arrangement.at_rest(self.scene, setting.state)
        self._viewer = Viewer(self._now, self.pack, frame_size, enabled=render)
        pose = chosen_pose(self._now, start_xy) if start_xy else self._starting_pose()
        self._now = Arrangement.at_rest(self.scene, replace(setting.state, pose=pose))
        self.take_baseline()

    def _starting_pose(self) -> Pose:
        if self.pack is None:
            return starting_pose(self._now, None)
        start, commands = (
            self.pack.world.start,
            (*self.pack.interaction.actions, *self.pack.program),
        )
        stops = (self.scene.resolve(key) for command in commands for key in command.keys)
        not_near = [key for key in start.forbid_near if isinstance(key, str)]
        return starting_pose(
            self._now, next(filter(None, stops), None), start.forbid_rooms, not_near
        )

    def __deepcopy__(self, memo: object) -> Self:
        """An independent fork. A state is never altered, so all but the history can be shared."""
        fork = copy(self)
        fork._history = list(self._history)
        return fork

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the graphics. They come back if another frame is asked for."""
        self._viewer.close()

    @property
    def state(self) -> State:
        return self._now.state

    @property
    def history(self) -> tuple[Command, ...]:
        """The commands that succeeded."""
        return tuple(self._history)

    @property
    def held(self) -> str | None:
        return self.scene.name_of(self.state.held) if self.state.held else None

    @property
    def at(self) -> str | None:
        place = predicates.at(self._now)
        return self.scene.name_of(place) if place else None

    @property
    def room(self) -> str:
        return self.scene.plan.room_at(*self.state.pose.point)

    def step(self, command: Command) -> Step:
        """Carry out a command. One that fails changes nothing, and has no frames."""
        actor = Performer(self.scene, self.state)
        try:
            ACTIONS[command.family](actor, command)
        except Blocked as refusal:
            failed = Outcome(
                actor.primitive or command.family, False, refusal.reason, refusal.detail
            )
            return Step(command, (failed,), self.no_frames())
        self._history.append(command)
        actor.state = done = _with_moves_noted(self.state, actor.state)
        if self.pack is not None:
            actor.state = events.after_command(self.pack, self.scene, done, self._history)
        if actor.state.held != done.held:
            actor.state = replace(actor.state, pose=actor.at_ease(actor.pose))
        if actor.state is not done and len(actor.recording):
            actor.hold(0.5)
        self._now = actor.now
        outcomes = (*actor.outcomes, Outcome(command.family, ok=True))
        return Step(command, outcomes, self._clip(actor.recording))

    def still(self, seconds: float = 0.0) -> Clip:
        """The present view: one frame, or as many as last that long."""
        actor = Performer(self.scene, self.state)
        actor.hold(seconds)
        return self._clip(actor.recording)

    def no_frames(self) -> Clip:
        return self._clip(Recording())

    def take_baseline(self) -> None:
        """Start scoring from here: goals that hold already must be kept, and earn nothing."""
        self._baseline = scoring.goals_met(self.pack, self._now) if self.pack else frozenset()
        self._scored_from = len(self._history)

    def score(self) -> GoalScore:
        if self.pack is None:
            return scoring.tally([])
        return scoring.score(
            self.pack, self._now, self._baseline, self._history[self._scored_from :]
        )

    def holds(self, pred: str, subject: str, target: str | None = None) -> bool:
        return predicates.holds(self._now, pred, subject, target)

    def relations(self) -> tuple[Relation, ...]:
        return predicates.relations(self._now)

    def visible(self) -> frozenset[str]:
        return Sight(self._now, self.frame_size).visible(self.scene.things)

    def thing(self, key: str) -> Thing:
        return know(self._now, key)

    def things(self) -> dict[str, Thing]:
        return {key: know(self._now, key) for key in self.scene.things}

    def as_it_lay(self) -> Thing | None:
        """The held thing, where it was until it was picked up."""
        state = self.state
        if not (self.held and state.held and state.taken_from):
            return None
        before = replace(state.with_placement(state.held, state.taken_from), held=None)
        return know(Arrangement.at_rest(self.scene, before), self.held)

    def scenery(self) -> dict[str, Thing]:
        """Windows, spare furniture and clutter: all that is there besides the task's things."""
        own = {*self.scene.things, *(self.scene.names[key] for key in self.scene.things)}
        return {key: know(self._now, key) for key in self.scene.entities if key not in own}

    @property
    def renderer(self) -> "Renderer":
        return self._viewer.renderer

    def _clip(self, recording: Recording) -> Clip:
        return Clip(self.scene, recording, self.frame_size, self._viewer.draw)


def _set_task(pack: TaskPack, seed: int, labels_dir: Path | None) -> Setting:
    setting = build_task(pack, seed, labels_dir)
    names = setting.scene.names

    def hidden(kind: str) -> frozenset[str]:
        return frozenset(names.get(key, key) for key in events.hidden_at_first(pack, kind))

    state = replace(
        setting.state,
        absent=hidden("entity_visibility"),
        blank=hidden("label_visibility"),
        hidden_effects=events.hidden_at_first(pack, "surface_effect_visibility"),
    )
    return Setting(setting.scene, state)


def _is_moved(old: Placement, new: Placement) -> bool:
    """Dropping down a pile doesn't count, since the pile is of this engine's making."""
    if new is old:
        return False
    dropped = replace(new, position=old.position) == old and new.position[:2] == old.position[:2]
    return not (dropped and new.position[2] < old.position[2])


def _with_moves_noted(before: State, after: State) -> State:
    changed = {
        key for key, place in after.placements.items() if _is_moved(before.placements[key], place)
    }
    if not changed:
        return after
    carried = {
        key for key in after.placements if any(link in changed for link, _ in after.lineage(key))
    }
    return replace(after, moved=after.moved | carried)
