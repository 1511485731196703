"""Noun phrases: what was said about a thing, before asking which thing that is."""

import re
from dataclasses import dataclass, replace
from typing import Literal, cast, get_args

from egobench.assistant.humans.literal.parser.grammar import (
    word_set,
)

Link = Literal["in", "on", "at", "near", "far_from", "left_of", "right_of", "between", "with"]
PLACE_LINKS = ("in", "on", "at")
ALL = 0


@dataclass(frozen=True)
class Relation:
    link: Link
    anchor: "Description"


@dataclass(frozen=True)
class Description:
    words: tuple[str, ...] = ()
    """Nouns and adjectives, the head last."""
    printed: tuple[str, ...] = ()
    """What it is said to be marked with."""
    marks: tuple[str, ...] = ()
    """Positions and sizes, such as `left`, `left2` (second from the left), `small` and `held`."""
    relations: tuple[Relation, ...] = ()
    excluded: tuple["Description", ...] = ()
    asides: tuple["Description", ...] = ()
    """Second descriptions of it, as in "the jar, the blue one"."""
    pronoun: Literal["", "it", "there"] = ""
    plural: bool = False
    """Said as "them", "these" or "those"."""
    pointed: bool = False
    """With "that" or "the same", so one that was spoken of."""
    other: bool = False
    bare: bool = False
    """With no article, as in "glass goes in the green bin"."""
    elliptical: bool = False
    """With "one" for its noun."""
    indefinite: bool = False
    count: int = 1
    puzzle: bool = False
    """Picked out by something that only the Assistant can judge: "the correct one"."""
    level: int | None = None
    """A shelf inside it, from 1 at the top. 0 is the lowest."""
    key: str | None = None
    """Set once it is settled which thing this is."""

    @property
    def names_a_thing(self) -> bool:
        return bool(self.words or self.pronoun)

    @property
    def positions(self) -> tuple[str, ...]:
        return tuple(mark for mark in self.marks if mark not in ("held", "big", "small", "right?"))

    @property
    def says_where(self) -> bool:
        return bool(self.relations or self.positions)

    def merged(self, more: "Description") -> "Description":
        """With what a later remark adds. A new place or position replaces the old."""
        same_place = all(it.link not in PLACE_LINKS for it in more.relations)
        place = [it for it in self.relations if it.link in PLACE_LINKS and same_place]
        return replace(
            self,
            words=(*(word for word in more.words if word not in self.words), *self.words),
            printed=more.printed or self.printed,
            marks=more.marks or self.marks,
            relations=(*place, *more.relations) if more.relations else self.relations,
            excluded=(*self.excluded, *more.excluded),
            asides=(*self.asides, *more.asides),
            other=self.other or more.other,
            count=more.count if more.marks and not more.words else self.count,
            puzzle=more.puzzle,
        )

    def corrected(self, better: "Description") -> "Description":
        """After "sorry, the red one": new adjectives, and the old noun and place unless given."""
        bare = len(better.words) < 2 and better.words[-1:] != self.words[-1:]
        noun = self.words[-1:] if bare and (better.marks or better.elliptical) else ()
        return replace(
            better, words=(*better.words, *noun), relations=better.relations or self.relations
        )


def _numbered(words: str) -> dict[str, int]:
    return {word: value for value, word in enumerate(words.split(), 1)}


NUMBERS = _numbered("one two three four five six seven eight nine ten")
_ORDINALS = {
    **_numbered("first second third fourth fifth sixth seventh eighth"),
    **_numbered("1st 2nd 3rd 4th 5th 6th 7th 8th"),
    "last": 0,
}
_LINKS = {**{link: link for link in get_args(Link)}, "from": "at", "to": "at", "toward": "at"}
_PUZZLES, _FILLERS, _ARTICLES, _THINGS = map(word_set, ("PUZZLES", "FILLERS", "ARTICLES", "THINGS"))
_PREAMBLE = frozenset({"instead", "no", "yes", "ok", "next", "up", "now", "then"})
_HISTORY = re.compile(
    r"(?<=\w )(?:(?:that |which )?(?:you|i|we)\b(?: (?!(?:in|on|from|at|to|near) |@)\S+)*|"
    r"(?<!\bin )(?<!\bon )(?<!\bto )(?<!\bat )(?<!from )(?<!near )(?<!with )(?<!\bof )"
    r"(?:that|which) (?:\w+(?:s|ed)|will|can|went|came)\b.*)"
)
_PUT_THERE = re.compile(
    r"\b(?:placed|put|set|saw|see|seen|dropped|inspected|looked|opened|mentioned)\b"
)


