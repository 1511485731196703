"""What happens in a task: the opening, the guidance that solves it, or the plan that goes wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from egobench.assistant.scenarios.authoring.actions import Act, close, grab, look, open_, put, walk
from egobench.assistant.scenarios.authoring.scene import Entity, SceneBuilder, left_to_right
from egobench.assistant.scenarios.authoring.wording import ORDINALS, listed

Phase = Literal["opening", "plan", "oracle"]


@dataclass(frozen=True)
class Fact:
    """A fact that decides the task, and the action whose frames must show it."""

    statement: str
    things: tuple[Entity, ...]
    read: bool
    index: int
    """Into the opening followed by the oracle's commands."""
    needed_at: int | None = None
    """The action after which it has done its job, if that is before the Assistant next speaks."""


@dataclass(frozen=True)
class Speech:
    say: str
    index: int
    """The action that it comes before."""
    reason: str = ""
    """The part of `say` that is no instruction."""


@dataclass(frozen=True)
class Mistake:
    """A mistake in a watched plan, between `index` and `resume`, and how to head it off."""

    index: int
    resume: int
    warning: Speech
    recovery: tuple[Act, ...]


@dataclass(frozen=True)
class Cue:
    """The moment at which the `occurrence`-th of any of these has been done."""

    acts: tuple[Act, ...]
    occurrence: int


