"""How the wearer of a hard task falls short: slips, interjections and a limit on looks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from egobench.assistant.scenarios.authoring.actions import Act, grab, look, put, walk
from egobench.assistant.scenarios.authoring.scene import Entity
from egobench.assistant.scenarios.authoring.script import Cue, Script
from egobench.rng import Rng


@dataclass(frozen=True)
class Slip:
    meant: Act
    does: Act
    say: str = ""


@dataclass(frozen=True)
class Interjection:
    say: str
    cue: Cue
    index: int
    """The first of the oracle's actions that comes after it."""


@dataclass(frozen=True)
class Budget:
    acts: tuple[Act, ...]
    count: int
    refusal: str


@dataclass
class Wearer:
    """The script is written as if no slip happened: the oracle works out the repairs."""

    script: Script
    slips: list[Slip] = field(default_factory=list)
    interjections: list[Interjection] = field(default_factory=list)
    budget: Budget | None = None

    def takes_instead(self, meant: Entity, neighbour: Entity) -> None:
        """When first sent for one thing. The frames must be able to tell the two apart."""
        self.slips.append(Slip(grab(meant), grab(neighbour)))

    def looks_instead(self, meant: Entity, neighbour: Entity) -> None:
        self.slips.append(Slip(look(meant), look(neighbour)))

    def takes_neighbours(self, things: Sequence[Entity], count: int, dice: Rng) -> None:
        """For up to `count` of these: takes a like thing beside it that is still there by then."""
        grabs = [act.targets[0] for act in self.script.oracle if act.verb == "Grab"]
        fleeting = [change.thing for change in self.script.changes]
        pours = any(act.verb == "Pour" for act in self.script.oracle)

        def would_matter(thing: Entity, other: Entity) -> bool:
            is_there = other not in (*fleeting, *grabs[: grabs.index(thing)])
            place = self.script.place_of(other)
            parts_ways = place is None or put(thing, place) not in self.script.oracle
            return other.kind == thing.kind and is_there and (parts_ways or pours)

        options = {
            thing: [it for it in self.script.neighbours(thing) if would_matter(thing, it)]
            for thing in things
        }
        slippery = [thing for thing in things if options[thing]]
        for thing in dice.sample(slippery, min(count, len(slippery))):
            self.takes_instead(thing, dice.pick(options[thing]))

    def puts_elsewhere(self, places: Sequence[Entity], count: int, dice: Rng) -> None:
        """For `count` of the things that go to one of these places: uses another of them."""
        puts = (act.targets for act in self.script.oracle if act.verb in ("PutOn", "PutInside"))
        last = {thing: place for thing, place in puts if place in places}
        for thing in dice.sample(last, min(count, len(last))):
            wrong = dice.pick([it for it in places if it is not last[thing]])
            self.puts_instead(thing, last[thing], wrong)

    def puts_instead(self, thing: Entity, meant: Entity, wrong: Entity) -> None:
        self.slips.append(Slip(put(thing, meant), put(thing, wrong)))

    def skips(self, act: Act, say: str = "") -> None:
        """They go to it, do nothing, and report it done. Not for a Grab or a Put."""
        self.slips.append(Slip(act, walk(act.targets[0]), say))

    def interjects(self, say: str) -> None:
        """After the script's last action: news, a change of mind, an aside or a misreport."""
        self.interjections.append(Interjection(say, self.script.cue(), len(self.script.oracle)))

    def allows(self, count: int, acts: Iterable[Act], refusal: str) -> None:
        """Only so many of these in all. The request must say how many."""
        self.budget = Budget(tuple(sorted(acts, key=str)), count, refusal)
