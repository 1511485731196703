"""What a reply is read into. All of it is plain data, so a wearer can be copied in mid-job."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

SIDES = {"left": 1, "right": -1}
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
    more: tuple[int, ...] = ()
    """The ranks of further things, as in "the second and fifth jars"."""
    count: int = 0
    """How many there are said to be in that row."""
    nth: int = -1
    """Which of those that were looked at or handled, from the first. The last is -1."""
    level: str = ""
    """Which of its shelves is meant."""
    aspect: str = ""
    """The part of it that was named, such as "label" or "interior"."""
    keys: tuple[str, ...] = ()
    """What a pronoun was found to stand for."""

    @property
    def is_placed(self) -> bool:
        return bool(self.rank or self.marks)

    @property
    def is_pronoun(self) -> bool:
        is_that_one = self.determiner == "that" and {*self.words} <= {"one", "thing"}
        return bool(self.pronoun) or (is_that_one and not (self.is_placed or self.printed))

    @property
    def last(self) -> str:
        return self.words[-1] if self.words else ""


Description = tuple[Phrase, ...]
"""A head and its modifiers. Which phrase each modifier belongs to is left to the scene."""
IT: Description = (Phrase(pronoun="it"),)
THERE: Description = (Phrase(pronoun="there"),)


def relinked(description: Description, link: str = "") -> Description:
    head = description[0]
    return description if head.link == link else (replace(head, link=link), *description[1:])


def first_link(description: Sequence[Phrase], links: Container[str], start: int = 1) -> int:
    """Where the first modifier with one of these links stands, or else 0."""
    return next((n for n, it in enumerate(description) if n >= start and it.link in links), 0)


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

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for description in self.descriptions for phrase in description]

    @property
    def is_located(self) -> bool:
        return any(it.link or it.is_placed for it in self.phrases)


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
    is_listed: bool = False
    """It shares its verb with the step before, so its rank was counted before either was done."""
    tries: int = 0

    def send(self, target: Referent | None, link: str) -> None:
        self.act, self.target = "put", target
        self.how = {"into": "in", "onto": "on", "": "to"}.get(link, link)

    @property
    def is_open_ended(self) -> bool:
        """Whether it handles a thing, and says nothing of where that goes."""
        is_put = self.act == "put" and not self.target and self.how in ("", "to", "usual", "down")
        return is_put or (self.act == "take" and self.how != "hold")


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