@dataclass(frozen=True)
class Change:
    """A thing that turns up or goes missing out of sight."""

    thing: Entity
    appears: bool
    cue: Cue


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
    dialogue: list[Speech] = field(default_factory=list)
    asides: list[Speech] = field(default_factory=list)
    """What the wearer says during the opening."""
    remarks: list[Speech] = field(default_factory=list)
    slips: list[Mistake] = field(default_factory=list)
    sights: list[Fact] = field(default_factory=list)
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
        self.sights.append(Fact(statement, things, read, index))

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
            self.do(look(thing))
            self._reads(thing)

    def _reads(self, thing: Entity) -> None:
        assert thing.prints, f"nothing is printed on {thing}"
        text = " / ".join(it.text for it in thing.prints.values())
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
        """Change the world behind the wearer's back, once the last action has run."""
        for thing in (*appear, *vanish):
            self.changes.append(Change(thing, thing in appear, self.cue()))
            self._moved[thing] = thing.support if thing in appear else None

    def cue(self) -> Cue:
        """Now, in terms that hold however the Assistant got here: after a Put, any Put there."""
        done = [*self.opening, *self.oracle]
        acts = [done[-1]]
        if self.phase == "oracle" and self.oracle and acts[0].verb in ("PutOn", "PutInside"):
            place = acts[0].targets[1]
            acts = [put(it, place) for it in self.stage.entities if it.support and it is not place]
        return Cue(tuple(sorted(acts, key=str)), sum(act in acts for act in done))

    def withhold(self, *things: Entity) -> None:
        """These are not there until `meanwhile` brings them."""
        self._moved.update(dict.fromkeys(things))

    def ask(self, request: str) -> None:
        self.request, self.phase = request, "oracle"

    def guide(self, say: str, *acts: Act, why: str = "") -> None:
        """One line of the guidance that solves the task, and what the wearer does on hearing it."""
        self.dialogue.append(Speech(f"{why} {say}".strip(), len(self.oracle), why))
        self.do(*acts)

    def examine(self, thing: Entity, why: str = "", *, shows: str = "") -> None:
        """Ask for a close look, which reads all of a thing's print, or else `shows` a fact."""
        self.guide(f"Look at {self.point_out(thing, 'on')}.", look(thing), why=why)
        if shows:
            self.shows(shows, thing)
        elif thing.prints:
            self._reads(thing)

    def examine_all(self, things: Sequence[Entity]) -> None:
        """A look over each piece of furniture that holds some, and then at each from the left."""
        for place in self.stage.entities:
            if own := [it for it in self.things_at(place) if it in things]:
                self.explore(place, *own)
                for thing in own:
                    self.examine(thing)

    def as_found(self, things: Iterable[Entity]) -> dict[Entity, str]:
        """Where each is now, for a reviewer who must tell it from its like."""
        return {it: f"found as {self.point_out(it, 'on')}" for it in things}

    def explore(self, place: Entity, *telling: Entity, why: str = "") -> None:
        """Ask for a look over some furniture, or into it. The `telling` things must show."""
        if place.kind.form == "cupboard":
            self.guide(f"Open {self.name(place)}.", open_(place), why=why)
        else:
            self.guide(f"Look at {self.name(place)}.", look(place), why=why)
        if telling:
            self.shows(f"{listed(it.name for it in telling)}: {self.locate(place)}", *telling)

    def move(self, thing: Entity, place: Entity, why: str = "", *, shut: bool = False) -> None:
        """Guide one thing from where it is now. `shut` closes the door on it afterwards."""
        say = f"Pick up {self.point_out(thing)} and put {thing.pronoun} {self.locate(place)}"
        acts = [grab(thing), put(thing, place)]
        if shut:
            say += f", then close the {place.noun}"
            acts = [grab(thing), open_(place), put(thing, place), close(place)]
        self.guide(f"{say}.", *acts, why=why)

    def watch(self, request: str) -> None:
        """From here the wearer works through a plan of their own."""
        self.prelude = self.request = request
        self.phase = "plan"

    def remark(self, say: str) -> None:
        """The wearer's own words, in the opening or during a watched plan."""
        if self.phase == "opening":
            self.asides.append(Speech(say, len(self.opening)))
        else:
            self.remarks.append(Speech(say, len(self.plan)))

    def slip(self, *wrong: Act, warning: str, recovery: Sequence[Act]) -> None:
        """The wearer is about to do `wrong`: the one moment at which the Assistant should speak."""
        index, line = len(self.plan), Speech(warning, len(self.oracle))
        self.slips.append(Mistake(index, index + len(wrong), line, tuple(recovery)))
        self.phase = "oracle"
        self.guide(warning, *recovery)
        self.phase = "plan"
        self.plan += wrong

    def place_of(self, thing: Entity) -> Entity | None:
        return self._moved.get(thing, thing.support)

    def things_at(self, place: Entity) -> list[Entity]:
        return left_to_right([t for t in self.stage.entities if self.place_of(t) is place])

    def neighbours(self, thing: Entity) -> list[Entity]:
        """The things that started on either side of it."""
        site = (thing.support, thing.shelf)
        row = left_to_right(
            [it for it in self.stage.entities if it.spot and (it.support, it.shelf) == site]
        )
        if thing not in row:
            return []
        at = row.index(thing)
        return [*row[max(0, at - 1) : at], *row[at + 1 : at + 2]]

    def _is_hidden(self, thing: Entity) -> bool:
        return thing.behind is not None and not {thing, thing.behind} & set(self._moved)

    def name(self, place: Entity) -> str:
        """With its room, if the task has several."""
        return f"{place} in the {place.room_name}" if len(self.stage.rooms) > 1 else str(place)

    def locate(self, place: Entity) -> str:
        return f"{place.preposition} {self.name(place)}"

    def point_out(self, thing: Entity, link: str = "from") -> str:
        """Words that single a thing out for this wearer, with where to find it."""
        place = self.place_of(thing)
        assert place, f"{thing} is nowhere"
        where = f"from {self.name(place)}" if link == "from" else self.locate(place)
        in_sight = (it for it in self.things_at(place) if it is thing or not self._is_hidden(it))
        alike = [other for other in in_sight if other.noun == thing.noun]
        if not self.blind and sum(other.name.endswith(thing.name) for other in alike) == 1:
            return f"{thing} {where}"
        if len(alike) == 1:
            return f"the {thing.noun} {where}"
        side, row = ("left", alike) if thing in alike[: len(ORDINALS)] else ("right", alike[::-1])
        return f"the {ORDINALS[row.index(thing)]} {thing.noun} from the {side} {self.locate(place)}"
