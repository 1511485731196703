"""How badly the words of one description fit each thing, wherever that thing is."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from egobench.assistant.humans.base import Persona
from egobench.assistant.humans.literal import lexicon
from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS, NEAR_NOUNS, PACKAGES, stem
from egobench.assistant.humans.literal.meaning import Description
from egobench.assistant.humans.literal.tokens import GLUE, words_of
from egoworld import Thing
from egoworld.catalogue import lookup

# Costs. The thing with the least wins, if it leads by CLEAR.
CLEAR = 1.0
OTHER_NAME, PRINTED_NAME, LOOSE_NAME = 2.0, 3.0, 4.0
UNMATCHED = 5.0
FLAW = 40.0
"""The words plainly contradict the thing. The wearer never acts on such a fit."""

Costs = dict[str, float]
_STATES = {"open": True, "opened": True, "closed": False, "shut": False}
_BREAKS = GLUE - {"of", "and"} | {"with", "by", "near", "beside", "next", "under", "behind"}
_CONTAINERS = PACKAGES | {"bin", "basket", "bowl"}


@dataclass(frozen=True, eq=False)
class Terms:
    main: str
    heads: frozenset[str]
    kind: frozenset[str]
    contents: frozenset[str]
    headings: tuple[frozenset[str], ...]
    written: frozenset[str]
    """Its print and its aliases."""
    colours: frozenset[str]
    room: frozenset[str]


@dataclass(frozen=True)
class Vocabulary:
    """The words that name something in these rooms."""

    heads: frozenset[str]
    words: frozenset[str]
    rooms: frozenset[str]
    compounds: frozenset[tuple[str, ...]]

    def is_noun(self, word: str) -> bool:
        return stem(word) in self.heads or stem(word) in lexicon.nouns()

    def knows(self, word: str) -> bool:
        return stem(word) in self.words or word in COLOUR_WORDS or self.is_noun(word)


@lru_cache(maxsize=8192)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words_of(text)))


@lru_cache(maxsize=8192)
def _terms(
    names: tuple[str, ...],
    printed: tuple[str, ...],
    aliases: tuple[str, ...],
    colour: str,
    room: str,
) -> Terms:
    heads = [(_stems(name.partition(" of ")[0]) or [name])[-1] for name in names]
    headings = tuple(frozenset(_stems(heading)) for heading in printed)
    return Terms(
        main=heads[0],
        heads=frozenset(heads),
        kind=frozenset(_stems(" ".join(names))) - {"of"},
        contents=frozenset(_stems(" ".join(name.partition(" of ")[2] for name in names))),
        headings=headings,
        written=frozenset[str]().union(*headings, *map(_alias_words, aliases)),
        colours=frozenset(_stems(colour)),
        room=frozenset(_stems(room)) - {"room", "area"},
    )


def _alias_words(alias: str) -> Iterable[str]:
    """Up to its first preposition: a "tray holding the lemon" is no lemon."""
    return itertools.takewhile(lambda it: it not in _BREAKS, _stems(alias))


@lru_cache(maxsize=64)
def _vocabulary(
    terms: frozenset[Terms], names: frozenset[str], printed: frozenset[str]
) -> Vocabulary:
    rooms = frozenset[str]().union(*(it.room for it in terms))
    spelt = [_stems(name) for name in (*names, *printed)]
    numbered = {
        (noun, *it) for each in terms for noun in each.heads for it in each.headings if len(it) == 1
    }
    return Vocabulary(
        heads=frozenset[str]().union(*(it.heads | it.contents for it in terms)),
        words=rooms.union(*(it.kind | it.written for it in terms)),
        rooms=rooms,
        compounds=frozenset(pair for it in spelt for pair in itertools.pairwise(it)) | numbered,
    )


class Namer:
    def __init__(self, persona: Persona, things: Mapping[str, Thing]) -> None:
        self._blind, self._things = persona.blind, things
        self.terms = {
            key: _terms(
                (it.name, *it.names),
                () if persona.blind else it.print,
                persona.aliases.get(key, ()),
                it.colour or "",
                it.room_name,
            )
            for key, it in things.items()
        }
        self.vocabulary = _vocabulary(
            frozenset(self.terms.values()),
            frozenset(name for it in things.values() for name in it.names),
            frozenset(heading for it in things.values() for heading in it.print),
        )
        self._costs: dict[tuple[object, ...], Costs] = {}
        self._nouns: dict[tuple[str, ...], str | None] = {}

    def noun(self, said: Description) -> str | None:
        """The word that says what kind of thing it is."""
        if said.words not in self._nouns:
            self._nouns[said.words] = self._noun([stem(word) for word in said.words])
        return self._nouns[said.words]

    def _noun(self, words: list[str]) -> str | None:
        known = self.vocabulary
        if words[-1:] == ["can"] and words[-2:-1] and "bin" in NEAR_NOUNS.get(words[-2], ()):
            return "bin"
        if words[-1:] == ["frame"] and not {"picture", "photo"} & {*words}:
            return None
        kinds = [
            it
            for it in words
            if known.is_noun(it)
            and (it not in COLOUR_WORDS or (it in known.heads and it == words[-1]))
        ]
        wholes = [
            it for it in kinds if it not in lexicon.ASPECTS or (it in known.heads and it != "door")
        ]
        return next(reversed(wholes or [it for it in kinds if it in known.heads]), None)

    def rooms(self, said: Description) -> frozenset[str]:
        """The rooms that it names, if it names a room and no thing."""
        named = self.vocabulary.rooms.intersection(map(stem, said.words))
        if not named or self.noun(said) not in (None, *named):
            return frozenset()
        return frozenset(
            it.room for key, it in self._things.items() if named & self.terms[key].room
        )

    def is_furniture(self, said: Description) -> bool:
        costs = self.costs(said) if self.noun(said) else {}
        best = min(costs, key=costs.__getitem__, default=None)
        return self._things[best].kind != "object" if best else bool(self.rooms(said))

    def is_label(self, note: Description, bearer: Description) -> bool:
        """Whether "the note on the printer" can only be what is printed on it."""
        bearers = {key for key, cost in self.costs(bearer).items() if cost < OTHER_NAME}
        is_note = self.noun(note) in NEAR_NOUNS["paper"] and self.noun(bearer)
        is_printed = is_note and any(self._things[key].print for key in bearers)
        return bool(is_printed) and all(
            self._things[it].on not in bearers for it in self.costs(note)
        )

    def is_blank(self, said: Description) -> bool:
        """Whether it leaves the kind of thing open, as "it" and "the left one" do."""
        return not self.noun(said) and (
            not said.words
            or stem(said.words[-1]) in (*lexicon.ANYTHING, *lexicon.NEUTRAL, *COLOUR_WORDS)
        )

    def is_puzzle(self, said: Description) -> bool:
        """Whether it has words that the wearer cannot check, such as "cheapest"."""
        strange = (it for it in said.words if not self.vocabulary.knows(it))
        idle = lexicon.ANYTHING | lexicon.NEUTRAL
        return (
            said.is_vague or "unsure" in said.marks or any(stem(it) not in idle for it in strange)
        )

    def costs(self, said: Description, *, vouched: bool = False) -> Costs:
        """For each thing that it could name. A position has `vouched` for unreadable words."""
        asked = (said.words, said.printed, vouched)
        if asked not in self._costs:
            self._costs[asked] = self._score(said, vouched)
        return self._costs[asked]

    def _score(self, said: Description, vouched: bool) -> Costs:
        noun = self.noun(said)
        others = [it for it in map(stem, said.words) if it != noun and it not in lexicon.ANYTHING]
        printed = [stem(word) for word in said.printed if word.isalnum() or word[0].isdecimal()]
        if self._blind:
            others, printed = [it for it in (*others, *printed) if it not in COLOUR_WORDS], []
        costs = self._kinds(noun, others + printed)
        if not (noun or self.is_blank(said) or printed or COLOUR_WORDS.intersection(others)):
            named = {
                k: v for k, v in costs.items() if self.terms[k].written.intersection(others[-1:])
            }
            costs = named or (costs if vouched else {})
        for word in others:
            missed = {key: self._miss(word, key) for key in costs}
            if word in COLOUR_WORDS and any(not costs[it] + missed[it] for it in costs):
                # Where there is a red table, a white counter does not pass for one.
                missed = {key: FLAW if it >= UNMATCHED else it for key, it in missed.items()}
            elif word in COLOUR_WORDS:
                # Nor does a sheet headed BINS pass for a green bin that isn't there.
                loose = (key for key in costs if costs[key] >= PRINTED_NAME)
                missed |= {key: FLAW for key in loose if missed[key] >= UNMATCHED}
            least = min(missed.values(), default=0.0)
            least = min(least, OTHER_NAME) if word in COLOUR_WORDS and least < FLAW else least
            for key, cost in missed.items():
                costs[key] += cost - (
                    least if least < FLAW else FLAW * (vouched and word not in COLOUR_WORDS)
                )
        if printed:
            missed = {key: self._misread(printed, key) for key in costs}
            if not vouched or min(missed.values(), default=0.0) < FLAW:
                costs = {key: cost + missed[key] for key, cost in costs.items()}
        return self._by_feel(costs, others) if self._blind else costs

    def _kinds(self, noun: str | None, others: list[str]) -> Costs:
        if noun is None:
            return dict.fromkeys(self._things, 0.0)
        loosely = _CONTAINERS if noun == "container" else NEAR_NOUNS.get(noun, frozenset())
        is_here = any(
            noun in terms.heads and self._things[key].kind != "object"
            for key, terms in self.terms.items()
        )
        costs: Costs = {}
        for key, terms in self.terms.items():
            if noun in terms.heads:
                costs[key] = 0.0 if noun == terms.main else OTHER_NAME
            elif noun in terms.contents or noun in terms.written:
                costs[key] = PRINTED_NAME + 2 * UNMATCHED * (
                    noun in terms.written - terms.contents and is_here
                )
            elif loosely & terms.heads or (
                noun in PACKAGES and (terms.written | terms.contents).intersection(others)
            ):
                costs[key] = LOOSE_NAME
            elif noun in lexicon.PICTURES and terms.heads & NEAR_NOUNS["paper"]:
                # A sheet with a heading is more likely to hold words.
                costs[key] = OTHER_NAME + (UNMATCHED + CLEAR) * bool(terms.headings)
        return costs

    def _miss(self, word: str, key: str) -> float:
        terms, thing = self.terms[key], self._things[key]
        if word in terms.kind or word in terms.written or word in terms.room:
            return 0.0
        if word in lexicon.NEAR_COLOURS or word in COLOUR_WORDS:
            if word in terms.colours:
                return 0.0 if thing.tinted else CLEAR
            if terms.colours & lexicon.NEAR_COLOURS.get(word, frozenset()):
                return OTHER_NAME
            plainly = word in COLOUR_WORDS and (thing.tinted or thing.kind == "object")
            return FLAW if plainly and (thing.tinted or not thing.print) else UNMATCHED
        below = self.terms.get(thing.on or thing.inside or "")
        if (
            (below and word in below.heads)
            or (word in _STATES and thing.is_open is _STATES[word])
            or (word in ("running", "lit", "burning") and thing.running)
            or (word in ("cut", "sliced", "chopped") and thing.cut)
            or terms.heads & NEAR_NOUNS.get(word, frozenset())
        ):
            return 0.0
        if _is_code(word) and any(map(_is_code, terms.written)):
            return FLAW
        # A box that is marked as something else is less likely to be a "box of tablets".
        return UNMATCHED + CLEAR * bool(terms.headings and word in lexicon.nouns())

    def _misread(self, printed: list[str], key: str) -> float:
        terms = self.terms[key]
        unread = [word for word in printed if self._miss(word, key) >= CLEAR]
        if len(unread) == len(printed) or any(self._miss(word, key) >= FLAW for word in unread):
            return FLAW
        whole = any(heading <= set(printed) for heading in terms.headings)
        return OTHER_NAME * len(unread) + CLEAR * (not whole)

    def _by_feel(self, costs: Costs, said: list[str]) -> Costs:
        """What is in a package is only printed on it, so all of one shape fit as well."""
        if any(self.terms[key].written.intersection(said) for key in costs):
            return costs
        feels = {key: lookup(it.category) for key, it in self._things.items()}
        felt = dict(costs)
        for key, cost in costs.items():
            for other, kind in feels.items() if feels[key].product else ():
                if (kind.shape, kind.size) == (feels[key].shape, feels[key].size):
                    felt[other] = min(cost, felt.get(other, cost))
        return felt


def _is_code(word: str) -> bool:
    return any(character.isdigit() for character in word)
