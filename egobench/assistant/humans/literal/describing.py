"""Makes out what the words of a mention say: a name, a place in a row, a shelf, a side."""

from difflib import get_close_matches
from itertools import pairwise
from typing import Literal

from egobench.assistant.humans.literal import lexicon, ranks
from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS, MARKS, NUMBERING, OTHERS, stem
from egobench.assistant.humans.literal.meaning import Description
from egobench.assistant.humans.literal.naming import Vocabulary
from egobench.assistant.humans.literal.network import weights
from egobench.assistant.humans.literal.parsing import Mention
from egobench.assistant.humans.literal.tokens import FIRST, GLUE, IT, Speech

_SIDES, _PAST = ("left", "right"), ("looked", "handled", "opened")
_ANY, _THAT = ("a", "an", "any", "either", "some", "whichever"), ("that", "this", "same")
_SLOTS = NUMBERING - {"number", "numbers", "no", "#"}
_PREPOSITIONS = {"on": "on", "upon": "on", "atop": "on", "in": "in", "inside": "in", "within": "in"}


def describe(mention: Mention, speech: Speech, known: Vocabulary) -> Description:
    """All but its links."""
    if mention.anchor < FIRST:
        return Description(pronoun="it" if mention.anchor == IT else "there")
    return _Words(mention, speech, known).description()


def preposition(place: Mention, speech: Speech) -> str:
    """Whether something was said to be on it or in it, if either."""
    words = speech.before(min((*place.words, *place.printed, place.anchor)))[:2]
    return next((_PREPOSITIONS[it] for it in words if it in _PREPOSITIONS), "at")