def parse_description(text: str) -> Description:
    """`text` has been through `mark_places`."""
    said, corrects, correction = text.partition(" oops ")
    if corrects:
        return parse_description(said).corrected(parse_description(correction))
    main: list[str] = []
    excluded, asides = [], []
    for part in filter(None, map(str.strip, re.split(r",|\bbut\b|(?=\bnot )", text))):
        if part.startswith("not "):
            excluded.append(_excluded(part.removeprefix("not ")))
        elif _PREAMBLE.issuperset(main) or _modifies(part):
            main += part.split()
        elif part != "instead":
            asides.append(_phrase(_count_from_side(part.split())))
    whole = replace(_phrase(_count_from_side(main)), excluded=tuple(excluded))
    for aside in asides:
        # With no place named yet, "the one on the left" can only describe the thing itself.
        if not whole.relations and (aside.elliptical or aside.words in ((), whole.words[-1:])):
            whole = replace(whole.merged(aside), pronoun=whole.pronoun and aside.pronoun)
        else:
            whole = replace(whole, asides=(*whole.asides, aside))
    return whole


def _modifies(part: str) -> bool:
    first = part.split()[0]
    return first in _LINKS or first[0] in "@%" or first in ("marked", *_ORDINALS)


def _excluded(text: str) -> Description:
    first, _, rest = text.partition(" ")
    if first in _LINKS and rest:
        return Description(relations=(Relation(cast(Link, _LINKS[first]), _phrase(rest.split())),))
    return _phrase(_count_from_side(text.split()))


def _count_from_side(tokens: list[str]) -> list[str]:
    """Join "second" to "from the left", however far apart they were said."""
    side = next((token for token in tokens if token.startswith("@from")), None)
    if side is None:
        return tokens
    at = tokens.index(side)
    counts = {**_ORDINALS, **NUMBERS, **{str(n): n for n in range(1, 10)}}
    nth = next((n for n, token in enumerate(tokens) if token in _ORDINALS), None)
    if nth is None and at and tokens[at - 1] in counts and tokens[at - 1] != "one":
        nth = at - 1
    if nth is None and "number" in tokens[:-1] and tokens[tokens.index("number") + 1] in counts:
        nth = tokens.index("number") + 1
    if nth is None:
        return [side.replace("from", "") if token == side else token for token in tokens]
    mark = f"{side.replace('from', '')}{counts[tokens[nth]]}"
    kept = [mark if n == nth else token for n, token in enumerate(tokens) if n != at]
    return [token for token in kept if token not in ("number", "position")]


def _phrase(tokens: list[str]) -> Description:
    text = " ".join(tokens)
    history = _HISTORY.search(text)
    tokens = _HISTORY.sub("", text).split()
    cut = next((n for n, token in enumerate(tokens) if token in _LINKS), len(tokens))
    head, relations = tokens[:cut], []
    rest = tokens[cut:]
    while rest:
        link = cast(Link, _LINKS[rest[0]])
        # What follows a place describes that place. What follows a neighbour describes the head.
        stops = () if link in PLACE_LINKS else _LINKS
        end = next((n for n, token in enumerate(rest) if n and token in stops), len(rest))
        anchor, rest = rest[1:end], rest[end:]
        head += [f"@{token[1:]}" for token in anchor if token[0] == "^"]
        anchor = [token for token in anchor if token[0] != "^"]
        for part in (
            " ".join(anchor).split(" and ") if link in ("between", "with") else [" ".join(anchor)]
        ):
            relations.append(Relation(link, _phrase(part.split() or ["there"])))
    found = _head(head)
    unknowable = history is not None and not _PUT_THERE.search(history[0])
    return replace(found, relations=tuple(relations), puzzle=found.puzzle or unknowable)


