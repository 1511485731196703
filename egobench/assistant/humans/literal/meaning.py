"""What a reply is read into. All of it is plain data, so a wearer can be copied in mid-job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

PLACE_LINKS = ("on", "in", "at")


@dataclass(frozen=True, slots=True)
class Description:
    """What is said of one thing, with what is said of those by which it is to be found."""

    words: tuple[str, ...] = ()
    printed: tuple[str, ...] = ()
    determiner: Literal["", "a", "that", "other", "all"] = ""
    pronoun: Literal["", "it", "there"] = ""
    marks: tuple[str, ...] = ()
    ranks: tuple[int, ...] = ()
    """Its place in a row, or theirs: from the left, or from the right if negative."""
    counts_alike: bool = False
    """True of "the second red jar". In "the red jar, second from the left", all jars count."""
    is_numbered: bool = False
    """Its rank was a bare "number 3", which may as well be printed on it."""
    count: int = 0
    """How many there are said to be in that row."""
    nth: int = -1
    """Which of those that were looked at or handled, from the first. The last is -1."""
    level: str = ""
    """Which of its shelves is meant."""
    is_vague: bool = False
    """It is singled out by something that the wearer cannot check."""
    keys: tuple[str, ...] = ()
    """What a pronoun was found to stand for."""
    links: tuple[tuple[str, "Description"], ...] = ()

    @property
    def rank(self) -> int:
        return self.ranks[0] if self.ranks else 0

    @property
    def is_placed(self) -> bool:
        return bool(self.ranks or self.marks)

    @property
    def is_located(self) -> bool:
        return self.is_placed or bool(self.links)

    @property
    def places(self) -> list["Description"]:
        """What it is said to be on or in."""
        return [other for link, other in self.links if link in PLACE_LINKS]

    @property
    def bare(self) -> "Description":
        return Description(self.words, self.printed, keys=self.keys)

    def walk(self) -> Iterator["Description"]:
        yield self
        for _, other in self.links:
            yield from other.walk()

    def at(self, place: "Description") -> "Description":
        """With this place in the stead of any other."""
        kept = (it for it in self.links if it[0] not in PLACE_LINKS)
        return replace(self, links=(*kept, ("at", place)))

    def narrowed(self, more: "Description") -> "Description":
        return replace(
            more if more.is_placed or not self.is_placed else replace(self, is_vague=more.is_vague),
            words=(*(it for it in more.words if it not in self.words), *self.words),
            printed=more.printed or self.printed,
            pronoun="",
            links=(*self.links, *(it for it in more.links if it not in self.links)),
        )


@dataclass(eq=False)
class Referent:
    """One thing that the Assistant speaks of. Every step about it shares this object."""

    description: Description = Description()
    key: str | None = None
    """Set once the wearer has settled which thing it is."""


@dataclass(eq=False)
class Step:
    act: str
    """The first word of one of `labels.ACTS`."""
    thing: Referent | None = None
    target: Referent | None = None
    """Where the thing goes, or the tool for it."""
    how: str = ""
    """The rest of the act, such as "in" or "back". Of a gesture, its command."""
    amount: str | None = None
    swaps: bool = False
    """What is in the hand may be put back to make way."""
    is_back: bool = False
    """Its target was called where the thing goes back to."""
    is_listed: bool = False
    """It is named along with the step before, so its rank was counted before either was done."""
    tries: int = 0

    def send(self, target: Referent | None, how: str) -> None:
        self.act, self.target, self.how = "put", target, how


Question = Literal[
    "which", "where", "what", "absent", "guess", "side", "destination", "tool", "hand_full",
    "empty_hand", "one_at_a_time", "unable", "unclear",
]  # fmt: skip


@dataclass
class Clarification(Exception):
    """The wearer has to ask."""

    kind: Question
    about: Referent | None = None
    named: Description | None = None
    """The words in doubt, if they are those for the place where the thing was said to be."""
    guess: str | None = None
    """What a yes would settle on."""

    def __reduce__(self) -> tuple[type["Clarification"], tuple[object, ...]]:
        return Clarification, (self.kind, self.about, self.named, self.guess)
