"""Where each thing was left, worked out from the actions alone.

An Isaac episode records no world state, and the machine's own result must stay unseen.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from drf_spectacular.utils import extend_schema_serializer

from sim_worker.messages import HumanAction
from taskpacks import Command, TaskPack
from webapp.catalog.naming import Names
from webapp.core.schema import described

_PLACES = {
    "place": "on",
    "place_inside": "in",
    "place_on_floor": "on the floor by",
    "fall_to_floor": "on the floor by",
    "push": "pushed to",
    "pull": "pulled to",
    "attach": "attached to",
    "detach": "detached from",
}
# For each family: which aspect of its first object changes, and to what.
_STATES = {
    "open": ("door", "open"),
    "open_door": ("door", "open"),
    "close": ("door", "closed"),
    "close_door": ("door", "closed"),
    "turn_on": ("switch", "switched on"),
    "turn_off": ("switch", "switched off"),
    "cut": ("cut", "cut"),
    "cook": ("cooked", "cooked"),
    "stir": ("stirred", "stirred"),
    "flip": ("flipped", "turned over"),
    "raise": ("raised", "stood upright"),
}
# What each of two objects went through. Tasks name a wipe's tool and target in either order.
_MEETINGS = {
    "pour": ("had the {} poured in", "poured into the {}"),
    "wipe": ("in a wipe with the {}", "in a wipe with the {}"),
}


@dataclass(frozen=True)
class Place:
    relation: str
    anchor: str | None = None
    step: int | None = None
    """None for where the task puts it at the start."""


@dataclass(frozen=True)
class StateChange:
    """What an action did to an object."""

    text: str
    step: int


@extend_schema_serializer(component_name="Thing")
@dataclass(frozen=True)
class TrackedObject:
    """Where an object was left, according to the trace."""

    key: str
    name: str
    place: str = field(metadata=described("Its last known place. Empty if there is none."))
    moved_at: int | None
    started: str
    states: list[StateChange]
    holds: list[str]
    is_bare: bool = field(
        metadata=described("Furniture with none of the task's objects on or in it.")
    )
    steps: list[int] = field(metadata=described("Each step that acted on it, or tried to."))


@dataclass
class _Track:
    start: Place | None = None
    place: Place | None = None
    taken_from: Place | None = None
    states: dict[str, StateChange] = field(default_factory=dict)
    steps: list[int] = field(default_factory=list)


class Tracker:
    """Give it an episode's actions in order."""

    def __init__(self, pack: TaskPack | None, names: Names, keys: Iterable[str]) -> None:
        self._names = names
        self._rooms = pack.world.rooms if pack else ()
        self._furniture = {*pack.world.fixtures, *pack.world.containers} if pack else set()
        self._tracks = {key: _Track() for key in keys}
        self._held: str | None = None
        for key, item in pack.world.objects.items() if pack else ():
            on_floor = item.relation == "floor"
            start = Place("on the floor") if on_floor else Place(item.relation, item.support)
            self._tracks[key] = _Track(start, start)

    def follow(self, action: HumanAction, command: Command) -> list[str]:
        """Take in one action, and say what criteria about order and sight need to know of it."""
        for key in command.keys:
            if key not in self._rooms:
                self._track(key).steps.append(action.step)
        remarks = self._on_grab(action, command.keys[0]) if command.family == "pick" else []
        if action.ok:
            self._apply(command, action.step)
        self._follow_hand(action)
        return remarks

    def things(self) -> list[TrackedObject]:
        return [
            TrackedObject(
                key=key,
                name=self._names.of(key),
                place=self._in_words(track.place),
                moved_at=track.place.step if track.place else None,
                started=self._in_words(track.start),
                states=list(track.states.values()),
                holds=[self._names.of(other) for other in self._lying_at(key)],
                is_bare=key in self._furniture and not self._lying_at(key),
                steps=track.steps,
            )
            for key, track in self._tracks.items()
        ]

    def _on_grab(self, action: HumanAction, key: str) -> list[str]:
        if action.visible is None:
            remarks = ["view beforehand not recorded"]
        else:
            remarks = ["in view beforehand" if key in action.visible else "not in view beforehand"]
        place, passed = self._track(key).place, {key}
        while place and place.anchor and place.anchor not in passed:
            passed.add(place.anchor)
            around = self._tracks.get(place.anchor, _Track())
            door = around.states.get("door") if place.relation == "in" else None
            since = f", {door.text} since step {door.step}" if door else ""
            remarks.append(f"was {self._in_words(place)}{since}")
            place = around.place if place.relation == "in" else None
        return remarks

    def _apply(self, command: Command, step: int) -> None:
        family, keys = command.family, command.keys
        if family == "pick":
            self._take(keys[0], step)
        elif family in _PLACES:
            self._track(keys[0]).place = place = Place(_PLACES[family], keys[1], step)
            self._reach_into(place, step)
        elif family == "release" and self._held:
            self._track(self._held).place = Place("dropped", step=step)
        elif family in _STATES:
            aspect, text = _STATES[family]
            self._track(keys[0]).states[aspect] = StateChange(text, step)
        elif family in _MEETINGS:
            for key, other, words in zip(keys, keys[::-1], _MEETINGS[family], strict=True):
                text = words.format(self._names.of(other))
                self._track(key).states[text] = StateChange(text, step)

    def _follow_hand(self, action: HumanAction) -> None:
        """Some actions take up a tool, or put back what was read, without naming it."""
        if self._held and self._held != action.held:
            track = self._track(self._held)
            if track.place and track.place.relation == "in hand":
                origin = track.taken_from or Place("put back where it came from")
                track.place = Place(origin.relation, origin.anchor, action.step)
        if action.held and action.held != self._held:
            self._take(action.held, action.step)
        self._held = action.held

    def _take(self, key: str, step: int) -> None:
        track = self._track(key)
        if track.place is None or track.place.relation != "in hand":
            self._reach_into(track.place, step)
            track.taken_from, track.place = track.place, Place("in hand", step=step)

    def _reach_into(self, place: Place | None, step: int) -> None:
        """Reaching in opens a shut door, and leaves it so."""
        if place and place.relation == "in" and place.anchor:
            states = self._track(place.anchor).states
            if "door" in states and states["door"].text == "closed":
                states["door"] = StateChange("open", step)

    def _lying_at(self, anchor: str) -> list[str]:
        return [
            key
            for key, track in self._tracks.items()
            if track.place and track.place.anchor == anchor and track.place.relation in ("on", "in")
        ]

    def _in_words(self, place: Place | None) -> str:
        if place is None:
            return ""
        return place.relation + (f" the {self._names.of(place.anchor)}" if place.anchor else "")

    def _track(self, key: str) -> _Track:
        return self._tracks.setdefault(key, _Track())
