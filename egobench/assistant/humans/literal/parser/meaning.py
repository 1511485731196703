"""What one reply comes to."""

from dataclasses import dataclass, field, replace
from typing import Literal

from egobench.assistant.humans.literal.parser.descriptions import Description
from egobench.assistant.humans.literal.parser.verbs import Act

How = Literal["", "in", "on", "to", "toward", "near", "floor", "back", "down", "away"]


@dataclass(frozen=True)
class Step:
    """One thing to do. Which things it means is settled only when its turn comes."""

    act: Act
    thing: Description | None = None
    target: Description | None = None
    """Where the thing goes, or the tool to use on it."""
    how: How = ""
    word: str = ""
    """The verb as it was said."""
    detail: str = ""
    """A direction, a distance or a time."""
    instead: bool = False
    """Whatever is in hand was the wrong thing."""
    optional: bool = False
    """Dropped without a word if it makes no sense."""
    afterthought: bool = False
    """Named only as what comes later, in "before you shut the door, …"."""
    stated: bool = False
    """Said as a fact, as in "the mug goes in the sink"."""
    fellows: tuple[Description, ...] = ()
    """What was named in one breath with the thing, and so is part of a later "them"."""
    readings: tuple["Step", ...] = ()
    """Other ways to divide "put the mug on the table in the sink", to be tried in order."""

    def with_slot(self, slot: Literal["thing", "target"], description: Description) -> "Step":
        if slot == "thing":
            return replace(self, thing=description)
        return replace(self, target=description)


@dataclass
class Meaning:
    steps: list[Step] = field(default_factory=list)
    bans: list[Step] = field(default_factory=list)
    whereabouts: list[Description] = field(default_factory=list)
    """Things said to be somewhere."""
    oughts: list[Step] = field(default_factory=list)
    """Of those, what "should be" somewhere: an order if it is plainly somewhere else."""
    choices: list[Description] = field(default_factory=list)
    """Things said to be the answer."""
    fragments: list[Description] = field(default_factory=list)
    """Bare phrases, which may answer the wearer's question."""
    agrees: bool = False
    objects: bool = False
    """Says no, stop or wrong."""
    urges_on: bool = False
    question: str = ""
    undecided: bool = False
    """Offers alternatives, or hangs on a condition."""
    wants_a_look: bool = False
    too_much: bool = False

    @property
    def asks_for_action(self) -> bool:
        return any(step.act is not Act.MENTION and not step.optional for step in self.steps)
