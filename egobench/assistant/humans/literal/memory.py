"""What the wearer has taken in so far. It keeps no record of the opening's comings and goings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from egobench.assistant.humans.base import ActionResult, Observation, Persona
from egobench.assistant.humans.literal.meaning import Description, Referent
from egobench.assistant.humans.literal.naming import Namer
from egoworld import Thing

REMEMBERED = 16
_RECALLED_AS = {"look_at": "looked", "pick": "handled", "open": "opened"}


def parent(thing: Thing) -> str | None:
    return thing.inside or thing.on


def holders(thing: Thing, things: Mapping[str, Thing]) -> Iterator[str]:
    """What it rests on or in, and what that rests on, outwards."""
    while (key := parent(thing)) and key in things:
        yield key
        thing = things[key]


@dataclass
class Memory:
    topics: list[Referent] = field(default_factory=list)
    """What "it" could mean, the latest last."""
    told: list[Description] = field(default_factory=list)
    """Where things were said to be."""
    recent: list[str] = field(default_factory=list)
    """What the wearer has dealt with, and where, the latest last."""
    history: list[tuple[str, str]] = field(default_factory=list)
    """What was looked at, handled and opened on the Assistant's word."""
    seen: set[str] = field(default_factory=set)
    """Things known to exist, which is not to know where they are."""
    found: set[str] = field(default_factory=set)
    """Things whose place is known: shown by the Assistant, or seen since it first spoke."""
    inspected: dict[str, str | None] = field(default_factory=dict)
    """What the wearer looked at closely in the opening, and what it lay on."""
    placed: set[str] = field(default_factory=set)
    origins: dict[str, Thing] = field(default_factory=dict)
    """Each thing as it lay when it was last picked up."""
    bearings: dict[str, float] = field(default_factory=dict)
    """Of what was in the room when they were last spoken to, or told to walk or turn."""
    heard_sides: bool = False
    """Once the Assistant has said "left", "the right jar" is the one on the right."""
    is_low: bool = False
    """Sitting or squatting."""
    taken_by_rank: int = 0
    used_tool: str | None = None
    last_destination: str | None = None
    at: str | None = None
    walked_to: str | None = None
    """What the last command walked up to, which may be a tray on that furniture."""
    came_from: str | None = None
    sent_here: bool = False
    """Whether the Assistant chose the place where the wearer stands."""

    @property
    def just_looked_at(self) -> str | None:
        return next((key for how, key in self.history[-1:] if how == "looked"), None)

    def bring_up(self, referent: Referent) -> None:
        self.topics = [*(it for it in self.topics[-REMEMBERED:] if it is not referent), referent]

    def be_told(self, referent: Referent) -> None:
        self.bring_up(referent)
        self.told = [*self.told, *[referent.description] * bool(referent.description.links)][-4:]

    def take_bearings(self, observation: Observation) -> None:
        things = (*observation.scenery.values(), *observation.things.values())
        self.bearings = {it.key: it.bearing for it in things if it.room == observation.room}

    def notice(self, observation: Observation) -> None:
        self.seen |= observation.in_view
        if observation.lifted:
            self.origins[observation.lifted.key] = observation.lifted

    def record(self, deed: ActionResult, observation: Observation, *, instructed: bool) -> None:
        command = deed.command
        self.notice(observation)
        if deed.ok:
            self.seen.update(command.keys)
            self.is_low = command.family in ("sit", "squat") or (
                self.is_low and command.family != "standup"
            )
            self.walked_to = command.keys[0] if command.family == "navigate_to" else None
            place = self._place_of(deed, observation)
            self.recent = [*self.recent[-REMEMBERED:], *filter(None, [place]), *command.keys[::-1]]
            if (
                not instructed
                and command.family == "look_at"
                and command.keys[0] in observation.things
            ):
                self.inspected[command.keys[0]] = parent(observation.things[command.keys[0]])
            if instructed and command.family in _RECALLED_AS:
                self.history.append((_RECALLED_AS[command.family], command.keys[0]))
            if instructed and command.family.startswith("place"):
                self.placed.add(command.keys[0])
                self.last_destination = command.keys[-1]
            if command.family == "forward" or (place and command.family != "look_at"):
                self.came_from = self.at if place != self.at else self.came_from
                self.at, self.sent_here = place, instructed

    def _place_of(self, deed: ActionResult, observation: Observation) -> str | None:
        """The piece of furniture at which a command took place."""
        things = observation.things
        keys = [key for key in deed.command.keys if key in things]
        if not keys:
            return None
        last = next((key for key in reversed(keys) if key != observation.held), None)
        thing = things[last] if last else self.origins.get(keys[0])
        return [thing.key, *holders(thing, things)][-1] if thing else None


class Scene:
    """One moment, as the wearer knows it."""

    def __init__(self, persona: Persona, observation: Observation, memory: Memory) -> None:
        self.persona, self.observation, self.memory = persona, observation, memory
        self.things = {**observation.scenery, **observation.things}
        self.held = self.things.get(observation.held or "")
        self.here = self.things.get(memory.at or "")
        """The furniture at which the wearer stands."""
        self.fits: dict[tuple[Description, bool], dict[str, float]] = {}

    @cached_property
    def namer(self) -> Namer:
        return Namer(self.persona, self.things)

    def resting(self, thing: Thing) -> Thing:
        """What is in the hand is spoken of by where it lay."""
        return self.memory.origins.get(thing.key, thing) if thing.held else thing

    def holders(self, thing: Thing) -> list[str]:
        return list(holders(self.resting(thing), self.things))

    def is_at_hand(self, thing: Thing) -> bool:
        return not thing.hidden and self.memory.at in (thing.key, *self.holders(thing))

    def sees(self, thing: Thing) -> bool:
        in_view = thing.key in self.observation.in_view or self.is_at_hand(thing)
        return thing.held or (in_view and not self.persona.blind)

    def knows_place_of(self, thing: Thing) -> bool:
        memory = self.memory
        is_known = thing.key in memory.found or thing.key in memory.placed
        return thing.kind != "object" or is_known or self.sees(thing) or thing.key in self.planned()

    def left_as_inspected(self) -> set[str]:
        """What the wearer has looked at closely, and still lies untouched in the open."""
        memory = self.memory
        things = (self.things[key] for key in memory.inspected if key in self.things)
        unmoved = (it for it in things if parent(it) == memory.inspected[it.key] and not it.hidden)
        return set() if self.persona.blind else {it.key for it in unmoved} - memory.origins.keys()

    def planned(self, moves: int | None = None) -> list[str]:
        """What the wearer's own next moves involve."""
        keys = (key for command in self.observation.intended[:moves] for key in command.keys)
        return [key for key in keys if key in self.things]
