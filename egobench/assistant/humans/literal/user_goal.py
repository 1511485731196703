"""What the wearer said, in the opening, that they were after and would do with the answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.parser import (
    Act,
    Description,
    Step,
    describe,
    sentences,
    understand,
)

_INTENDS = re.compile(
    r"\b(?:(?:i|we) (?:will|am going to|need to|want to|have to|would like to|can|should|must)|"
    r"help me(?: to)?) (?:then |just )?(.+)"
)
_WANTS = re.compile(r"\bi (?:only |just )?(?:need|want) (?!to )(?:just |only )?(.+)")
_LOOKS_FOR = re.compile(
    r"\b(?:where (?:is|are|did i \w+|have i \w+|i \w+)|where did(?= .* (?:go|end up))|find|"
    r"looking for|lost|misplaced|(?:which|what)(?= (?:\w+ ){1,3}(?:did|have|was) i\b)) "
    r"(\w+(?: \w+){0,3}?)(?= (?:did|have|was|go|end|again|and|that|i|in|on|so|now|earlier)\b| ,|$)"
)
_ASKS_WHICH = re.compile(r"(?<!, )\bwhich\b|, which (?!is|are)|\bwhat should i\b")
_ASKS_WHERE = re.compile(r"\bwhere\b|\bwhich (?:is it|are they)\b")
_PLACE = re.compile(r"\b(?:in|into|on|onto) (?:the|my|this) (\w+)")
_SEVERAL = re.compile(r"\b(?:two|three|four|both|all|those|them|and)\b")


@dataclass(frozen=True)
class UserGoal:
    sought: tuple[Description, ...] = ()
    """What the wearer asked the whereabouts of."""
    delivery: Step | None = None
    """Where they said that they would put the answer."""
    asked_which: bool = False
    wants_several: bool = False
    places: frozenset[str] = frozenset()
    """The baskets and trays that they named themselves, and so know of."""

    @property
    def awaits_answer(self) -> bool:
        """Whether naming a thing is enough for the wearer to go and get it."""
        return self.asked_which or bool(self.sought)


def read_errand(opening_words: Iterable[str], names: list[str], namer: Namer) -> UserGoal:
    said = [sentence.text for line in opening_words for sentence in sentences(line, names)]
    asked_where = any(map(_ASKS_WHERE.search, said))
    phrases: list[str] = []
    delivery, several = None, False
    for text in said:
        if search := _LOOKS_FOR.search(text):
            phrases.append(search[1])
        plan = intention[1] if (intention := _INTENDS.search(text)) else ""
        if wish := _WANTS.search(text):
            plan = f"put {wish[1]}"
            phrases += re.split(r" (?:in|on) ", wish[1])[0].split(" and ") if asked_where else []
        for step in understand(plan, names).steps:
            if step.act in (Act.PUT, Act.CARRY) and step.target and namer.has_noun(step.target):
                delivery = step
                several = bool(_SEVERAL.search(re.split(r" (?:in|on|to) ", plan)[0]))
    things = (Description(words=describe(phrase).words) for phrase in phrases)
    sought = tuple(dict.fromkeys(thing for thing in things if namer.has_noun(thing)))
    unnamed = bool(delivery and delivery.thing and delivery.thing.puzzle)
    asked_which = unnamed or any(map(_ASKS_WHICH.search, said))
    named = (namer.named(describe(place)).fits for text in said for place in _PLACE.findall(text))
    places = frozenset(fits[0].key for fits in named if len(fits) == 1)
    return UserGoal(sought, delivery, asked_which, several or len(sought) > 1, places)
