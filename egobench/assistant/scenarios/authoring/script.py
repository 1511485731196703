"""What happens in a task: the opening, the guidance that solves it, or the plan that goes wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from egobench.assistant.scenarios.authoring.actions import Act, close, grab, look, open_, put, walk
from egobench.assistant.scenarios.authoring.scene import Entity, SceneBuilder, left_to_right
from egobench.assistant.scenarios.authoring.wording import ORDINALS, listed

Phase = Literal["opening", "plan", "oracle"]


@dataclass(frozen=True)
class Sight:
    """A fact that decides the task, and the action whose frames must show it."""

    statement: str
    things: tuple[Entity, ...]
    read: bool
    index: int
    """Into the opening followed by the oracle's commands."""
    needed_at: int | None = None
    """The action after which it has done its job, if that is before the Assistant next speaks."""


@dataclass(frozen=True)
class Line:
    say: str
    index: int
    """The action that it comes before."""


@dataclass(frozen=True)
class Slip:
    """A mistake in a watched plan, between `index` and `resume`, and how to head it off."""

    index: int
    resume: int
    warning: Line
    recovery: tuple[Act, ...]


@dataclass(frozen=True)
class Change:
    """A thing that turns up or goes missing out of sight."""

    thing: Entity
    appears: bool
    after: Act
    occurrence: int


@dataclass
class Script:
    """Actions go to the opening until the wearer has called `ask` or `watch`."""

    stage: SceneBuilder
    blind: bool
    prelude: str = ""
    request: str = ""
    phase: Phase = "opening"
    opening: list[Act] = field(default_factory=list)
    oracle: list[Act] = field(default_factory=list)
    plan: list[Act] = field(default_factory=list)
    dialogue: list[Line] = field(default_factory=list)
    remarks: list[Line] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)
    sights: list[Sight] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    _moved: dict[Entity, Entity | None] = field(default_factory=dict)

    def do(self, *acts: Act) -> None:
        """In a watched plan, these are steps that the wearer gets right."""
        if self.phase == "plan":
            self.plan += acts
        (self.opening if self.phase == "opening" else self.oracle).extend(acts)
        for act in acts:
            if act.verb in ("Grab", "PutOn", "PutInside"):
                self._moved[act.targets[0]] = None if act.verb == "Grab" else act.targets[1]

    def shows(self, statement: str, *things: Entity, read: bool = False) -> None:
        """Record that the last action's frames carry a deciding fact."""
        index = len(self.opening) + len(self.oracle) - 1
        self.sights.append(Sight(statement, things, read, index))

    def decides_now(self) -> None:
        """What has been shown so far settles whether to speak here, and is not needed later."""
        index = len(self.opening) + len(self.oracle) - 1
        self.sights = [replace(it, needed_at=it.needed_at or index) for it in self.sights]

    def survey(self, place: Entity) -> None:
        """Go to a place and look over all that is there."""
        self.do(walk(place), look(place))
        if things := self.things_at(place):
            self.shows(f"{listed(t.name for t in things)}: {self.locate(place)}", *things)

    def inspect(self, *things: Entity) -> None:
        """A close look at things that are too small or too alike to name from a survey."""
        for thing in left_to_right(things):
            self.do(look(thing))
            self.shows(f"{thing.name}, close up", thing)

    def read(self, *things: Entity) -> None:
        """Read labels within reach, from left to right."""
        for thing in left_to_right(things):
            assert thing.label, f"nothing is printed on {thing}"
            self.do(look(thing))
            text = " / ".join((thing.label.title, *thing.label.lines))
            self.shows(f"{thing.name} reads: {text}", thing, read=True)

    def consult(self, paper: Entity) -> None:
        self.do(walk(paper))
        self.read(paper)

    def carry(self, thing: Entity, place: Entity) -> None:
        """The wearer moves something unprompted, and the Assistant had better notice."""
        self.do(grab(thing))
        self.shows(f"{thing.name} is picked up", thing)
        self.do(put(thing, place))
        self.shows(f"{thing.name} is left {self.locate(place)}", thing, place)

    def meanwhile(self, *, appear: Sequence[Entity] = (), vanish: Sequence[Entity] = ()) -> None:
        """Change the world behind the wearer's back, once the opening's last action has run."""
        last = self.opening[-1]
        for thing in (*appear, *vanish):
            self.changes.append(Change(thing, thing in appear, last, self.opening.count(last)))
            self._moved[thing] = thing.support if thing in appear else None

    def withhold(self, *things: Entity) -> None:
        """These are not there until `meanwhile` brings them."""
        self._moved.update(dict.fromkeys(things))

    def ask(self, request: str) -> None:
        self.request, self.phase = request, "oracle"

    def guide(self, say: str, *acts: Act) -> None:
        """One line of the guidance that solves the task, and what the wearer does on hearing it."""
        self.dialogue.append(Line(say, len(self.oracle)))
        self.do(*acts)

    def move(self, thing: Entity, place: Entity, why: str = "", *, shut: bool = False) -> None:
        """Guide one thing from where it is now. `shut` closes the door on it afterwards."""
        say = f"{why} Pick up {self.point_out(thing)} and put {thing.pronoun} {self.locate(place)}"
        acts = [grab(thing), put(thing, place)]
        if shut:
            say += f", then close the {place.noun}"
            acts = [grab(thing), open_(place), put(thing, place), close(place)]
        self.guide(f"{say.strip()}.", *acts)

    def watch(self, request: str) -> None:
        """From here the wearer works through a plan of their own."""
        self.prelude = self.request = request
        self.phase = "plan"

    def remark(self, say: str) -> None:
        self.remarks.append(Line(say, len(self.plan)))

    def slip(self, *wrong: Act, warning: str, recovery: Sequence[Act]) -> None:
        """The wearer is about to do `wrong`: the one moment at which the Assistant should speak."""
        index, line = len(self.plan), Line(warning, len(self.oracle))
        self.slips.append(Slip(index, index + len(wrong), line, tuple(recovery)))
        self.phase = "oracle"
        self.guide(warning, *recovery)
        self.phase = "plan"
        self.plan += wrong

    def place_of(self, thing: Entity) -> Entity | None:
        return self._moved.get(thing, thing.support)

    def things_at(self, place: Entity) -> list[Entity]:
        return left_to_right([t for t in self.stage.entities if self.place_of(t) is place])

    def name(self, place: Entity) -> str:
        """With its room, if the task has several."""
        return f"{place} in the {place.room_name}" if len(self.stage.rooms) > 1 else str(place)

    def locate(self, place: Entity) -> str:
        return f"{place.preposition} {self.name(place)}"

    def point_out(self, thing: Entity) -> str:
        """Words that single a thing out for this wearer, with where to find it."""
        place = self.place_of(thing)
        assert place, f"{thing} is nowhere"
        if not self.blind:
            return f"{thing} from {self.name(place)}"
        alike = [other for other in self.things_at(place) if other.noun == thing.noun]
        if len(alike) == 1:
            return f"the {thing.noun} from {self.name(place)}"
        ordinal = ORDINALS[alike.index(thing)]
        return f"the {ordinal} {thing.noun} from the left {self.locate(place)}"
