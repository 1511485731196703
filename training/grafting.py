"""Describes a thing in one reply as another was described, in the same role, in a different one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from egobench.assistant.humans.literal.tokens import GLUE, words_of
from training.examples import Example, Triple

PRONOUNS = {*words_of("it that this them they there those these one both other same its")}
_JOINING = {*GLUE, *words_of("by near next beside inside marked labelled one hand"), '"'}


class Phrase(NamedTuple):
    """An unbroken run of tokens that says all that a reply does of one thing."""

    thing: str
    role: str
    start: int
    end: int
    facts: tuple[Triple, ...]


def _phrases(example: Example) -> Iterator[Phrase]:
    roles = {it[2]: it[1] for it in example.facts}
    acted = {thing: f"{n}{step[0]}" for step in example.steps for n, thing in enumerate(step[1:])}
    for thing, role in (roles | acted).items():
        group = {thing}
        for _ in example.facts:
            group |= {other for one, _, other in example.facts if one in group}
        places = [n for n, it in enumerate(example.said) if group.intersection(it.things)]
        facts = tuple(it for it in example.facts if it[0] in group)
        needed = {*acted, "it", "there", *(it[2] for it in example.facts if it not in facts)}
        is_shared = (group - {thing}) & needed or any(it[0] in group for it in example.traits)
        if places and places[0] and not is_shared:
            phrase = Phrase(thing, role, places[0], places[-1] + 1, facts)
            yield from [phrase] * _comes_away(phrase, group, example)


def _comes_away(phrase: Phrase, group: set[str], example: Example) -> bool:
    """Whether it holds nothing else, and nothing else leans on its words."""
    said, start, end = example.said, phrase.start, phrase.end
    run, after = said[start:end], [it.text for it in said[end : end + 1]]
    inner = {it.text.lower() for it in run if it.things}
    outer = {it.text.lower() for it in (*said[:start], *said[end:])} | {*example.held.split()}
    return (
        said[start - 1].text.lower() == "the"
        and run[0].things == (phrase.thing,)
        and all({*it.things} <= group if it.things else it.text in _JOINING for it in run)
        and sum(it.text == '"' for it in run) % 2 == 0
        and {"one", "hand", "end", "side", "'s"}.isdisjoint(after)
        and not ((inner | {f"{it}s" for it in inner}) & outer or inner & PRONOUNS)
    )


class Grafter:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples, self._phrases = examples, [list(_phrases(it)) for it in examples]
        self._by_role: dict[str, list[tuple[Example, Phrase]]] = defaultdict(list)
        for example, phrases in zip(examples, self._phrases, strict=True):
            for phrase in phrases:
                self._by_role[phrase.role].append((example, phrase))

    def __call__(self, number: int, rng: Random) -> Example:
        """The example of that number, half the time with a graft."""
        example, phrases = self._examples[number], self._phrases[number]
        if not phrases or rng.random() < 0.5:
            return example
        old = rng.choice(phrases)
        other, new = rng.choice(self._by_role[old.role])

        def name(thing: str) -> str:
            return old.thing if thing == new.thing else f"{thing}'"

        run = (
            it._replace(things=(*map(name, it.things),)) for it in other.said[new.start : new.end]
        )
        said = (*example.said[: old.start], *run, *example.said[old.end :])
        facts = [it for it in example.facts if it not in old.facts]
        facts += [(name(one), link, name(place)) for one, link, place in new.facts]
        return replace(example, said=said, facts=(*facts,))
