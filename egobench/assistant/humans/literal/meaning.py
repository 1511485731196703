"""What a reply is read into. All of it is plain data, so a wearer can be copied in mid-job."""

from dataclasses import dataclass, field
from typing import Literal

PLACE_LINKS = ("on", "in", "from", "at")
GOAL_LINKS = ("to", "into", "onto", "toward")
BESIDE_LINKS = ("near", "nearest", "left_of", "right_of", "behind", "before", "between", "under")

Act = Literal[
    "take", "choose", "put", "go", "look", "search", "flip", "open", "close", "on", "off",
    "cut", "stir", "pour", "wipe", "cook", "sit", "type", "answer", "push", "pull",
    "gesture", "unable",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Phrase:
    """A noun phrase, and the word that ties it to those before it."""

    link: str = ""
    """A preposition's meaning, or "is" for a second description of the same thing."""
    words: tuple[str, ...] = ()
    printed: tuple[str, ...] = ()
    determiner: str = ""
    pronoun: str = ""
    marks: tuple[str, ...] = ()
    rank: int = 0
    """Its place in a row: from the left, or from the right if negative."""
    count: int = 0
    """How many there are said to be in that row."""
    level: str = ""
    """Which of its shelves is meant."""
    aspect: str = ""
    """The part of it that was named, such as "label" or "interior"."""
    keys: tuple[str, ...] = ()
    """What a pronoun was found to stand for."""

    @property
    def is_placed(self) -> bool:
        return bool(self.rank or self.marks)


Description = tuple[Phrase, ...]
"""A head and its modifiers. Which phrase each modifier belongs to is left to the scene."""


@dataclass(eq=False)
class Referent:
    """One thing that the Assistant speaks of. Every step about it shares this object."""

    descriptions: list[Description] = field(default_factory=list)
    key: str | None = None
    """Set once the wearer has settled which thing it is."""
    hints: tuple[Description, ...] = ()
    """What the rest of the reply said of where things are. It only breaks ties."""
    excluded: tuple[Description, ...] = ()

    @property
    def head(self) -> Phrase:
        heads = [it[0] for it in self.descriptions]
        return next((it for it in heads if it.words or it.printed), heads[0] if heads else Phrase())


@dataclass(eq=False)
class Step:
    act: Act
    thing: Referent | None = None
    target: Referent | None = None
    """Where the thing goes, or the tool for it."""
    how: str = ""
    """The link to the target, or "back", "down" or "floor". Of a gesture, its command."""
    amount: str | None = None
    verb: str = ""
    swaps: bool = False
    """What is in the hand may be put back to make way."""
    is_back: bool = False
    """Its target was called where the thing goes back to."""
    implied: bool = False
    """It was stated or hinted at, and not ordered."""
    follows: bool = False
    """It was announced as coming after another step."""
    tries: int = 0


Question = Literal[
    "which", "where", "what", "absent", "guess", "side", "destination", "tool", "hand_full",
    "empty_hand", "one_at_a_time", "unable",
]  # fmt: skip


@dataclass
class Clarification(Exception):
    """The wearer has to ask."""

    kind: Question
    about: Referent | None = None
    named: Phrase | None = None
    """The words in doubt, if they are those for the place where the thing was said to be."""
    guess: str | None = None
    """What a yes would settle on."""

    def __reduce__(self) -> tuple[type["Clarification"], tuple[object, ...]]:
        return Clarification, (self.kind, self.about, self.named, self.guess)
