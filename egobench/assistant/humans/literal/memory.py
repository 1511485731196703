"""What the wearer has taken in so far. It keeps no record of the opening's comings and goings."""

from dataclasses import dataclass, field

from egobench.assistant.humans.base import ActionResult, Observation
from egobench.assistant.humans.literal.parser import Description, Step
from egobench.assistant.humans.literal.positions import holders, parent
from egoworld import Thing

REMEMBERED = 24
WALKS_OFF = ("forward",)
STAYS_PUT = ("look_at", "answer_phone", "fall_to_floor")


@dataclass(frozen=True)
class Topic:
    """Something that "it" or "there" could mean."""

    description: Description
    reply: int
    """Which of the Assistant's replies brought it up."""
    firm: bool = True
    """Acted on or located, and not merely mentioned."""


@dataclass
class Memory:
    reply: int = 0
    topics: list[Topic] = field(default_factory=list)
    told: list[Description] = field(default_factory=list)
    """Where things were said to be, oldest first."""
    ruled_out: list[Description] = field(default_factory=list)
    """What the latest reply said not to use."""
    seen: set[str] = field(default_factory=set)
    """Things known to exist, which is not to know where they are."""
    found: set[str] = field(default_factory=set)
    """Things whose place is known: shown by the Assistant, or seen since it first spoke."""
    placed: set[str] = field(default_factory=set)
    """Things put down on the Assistant's word."""
    origins: dict[str, str | None] = field(default_factory=dict)
    """What each thing was last picked up from."""
    taken_from: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The position by which each thing was last picked out."""
    taken_out: set[str] = field(default_factory=set)
    """Things that came from inside their origin, and not from on top of it."""
    last_destination: str | None = None
    """Where the wearer last put something, on the Assistant's word, other than back."""
    at: str | None = None
    walked_to: str | None = None
    """What the last command walked up to, which may be a tray on that furniture."""
    interrupted_at: str | None = None
    """Where the wearer stood when the present job was given."""
    came_from: str | None = None
    sent_here: bool = False
    """Whether the Assistant chose the place where the wearer stands."""
    sides_were_named: bool = False
    """Whether "the right one" can safely be taken as a side."""
    _resting: dict[str, Thing] = field(default_factory=dict)

    def bring_up(self, description: Description, *, firm: bool = True) -> None:
        self.topics = [*self.topics[-REMEMBERED:], Topic(description, self.reply, firm)]

    def mention(self, step: Step) -> None:
        if step.thing:
            self.bring_up(step.thing, firm=step.thing.says_where and not step.optional)

    def notice(self, observation: Observation) -> None:
        self.seen |= observation.in_view
        self._resting |= {key: it for key, it in observation.things.items() if not it.held}

    def record(self, deed: ActionResult, observation: Observation, *, instructed: bool) -> None:
        command = deed.command
        if deed.ok:
            self.seen.update(command.keys)
            self.walked_to = command.keys[0] if command.family == "navigate_to" else None
            if observation.held and observation.held in self._resting:
                before = self._resting.pop(observation.held)
                self.origins[before.key] = parent(before)
                (self.taken_out.add if before.inside else self.taken_out.discard)(before.key)
            if instructed and command.family.startswith("place"):
                self.placed.add(command.keys[0])
                if (place := command.keys[-1]) != self.origins.get(command.keys[0]):
                    self.last_destination = place
            if command.family in WALKS_OFF:
                self._arrive(None, instructed)
            elif command.keys and command.family not in STAYS_PUT:
                self._arrive(self._scene_of(deed, observation), instructed)
        self.notice(observation)

    def _scene_of(self, deed: ActionResult, observation: Observation) -> str | None:
        """The piece of furniture at which a command took place."""
        keys = [key for key in deed.command.keys if key != observation.held]
        key = keys[-1] if keys else self.origins.get(deed.command.keys[0])
        if key not in observation.things:
            return None
        return [str(key), *holders(observation.things[str(key)], observation.things)][-1]

    def _arrive(self, place: str | None, instructed: bool) -> None:
        if place != self.at:
            self.came_from = self.at
        self.at, self.sent_here = place, instructed