class _Words:
    """Sorts the words by what they tell. Each is kept under its place in the reply."""

    def __init__(self, mention: Mention, speech: Speech, known: Vocabulary) -> None:
        self._mention, self._speech, self._known = mention, speech, known
        self._is_several = "all" in mention.traits
        self._first = min((*mention.words, *mention.printed))
        self._names, self._marks, self._sides = dict[int, str](), dict[int, str](), dict[int, str]()
        self._ordinals, self._level = dict[int, int](), ""
        self._numbers = dict[int, int]()
        """Those that are not plainly a place in a row."""
        places = sorted({*mention.words, *(it for at in mention.words for it in self._sequel(at))})
        words = {at: self._spelt(speech[at]) for at in places if not self._is_an_owner(at)}
        owner = stem(speech[self._first - 2]) if speech[self._first - 1] == "'s" else ""
        if owner in known.words - known.heads - known.rooms:
            # An owner's name tells nothing, unless it is printed on something.
            words = {self._first - 2: owner} | words
        for at, word in self._without_level(self._without_names(words)).items():
            self._take(at, word)
        if not (self._ordinals or self._is_several):
            self._ordinals = ranks.counted_off(self._numbers, self._sides, self._names, speech)
        counts = (it for at, it in self._numbers.items() if at not in self._ordinals and it > 1)
        self._count = max(counts, default=2 * (self._is_several and "both" in speech.words))

    def _sequel(self, at: int) -> list[int]:
        """What must go with a word, as the "one" of "jars one and two" or "second from last"."""
        word, after = self._speech[at], [self._speech[at + n] for n in (1, 2, 3)]
        if after[0] == "one" and self._known.is_noun(word) and at + 3 in self._mention.words:
            return [at + 1] * bool(ranks.number(after[2]))
        is_from = ranks.ordinal(word) > 1 and "from" in after[:2]
        return [at + n for n, it in enumerate(after, 1) if is_from and it == "last"]

    def _is_an_owner(self, at: int) -> bool:
        """ "Ana's is on the desk" says only "the one on the desk", unless Ana is in print."""
        word, is_last = self._speech[at], at + 2 not in self._mention.words
        is_name = not (
            self._known.knows(word) or word in MARKS or ranks.ordinal(word) or ranks.number(word)
        )
        return self._speech[at + 1] == "'s" and is_last and is_name and bool(self._mention.links)

    def _spelt(self, word: str) -> str:
        """A word that is neither English nor a name here is taken for one with the same letters."""
        is_real = word in weights().vocabulary or self._known.knows(word)
        if is_real or len(word) < 4 or not word.isalpha():
            return word
        options = {*self._known.words, *MARKS, *lexicon.ORDINALS, *COLOUR_WORDS}
        alike = sorted(it for it in options if {*it} == {*word} and abs(len(it) - len(word)) < 2)
        return next(iter(get_close_matches(word, alike, cutoff=0.75)), word)

    def _without_names(self, words: dict[int, str]) -> dict[int, str]:
        """In "side table" and "plug number 2", if one is so marked, no word is a position."""
        said = [(at, word) for at, word in words.items() if word not in NUMBERING]
        for (at, word), (after, following) in pairwise(said):
            is_size = MARKS.get(word) in ("low", "tall", "small", "big")
            is_counted = following.isdecimal() and self._is_counted(after)
            is_joined = after == at + 1 or self._speech[after - 1] in NUMBERING - _SLOTS
            is_name = (stem(word), stem(following)) in self._known.compounds
            if is_joined and is_name and not (is_size or is_counted or self._is_several):
                self._names |= {at: word, after: following}
        return {at: word for at, word in words.items() if at not in self._names}

    def _without_level(self, words: dict[int, str]) -> dict[int, str]:
        for at in (at for at, word in words.items() if word in lexicon.TIERS and at - 1 in words):
            mark, rank = MARKS.get(words[at - 1], ""), ranks.ordinal(words[at - 1])
            if rank or mark in ("top", "middle", "bottom"):
                ends = [n for n in words if n > at and MARKS.get(words[n]) in ("top", "bottom")][:1]
                is_upwards = self._speech[at + 1] == "up" or any(
                    MARKS[words[n]] == "bottom" for n in ends
                )
                self._level = mark or str(-rank if is_upwards else rank)
                return {n: word for n, word in words.items() if n not in (at - 1, at, *ends)}
        return words

    def _take(self, at: int, word: str) -> None:
        speech, mark, number = self._speech, MARKS.get(word, ""), ranks.number(word)
        before = speech.before(at)[:3]
        if rank := ranks.ordinal(word):
            self._ordinals[at] = rank
        elif number and "oclock" in (speech[at + 1], speech[at + 1] + speech[at + 3]):
            side = "myright" if number < 6 else "myleft"
            self._marks[at] = {6: "behind", 12: "ahead"}.get(number, side)
        elif number and (word != "pair" or speech[at + 1] != "of" or before[0] == "the"):
            self._take_number(at, number)
        elif mark in _SIDES:
            is_own = "your" in before[: 1 + (before[0] == "far")] and "from" not in before
            (self._marks if is_own else self._sides)[at] = "my" * is_own + mark
        elif mark == "front" and (speech[at + 1], speech[at + 2]) == ("of", "you"):
            self._marks[at] = "ahead"
        elif mark and not (word == "hand" and MARKS.get(before[0]) in _SIDES):
            self._marks[at] = mark
        elif word not in (*GLUE, *lexicon.PADDING, *NUMBERING) and "o" not in (word, before[1]):
            self._names |= {at: word} if word[0].isalnum() else {}

    def _is_counted(self, at: int) -> bool:
        """As the number is in "2 of 4" and "three from the left"."""
        link, *rest = (self._speech[at + n] for n in (1, 2, 3))
        is_from = link in ("from", "along") and any(MARKS.get(it) in _SIDES for it in rest)
        return is_from or (link == "of" and ranks.number(rest[0]) > 1)

    def _take_number(self, at: int, number: int) -> None:
        speech, last = self._speech, max(self._ordinals, default=None)
        before = speech[at - 1]
        is_listed = self._is_several and last == at - 2 and before in (*ranks.THROUGH, ",", "and")
        is_numbered = before in NUMBERING or (speech[at - 2], before) == ("no", ".")
        is_numbered |= stem(self._names.get(at - 1, "")) in self._known.heads
        is_numbered &= not (at + 1 in self._mention.words and speech[at + 1].endswith("s"))
        if last is not None and before == "but":
            self._ordinals[last] -= number
        elif self._mention.words == (at,) and speech[at] in self._known.words:
            # "Then 8, from the counter", where one thing is so marked.
            self._names[at] = speech[at]
        elif is_listed or is_numbered:
            self._ordinals[at] = number
        else:
            self._numbers[at] = number

    def _ranks(self) -> tuple[int, ...]:
        is_in_a_row = self._ordinals or self._count or "farthest" in self._marks.values()
        own = {at: it[2:] for at, it in self._marks.items() if it[2:] in _SIDES and is_in_a_row}
        ordinals, sides = self._ordinals, self._sides or own
        if not (ordinals or sides):
            return ()
        # "Furthest to the left" and "second on your left" say one thing each.
        kept = ((at, it) for at, it in self._marks.items() if at not in sides)
        self._marks = {at: it for at, it in kept if not (sides and it in ("farthest", "nearest"))}
        if self._is_several:
            return ranks.several_ranks(ordinals, sides, self._count, self._speech)
        return (ranks.one_rank(ordinals, sides, self._count, self._speech),)

    def _words(self) -> tuple[str, ...]:
        """With the noun last: "a jar of oats" is an oats jar, and a name that fits comes last."""
        runs: list[list[str]] = []
        current: list[str] = []
        for at, word in sorted(self._names.items()):
            if at - 1 not in self._names:
                is_content = self._speech[at - 1] == "of" and at - 2 in self._names
                runs.insert(len(runs) - is_content, current := [])
            # The colour of what is in a jar is not the jar's.
            current += [word] * (
                not (is_content and word in COLOUR_WORDS and at + 1 in self._names)
            )
        heads = self._known.heads - COLOUR_WORDS
        runs.sort(key=lambda run: any(stem(it) in heads for it in run))
        return tuple(dict.fromkeys(word for run in runs for word in run if word not in OTHERS))

    def _may_mean_correct(self) -> bool:
        """As "the right jar" may."""
        speech, first = self._speech, self._first
        at = first if speech[first] == "right" else first - 1
        is_bare = at + 1 in self._names or speech[at + 1] == "one"
        is_said = (speech[at - 1], speech[at]) == ("the", "right") and is_bare
        return is_said and not (self._count or self._ordinals or self._sides.keys() - {at})

    def _determiner(self, is_ranked: bool) -> Literal["", "a", "that", "other", "all"]:
        speech, before = self._speech, self._speech[self._first - 1]
        is_other = OTHERS & {before, *(speech[at] for at in self._mention.words)}
        if is_other and "held" not in self._marks.values():
            return "other"
        if self._is_several and not is_ranked:
            return "all"
        return "a" if before in _ANY else "that" if before in _THAT else ""

    def description(self) -> Description:
        mention, speech, is_unsure = self._mention, self._speech, self._may_mean_correct()
        is_past = any(it in _PAST for it in self._marks.values())
        nth = self._ordinals.popitem()[1] if is_past and self._ordinals else -1
        middles = (at for at, it in self._marks.items() if it == "middle")
        counted = min((*self._ordinals, *self._sides, *middles), default=0)
        counted += 1 + (speech[counted + 1] == "hand")
        figures = [at for at in self._ordinals if ranks.number(speech[at])]
        is_a_position = (
            self._sides or self._count or any(speech[at - 1] in _SLOTS for at in figures)
        )
        places = (-1,) if is_unsure else self._ranks()
        return Description(
            words=self._words(),
            printed=tuple(speech[at] for at in mention.printed if not self._is_an_owner(at)),
            determiner=self._determiner(bool(places)),
            marks=(*dict.fromkeys(self._marks.values()), *["unsure"] * is_unsure),
            ranks=places,
            counts_alike=counted in (*self._names, *mention.printed),
            is_numbered=bool(figures and not is_a_position),
            count=self._count * (not places[1:]),
            nth=nth,
            level=self._level,
            is_vague="vague" in mention.traits,
        )