def _head(tokens: list[str]) -> Description:
    marks = [token[1:] for token in tokens if token[0] == "@"]
    level = next((int(token[1:]) for token in tokens if token[0] == "%"), None)
    tokens = [token for token in tokens if token[0] not in "@%^"]
    said = set(tokens)
    printed: list[str] = []
    if "marked" in tokens[1:] and tokens[tokens.index("marked") - 1] not in (*_ORDINALS, "the"):
        cut = tokens.index("marked")
        after = [token for token in tokens[cut + 1 :] if token not in _FILLERS or token == "a"]
        # In "the OATS-labelled jar" the print comes first, and is left among the words.
        tokens, printed = (
            (tokens[:cut], after) if len(tokens[:cut]) > 1 or not after else (tokens, [])
        )
    for number, token in enumerate(tokens):
        # "First the candle" counts nothing.
        opens = number == 0 and tokens[1:2] != ["the"]
        if token in _ORDINALS and (
            opens or tokens[number - 1 : number] in (["the"], ["that"], ["very"])
        ):
            side = next(
                (mark for mark in marks if mark in ("left", "right", "myleft", "myright")), ""
            )
            marks = [mark for mark in marks if mark != side]
            nth = _ORDINALS[token] or (1 if side else 0)
            marks.append(f"{side.removeprefix('my') or 'nth'}{nth}")
    if "right" in tokens[:-1]:
        marks.append("right?")
    count, tokens = _count(tokens)
    # Whatever trails "it" is an adverb that no list here knows.
    words = () if tokens[:1] in (["it"], ["them"]) else _content(tokens)
    there = bool(said & {"there", "here"})
    stands_alone = not (words or printed or set(marks) - {"floor"} or said & {"other", "another"})
    vague = bool(said & _PUZZLES) or (
        stands_alone and bool(said & _THINGS) and not said & {"that", "this"}
    )
    return Description(
        words=words,
        printed=tuple(word for token in printed for word in token.split("_") if word),
        marks=tuple(marks),
        pronoun=("there" if there else "it")
        if stands_alone and not vague and not said & {"the", "a", "any"}
        else "",
        plural=bool(said & {"them", "they", "these", "those"}),
        pointed=bool(said & {"that", "this", "same", "those", "these"}),
        other=bool(said & {"other", "another", "different"}),
        indefinite=bool(tokens and tokens[0] in ("a", "an", "any", "either", "another", "one")),
        elliptical=bool(tokens) and tokens[-1] in ("one", "ones"),
        bare=bool(words) and not said & _ARTICLES,
        count=count,
        puzzle=vague,
        level=level,
    )


def _count(tokens: list[str]) -> tuple[int, list[str]]:
    lead = [token for token in tokens[:3] if token not in ("the", "only", "just", "exactly", "of")]
    if len(lead) > 1 or (lead and lead[0] == "both"):
        number = NUMBERS.get(lead[0]) or (
            int(lead[0]) if lead[0] in "23456" and tokens[-1].endswith("s") else 1
        )
        if number > 1:
            return number, [token for token in tokens if token != lead[0]]
        if lead[0] in ("all", "both", "every", "each"):
            return ALL, tokens
    return 1, tokens


def _content(tokens: list[str]) -> tuple[str, ...]:
    # "Bottle of oil" and "the envelope for Ana" name a bottle and an envelope.
    cut = next((n for n, token in enumerate(tokens) if n and token in ("of", "for")), 0)
    ordered = [*tokens[cut:], *tokens[:cut]]
    words = []
    for number, token in enumerate(ordered):
        is_letter = (
            token == "a"
            and number
            and ordered[number - 1] not in _FILLERS
            and number == len(ordered) - 1
            and not cut
        )
        if token[0] == "_":
            words += _content_of_name(token)
        elif is_letter or not _is_filler(token):
            words.append(str(NUMBERS.get(token, token)))
    return tuple(words)


def _content_of_name(token: str) -> list[str]:
    return [word for word in token.split("_") if word and word not in ("the", "and", "of")]


def _is_filler(token: str) -> bool:
    adverb = token.endswith("ly") and token not in ("jelly", "supply", "family", "july", "daily")
    listed = token in _FILLERS or token in _THINGS or token in _PUZZLES or token in _ORDINALS
    return adverb or listed
