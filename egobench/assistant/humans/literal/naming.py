"""Which things a description's own words fit, wherever those things are."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from egobench.assistant.humans.base import Persona
from egobench.assistant.humans.literal.lexicon import (
    COLOUR_WORDS,
    CONTENTS,
    LOOSELY,
    MATERIALS,
    NEAR_COLOURS,
    PACKAGES,
    PARTS,
    SPELLINGS,
    STATES,
    nouns,
    stem,
)
from egobench.assistant.humans.literal.parser import Description, describe, words_of
from egoworld import Thing
from egoworld.catalogue import lookup

MAIN_NAME, OTHER_NAME, WORD, HINT = 4.0, 3.0, 2.0, 1.0
ROOM_NOISE = frozenset({"room", "area"})


@dataclass(frozen=True)
class Naming:
    fits: tuple[Thing, ...] = ()
    near: tuple[Thing, ...] = ()
    """Right in part and wrong in part, such as a mug of another colour. Worth asking about."""
    loosely: tuple[Thing, ...] = ()
    """All that the words could stretch to, as "table" does to a desk."""


@dataclass(frozen=True)
class _Terms:
    main: str
    heads: frozenset[str]
    kind: frozenset[str]
    print: frozenset[str]
    alias: frozenset[str]
    alias_marks: frozenset[tuple[str, ...]]
    alias_context: frozenset[str]

    def is_a(self, noun: str) -> bool:
        if noun == "container":
            return bool(self.heads & (PACKAGES | {"bin", "basket", "bowl"}))
        return noun in self.heads or bool(LOOSELY.get(noun, frozenset()) & self.heads)


@dataclass(frozen=True)
class _Fit:
    thing: Thing
    score: float
    flawed: bool


def plain(words: Iterable[str]) -> list[str]:
    return [stem(SPELLINGS.get(word, word)) for word in words]


def _anchor_words(description: Description) -> frozenset[str]:
    return frozenset(word for link in description.relations for word in plain(link.anchor.words))


@lru_cache(maxsize=4096)
def _terms(names: tuple[str, ...], printed: tuple[str, ...], aliases: tuple[str, ...]) -> _Terms:
    heads = [plain(words_of(name.partition(" of ")[0]))[-1] for name in names]
    phrases = [describe(alias) for alias in aliases]
    return _Terms(
        main=heads[0],
        heads=frozenset(heads),
        kind=frozenset(plain(words_of(" ".join(names)))) - {"of"},
        print=frozenset(plain(words_of(" ".join(printed)))),
        alias=frozenset(plain(word for it in phrases for word in (*it.words, *it.printed))),
        alias_marks=frozenset(it.marks for it in phrases if it.marks),
        alias_context=frozenset().union(*map(_anchor_words, phrases)),
    )


def room_words(thing: Thing) -> frozenset[str]:
    return frozenset(plain(words_of(thing.room_name))) - ROOM_NOISE


class Namer:
    def __init__(self, persona: Persona, things: Mapping[str, Thing]) -> None:
        self._blind = persona.blind
        self._things = things
        self._terms = {
            key: _terms(
                (thing.name, *thing.names),
                () if persona.blind else thing.print,
                persona.aliases.get(key, ()),
            )
            for key, thing in things.items()
        }
        self._nouns = nouns().union(*(terms.heads for terms in self._terms.values()))
        self._rooms = frozenset[str]().union(*map(room_words, things.values()))

    def named(self, description: Description) -> Naming:
        if description.key in self._things:
            return Naming((self._things[str(description.key)],))
        words = self._heard(description)
        head = self._head(words)
        found = [
            fit
            for thing in self._things.values()
            if (fit := self._fit(thing, description, words, head))
        ]
        sound = _best([fit for fit in found if not fit.flawed])
        flawed = _best([fit for fit in found if fit.flawed])
        if self._blind and not any(self._terms[it.key].alias & set(words) - {head} for it in sound):
            sound = self._feel_alike(sound)
        return Naming(sound, flawed, tuple(fit.thing for fit in found if not fit.flawed))

    def rooms(self, description: Description) -> frozenset[str]:
        """The rooms that it names, if it names a room and no thing."""
        words = set(plain(description.words))
        if not words or self._head(plain(description.words)) in self._nouns - self._rooms:
            return frozenset()
        overlap = {thing.room: len(room_words(thing) & words) for thing in self._things.values()}
        most = max(overlap.values(), default=0)
        return frozenset(room for room, count in overlap.items() if count == most > 0)

    def noun(self, description: Description) -> str | None:
        return self._head(plain(description.words))

    def has_noun(self, description: Description) -> bool:
        return self.noun(description) is not None

    def is_plural(self, description: Description, thing: Thing) -> bool:
        last = description.words[-1] if description.words else ""
        is_head = stem(last) == self._head(plain(description.words))
        return (
            is_head and stem(last) != last and not any(last in name.split() for name in thing.names)
        )

    def _heard(self, description: Description) -> list[str]:
        words = plain(description.words)
        # "The fridge door" is the fridge, and "the desk drawer" is the desk unless a drawer exists.
        while len(words) > 1 and words[-1] in PARTS and not self._anything_is(words[-1]):
            words.pop()
        if self._blind:
            named = frozenset[str]().union(*(terms.kind for terms in self._terms.values()))
            return [word for word in words if word not in COLOUR_WORDS or word in named]
        return words

    def _anything_is(self, noun: str) -> bool:
        return any(terms.is_a(noun) for terms in self._terms.values())

    def _head(self, words: Sequence[str]) -> str | None:
        for number, word in reversed(list(enumerate(words))):
            names_it = number == len(words) - 1 and self._anything_is(word)
            if word in self._nouns and (word not in COLOUR_WORDS or names_it):
                return word
        return None

    def _fit(
        self, thing: Thing, description: Description, words: list[str], head: str | None
    ) -> _Fit | None:
        terms = self._terms[thing.key]
        written = terms.print | terms.alias - (COLOUR_WORDS if self._blind else frozenset())
        others = [word for word in words if word != head]
        colours = [word for word in others if word in COLOUR_WORDS - terms.kind - written]
        others = [word for word in others if word not in colours]
        own = [word for word in others if word in written or _is_kind(word, terms)]
        foreign = [word for word in others if word not in own and not self._is_aside(word)]

        is_its_heading = len(words) > 1 and set(words) <= terms.print
        score, flawed = WORD * len(own), False
        if head and terms.is_a(head):
            score += (
                MAIN_NAME if head == terms.main else OTHER_NAME if head in terms.heads else WORD
            )
        elif head in written and (not self._anything_is(head) or is_its_heading):
            score += WORD
        elif head in PACKAGES and own and (terms.heads & PACKAGES or set(own) & written):
            score += HINT
        elif head or (foreign and not own):
            # The noun is wrong or unknown, so only a colour could still point at this thing.
            if not any(_colour_score(colour, thing) for colour in colours):
                return None
            return _Fit(thing, HINT / 2 * thing.tinted, flawed=True)

        if colours:
            match = max(_colour_score(colour, thing) for colour in colours)
            if not match and not head:
                return None
            # A thing that the pack gave no colour has several, so there its other names decide.
            flawed |= not match and (thing.tinted or (thing.kind == "object" and not own))
            score += match + HINT / 2 * bool(match and thing.tinted)
        printed = [] if self._blind else plain(description.printed)
        read = [word for word in printed if word in written or word in terms.kind]
        score += WORD * len(read)
        flawed |= bool(printed and not read)
        unread = [word for word in (*foreign, *printed) if word not in read]
        if not self._blind and any(map(_is_code, unread)):
            flawed |= not (own or read) or any(map(_is_code, terms.print))
        if head in PACKAGES and (thing.print or lookup(thing.category).product) and not own:
            flawed |= any(word in CONTENTS or self._is_food(word) for word in foreign)
        if said_rooms := self._rooms & set(others):
            score += WORD * len(said_rooms & room_words(thing))
            flawed |= not (said_rooms & (room_words(thing) | terms.kind | written))
        score += HINT * sum(_state_fits(word, thing) for word in others)
        score += HINT * sum(_colour_score(word, thing) > 0 for word in others if word in MATERIALS)
        score += WORD * (description.marks in terms.alias_marks)
        score += HINT * len(_anchor_words(description) & terms.alias_context)
        # "Glasses" and "glass" share a stem.
        score += HINT / 2 * bool(description.words and description.words[-1] in thing.names)
        return _Fit(thing, score, flawed)

    def _is_aside(self, word: str) -> bool:
        return word in self._rooms or word in STATES or word in MATERIALS or word in ROOM_NOISE

    def _is_food(self, word: str) -> bool:
        return "cookable" in lookup(word).affordances

    def _feel_alike(self, named: tuple[Thing, ...]) -> tuple[Thing, ...]:
        """What is in a package is only printed on it."""
        feels = {_feel(thing) for thing in named if lookup(thing.category).product}
        return tuple(it for it in self._things.values() if it in named or _feel(it) in feels)


def _feel(thing: Thing) -> tuple[str, tuple[float, float, float]]:
    category = lookup(thing.category)
    return category.shape, category.size


def _is_kind(word: str, terms: _Terms) -> bool:
    return word in terms.kind or terms.is_a(word)


def _is_code(word: str) -> bool:
    return len(word) == 1 or any(character.isdigit() for character in word)


def _colour_score(word: str, thing: Thing) -> float:
    colours = set(plain(words_of(thing.colour or "")))
    return WORD if word in colours else HINT * bool(NEAR_COLOURS.get(word, frozenset()) & colours)


def _state_fits(word: str, thing: Thing) -> bool:
    states = {
        "open": thing.is_open,
        "opened": thing.is_open,
        "closed": thing.is_open is False,
        "shut": thing.is_open is False,
        "running": thing.running,
        "lit": thing.running,
        "cut": thing.cut,
        "sliced": thing.cut,
        "cooked": thing.cooked,
    }
    return bool(states.get(word))


def _best(fits: list[_Fit]) -> tuple[Thing, ...]:
    top = max((fit.score for fit in fits), default=0)
    return tuple(fit.thing for fit in fits if fit.score == top)
