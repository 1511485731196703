"""How the wearer of a hard task falls short: slips, interjections and a limit on looks."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from egobench.assistant.scenarios.authoring.actions import Act, grab, put, walk
from egobench.assistant.scenarios.authoring.scene import Entity
from egobench.assistant.scenarios.authoring.script import Cue, Script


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
