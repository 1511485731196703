"""Strings noun phrases into descriptions: a head, and all the modifiers that follow it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from egobench.assistant.humans.literal.lexicon import (
    ASPECTS,
    COLOUR_WORDS,
    DESTINED,
    NEAR_NOUNS,
    stem,
)
from egobench.assistant.humans.literal.meaning import (
    GOAL_LINKS,
    PLACE_LINKS,
    SIDES,
    Description,
    Phrase,
    first_link,
)
from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.tokens import END, Token

_GROUPS = {"pair", "row"}


def describe(tokens: Sequence[Token], namer: Namer) -> list[Description]:
    """A modifier goes with the last thing before it, whatever other words come between."""
    found: list[list[Phrase]] = []
    link, was = "", False
    for token, after in pairwise((*(it for it in tokens if it.tag != "cue"), END)):
        is_dummy = token.phrase == Phrase(pronoun="there") and after.tag == "be" and not link
        if (phrase := token.phrase) and not is_dummy:
            link = phrase.link or link or "at" * (phrase.pronoun in ("there", "here"))
            if link and found and not (was and first_link(tuple(found[-1]), PLACE_LINKS)):
                things = [it for it in found if link != "of" and namer.is_thing(tuple(it))]
                _extend((things or found)[-1], replace(phrase, link=link), namer)
            else:
                found.append([replace(phrase, link=link)])
        was = token.means("be", "was") or (was and not token.phrase)
        link = token.value if token.tag == "link" or token.value == "over" else ""
    return [_whole(_pivoted(it, namer), namer) for it in found]


def _pivoted(said: list[Phrase], namer: Namer) -> list[Phrase]:
    """ "Of the four jars on the desk, the left one" and "the desk, the left jar" name a jar."""
    head, end = said[0], first_link(tuple(said), GOAL_LINKS) or len(said)
    is_group = (head.count or namer.is_plural(head)) and not head.is_placed
    for at, it in enumerate(said[1:end], 1):
        if it.link != "is" or it.more or it.pronoun:
            continue
        if is_group and (it.rank or "middle" in it.marks) and not namer.noun(it):
            words = (*(word for word in it.words if word != "one"), *map(stem, head.words))
            one = replace(it, link="", words=words, printed=head.printed, count=head.count)
            return [one, *said[at + 1 : end], *said[1:at], *said[end:]]
        is_loose = namer.noun(it) and not namer.is_furniture(it) and namer.costs(it)
        is_counted = it.rank and namer.is_blank(it) and it.count > len(namer.best(head))
        if (
            (is_loose or is_counted)
            and head.link in ("", *PLACE_LINKS)
            and namer.is_furniture(head)
        ):
            place = [replace(head, link=head.link or "at"), *said[1:at]]
            return [replace(it, link=""), *said[at + 1 : end], *place, *said[end:]]
    return said


def particles_of(tokens: Sequence[Token]) -> set[str]:
    """With the prepositions that no noun follows."""
    found = {it.value for it in tokens if it.tag in ("particle", "side")}
    for token, after in pairwise((*(it for it in tokens if it.tag != "cue"), END)):
        if token.tag == "link" and (after.phrase is None or after.phrase.link):
            found.add("off" if token.word.startswith("off") else token.value)
    return found


def _extend(description: list[Phrase], phrase: Phrase, namer: Namer) -> None:
    """Add a modifier, or fold it into the last phrase where the two name one thing."""
    link = phrase.link
    is_itself = phrase.pronoun in ("it", "them") or (phrase.marks, phrase.words) == (("top",), ())
    if is_itself and link in ("on", "in") and any(it.link == "with" for it in description):
        return
    if phrase.last == "print" and {"small", "fine", "tiny"} & {*phrase.marks, *phrase.words}:
        # The wearer cannot read it.
        description[1:] = [it for it in description[1:] if not it.printed]
        phrase = Phrase("is", marks=("unknown",))
    elif link == "with" and phrase.printed and not namer.noun(phrase):
        phrase = Phrase("is", printed=phrase.printed)
    elif link in ("left_of", "right_of") and (
        phrase.count or _GROUPS & {*phrase.words} or phrase.pronoun == "them"
    ):
        phrase = Phrase("is", rank=SIDES[link.removesuffix("_of")], count=phrase.count)
    elif link in ("left_of", "right_of") and "uncounted" in description[-1].marks:
        # "The first on the left of the desk" is counted from that end.
        _extend(description, Phrase("is", rank=SIDES[link.removesuffix("_of")]), namer)
        phrase = replace(phrase, link="at")
    if folded := _folded(description[-1], phrase, namer):
        description[-1] = folded
    else:
        description.append(replace(phrase, link="at") if link == "of" else phrase)


def _folded(last: Phrase, phrase: Phrase, namer: Namer) -> Phrase | None:
    link, printed, is_nth = phrase.link, last.printed + phrase.printed, "uncounted" in last.marks
    marks = tuple(it for it in last.marks + phrase.marks if it not in ("unsure", "uncounted"))
    words = tuple(stem(it) for it in last.words + phrase.words if it not in (*_GROUPS, "one"))
    if link == "is" and is_nth and abs(phrase.rank) == 1 and not phrase.words:
        # "The second on the right" counts from the right.
        count = phrase.count or last.count
        return replace(last, rank=phrase.rank * max(last.rank, 1), marks=marks, count=count)
    if link == "is" and last.rank and phrase.marks in (("front",), ("back",)):
        return replace(last, marks=last.marks + phrase.marks)
    if link == "is" and {"looked", "handled", "opened"} & {*phrase.marks}:
        # "The first one you checked" is counted in time.
        rank, nth = (0, last.rank) if is_nth else (last.rank, phrase.nth)
        return replace(last, words=words or ("item",), rank=rank, marks=marks, nth=nth)
    if _level(last) and link == "from" and {*phrase.marks} & {"top", "bottom"}:
        return last
    if _level(last) and namer.noun(phrase) and link in ("of", *["in"] * namer.has_shelves(phrase)):
        return replace(phrase, link="in" if last.link == "on" else last.link, level=_level(last))
    if _level(phrase) and last.link in ("in", "on", "from") and namer.is_furniture(last):
        return replace(last, level=_level(phrase))
    if (aspect := _aspect(last, namer)) and link in ("of", "on", "in", "under"):
        return replace(phrase, link=last.link, aspect=aspect)
    if link == "on" and namer.noun(last) in NEAR_NOUNS["note"] and namer.is_label(last, phrase):
        return replace(phrase, link=last.link, aspect="label")
    if link in ("of", "for") and namer.noun(last) and namer.is_heading(phrase):
        return replace(last, words=phrase.words + last.words, printed=printed)
    is_counted = phrase.count or _GROUPS & {*phrase.words} or phrase.pronoun == "them"
    if link == "of" and namer.noun(last) and phrase.words and not (phrase.determiner or is_counted):
        whole = replace(last, words=phrase.words + last.words, printed=printed)
        # The colour in "a jar of orange honey" need not be the jar's.
        plain = (*(it for it in phrase.words[:-1] if it not in COLOUR_WORDS), phrase.last)
        return whole if namer.best(whole) else replace(whole, words=plain + last.words)
    is_group = is_counted or (link == "of" and namer.is_plural(phrase))
    if link in ("of", "from", "at") and is_group and not last.pronoun:
        # "The leftmost of the four boxes" is one box.
        count = phrase.count or 2 * ("pair" in phrase.words)
        return replace(last, words=words or last.words, printed=printed, count=count, marks=marks)
    is_property = last.words and not (last.is_placed or namer.is_blank(last) or namer.costs(last))
    if link == "of" and is_property and last.determiner == "the" and namer.noun(phrase):
        # To speak of "the weight of the bowl" is to speak of the bowl.
        return replace(phrase, link=last.link)
    return None


def _level(phrase: Phrase) -> str:
    """Which shelf "the top shelf" or "the second shelf" is."""
    named = (it for it in phrase.marks if it.startswith(("top", "middle", "bottom", "level")))
    level = next(named, "").removeprefix("level ")
    return level if phrase.last in ("shelf", "row", "level", "tier") else ""


def _aspect(phrase: Phrase, namer: Namer) -> str:
    word = stem(phrase.last) or "".join(phrase.marks)
    is_ranked = (phrase.rank and "one" in phrase.words) or (
        phrase.link == "is" and not phrase.words
    )
    return word if word in ASPECTS and not (namer.noun(phrase) or is_ranked) else ""


def _whole(description: list[Phrase], namer: Namer) -> Description:
    """Said alone, "the label" or "its place" is that of the thing being spoken of."""
    head, *rest = description
    is_its_place = head.determiner == "its" and not head.link and head.last in DESTINED
    if (head.determiner, head.rank, head.marks, rest) == ("that", -1, ("uncounted",), []):
        # "That last one" is the last in time.
        head = replace(head, rank=0, marks=())
    aspect = _aspect(head, namer) if head.determiner or head.last != "base" else ""
    if aspect not in ("", "end", "piece", "pair") or is_its_place:
        head = Phrase(head.link, pronoun="it", aspect=aspect)
        rest = [it for it in rest if it.marks != ("behind",)]
    return tuple(
        Phrase(it.link or "on", it.words[:-1] or ("shelf",), level=_level(it)) if _level(it) else it
        for it in (head, *rest)
    )
