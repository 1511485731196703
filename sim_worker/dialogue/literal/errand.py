"""What the wearer said, in the opening, that they were after and would do with the answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sim_worker.dialogue.literal.hearing import (
    Act,
    Description,
    Step,
    describe,
    sentences,
    understand,
)

_INTENTION = re.compile(
    r"\b(?:(?:i|we) (?:will|am going to|need to|want to|have to|would like to|can|should|must)|"
    r"help me(?: to)?) (?:then |just )?(.+)"
)
_SEARCH = re.compile(
    r"\b(?:where (?:is|are|did i \w+|have i \w+|i \w+)|where did(?= .* (?:go|end up))|find|"
    r"looking for|lost|misplaced|(?:which|what)(?= (?:\w+ ){1,3}(?:did|have|was) i\b)) "
    r"(\w+(?: \w+){0,3}?)(?= (?:did|have|was|go|end|again|and|that|i|in|on|so|now|earlier)\b| ,|$)"
)


@dataclass(frozen=True)
class Errand:
    sought: Description | None = None
    """What the wearer asked the whereabouts of."""
    delivery: Step | None = None
    """Where they said that they would put the answer."""
    asked_which: bool = False

    @property
    def awaits_answer(self) -> bool:
        """Whether naming a thing is enough for the wearer to go and get it."""
        return self.asked_which or self.sought is not None


def read_errand(opening_words: Iterable[str], names: list[str]) -> Errand:
    sought = delivery = None
    asked_which = False
    for sentence in (found for line in opening_words for found in sentences(line, names)):
        asked_which |= bool(
            re.search(r"(?<!, )\bwhich\b|^(?:\w+ , )*which|\bwhat should i\b", sentence.text)
        )
        if search := _SEARCH.search(sentence.text):
            wanted = describe(search[1])
            sought = Description(words=wanted.words) if wanted.words or not sought else sought
        if intention := _INTENTION.search(sentence.text):
            for step in understand(intention[1], names).steps:
                if step.act in (Act.PUT, Act.CARRY) and step.target and step.target.words:
                    delivery = step
    unnamed = bool(delivery and delivery.thing and delivery.thing.puzzle)
    return Errand(sought, delivery, asked_which or unnamed)
