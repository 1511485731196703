"""Statements that matter to a listener: where a thing is, where it goes, and which one it is."""

import re
from dataclasses import dataclass, replace

from egobench.assistant.humans.literal.parser.commands import listed
from egobench.assistant.humans.literal.parser.descriptions import Description, parse_description
from egobench.assistant.humans.literal.parser.grammar import (
    mark_places,
    pattern,
    whole_words,
)
from egobench.assistant.humans.literal.parser.verbs import Verb, read_verb


@dataclass(frozen=True)
class Statement:
    topic: Description | None = None
    located: bool = False
    chosen: bool = False
    rejected: bool = False
    request: Verb | None = None
    """What "the mug goes in the sink" asks for."""
    ought: Verb | None = None
    """What "it should be in the sink" asks for, unless that is a guess at where it is."""
    others: tuple[Description, ...] = ()
    """The rest of "there are two jars and a can on the shelf"."""


_WHERE = r"((?:<PLACE>|ahead|straight|left of|right of|about|a few|\d+ (?:cm|m))\b.*)"
_SUBJECT_OF = "<NOT_A_PERSON>(.+?) (?:, )?"
_STATES = {"closed": "close", "shut": "close", "open": "open", "off": "turn off", "on": "turn on"}

_PRAISE = whole_words(
    r"<PRAISE>|you (?:\w+ )?(?:want|need|should|used|are looking|asked)|the one(?:$| for)"
)
_DENIAL = whole_words("not|no|never|wrong|nothing|neither|too(?= \\w)")
_IS_TO_STAY = whole_words("(?:<MUST>|can) (?:stay|remain|be$)|stays")
_CITES = pattern(r"(?:\w+ ){1,3}<DOCUMENT> (?:says|lists|shows|calls|asks|wants|specifies) ")
_PREFACE = pattern(
    r"(?:(?:\w+ly|so|yes|no|ok|well|now|remember|note that|(?:make sure|ensure)(?: that)?|"
    r"i (?:think|believe|see|saw|noticed|remember|recall|can see)(?: that)?(?= .* (?:is|are|was) )|"
    r"i (?:saw|watched|remember|recall)(?: seeing| that)?(?= you )|it (?:looks|seems) like) )*"
)

# Where it is to go
_GOES = pattern(
    _SUBJECT_OF + r"<ADVERBS>(?:(?:<MUST>|can|will) )?<ADVERBS>(?:go|goes|belongs?|end up) "
    r"<ADVERBS>((?:back|<PLACE>)\b.*)"
)
_NOT_YET = pattern(r" (?:last|at the end)$")
_WANTED_AT = pattern("(?:i|we) (?:need|want) (<DETERMINER> .+?) ((?:in|on|into|onto|inside) .+)")
_WANTED_SEEN = pattern(r"i (?:need|want) (?:to see|an? (?:\w+ )?(?:look at|view of)) (.+)")
_MUST_BE = pattern(_SUBJECT_OF + "<ADVERBS>(?:<MUST> <ADVERBS>be|needs) (.+)")
_OUGHT = whole_words("(?:should|must) <ADVERBS>be")
_IS_STATE = pattern("(?:make sure|ensure)(?: that)? (.+?) (?:is|are|gets) (.+)")

# Where it is
_IS_AT = pattern(
    _SUBJECT_OF + "(?:is|are|was|were|remains|sits|lies|ended up|started|went|"
    "(?:should|will|must) <ADVERBS>be) "
    "<ADVERBS>(?:(?:placed|put|stored|kept|moved|hidden|tucked|seen) )?" + _WHERE
)
_SEEN_AT = pattern(
    "(?:(?:you|i|we) <ADVERBS>"
    "(?:first |later |(?:have|had|(?:will|can|should)(?= find| see| feel)) )?"
    f"<ADVERBS>(?:(?:were )?<PUT_AWAY>|find|see|saw|spotted|feel|remember seeing)|"
    f"there (?:is|are)) (.+? {_WHERE})"
)

# Which it is
_PREFERS = pattern(
    "(?:(?:i|we) (?:would )?(?:recommend|suggest|choose|pick|mean|meant|vote for)|"
    "(?:you|we) <ADVERBS>(?:want|need|used|are looking for|will want|will need)) (?!to )(.+)"
)
_WINS = pattern(r"(?!.* (?:is|are) )(.+?) (?:wins|fits|works)\b")
_COPULA = pattern(_SUBJECT_OF + "(?:is|are|was|would be|will be|looks like|seems) <ADVERBS>(.+)")
_HAS_IN_HAND = pattern(
    r"(?:you (?:are |have )?(?:\w+ )?(?:holding|carrying|picked up|grabbed|got|have)|"
    r"(?:that|this) is) (.+)"
)
_HOW_MANY = pattern(r"\b(?:two|three|four) ")
_LISTED_LATER = pattern(r"^(?:only )?(?:two|three|four) .*?\b(are [^,]*) , (the .* and .*)")
_WHAT_IT_WAS_FOR = pattern(r" (?:that |which )?you (?:used|need|want|asked).*")
_ITEM = pattern(r"(?<!first )(?<!last )\b<THINGS>$")
_SUBJECT = pattern(_SUBJECT_OF + r"<FINITE>\b")
_NOUN_PHRASE = pattern(
    r"\b(?:<DETERMINER>|two|three|four|five|says|reads|see|are)"
    r"(?: (?!(?:<FINITE>|<PLACE>|<DETERMINER>|and|or|not|you|which|with)\b)\w+)+"
)


def read_statement(text: str) -> Statement:
    main = re.split(r" , | (?:that|which) ", text.removeprefix("no "), maxsplit=1)[0]
    plain = text[match.end() :] if (match := _PREFACE.match(text)) else text
    plain = _LISTED_LATER.sub(r"\2 \1", plain)
    if _CITES.match(plain):
        return Statement()
    if _DENIAL.search(main) or _IS_TO_STAY.search(main):
        subject = _HAS_IN_HAND.match(plain) or _SUBJECT.match(plain)
        return Statement(_describe(subject[1]) if subject else None, rejected=True)
    if not _NOT_YET.search(text) and (request := _request(text, plain)):
        return Statement(request=request)
    if match := _SEEN_AT.match(plain):
        # Of "moved it from the desk to the shelf", only the shelf still holds.
        seen = re.sub(r" from (?!the (?:left|right)).*?(?= (?:to|into|onto) |$)", "", match[1])
        topic, *others = _each(seen)
        return Statement(topic, located=topic.says_where, others=tuple(others))
    if match := _IS_AT.match(plain):
        ought = read_verb(f"put {match[1]} {match[2]}") if _OUGHT.search(plain) else None
        things = _each(f"{_WHAT_IT_WAS_FOR.sub('', match[1])} {match[2]}")
        topic, *others = (replace(it, puzzle=False) for it in things)
        chosen = bool(_PRAISE.search(match[1]))
        return Statement(topic, topic.says_where, chosen, ought=ought, others=tuple(others))
    if match := _PREFERS.match(plain) or _WINS.match(plain):
        topic, *others = _each(match[1])
        return Statement(topic, topic.says_where, chosen=True, others=tuple(others))
    if not _HAS_IN_HAND.match(plain) and (match := _COPULA.match(plain)):
        complements = _parts(match[2])
        subjects = _parts(_HOW_MANY.sub("", match[1]) if complements[1:] else match[1])
        first, *rest = (_equated(one, other) for one in subjects for other in complements)
        return replace(first, others=tuple(it.topic for it in rest if it.topic))
    subject = _HAS_IN_HAND.match(plain) or _SUBJECT.match(plain)
    if subject is None:
        return Statement()
    topic = _describe(subject[1])
    return Statement(topic, located=bool(topic.relations))


def things_named_in(text: str) -> list[list[Description]]:
    """Every noun phrase, for a later "it" to fall back on. Those joined by "and" come together."""
    if re.match(r"(?:it|they) (?!is the)", text) and read_statement(text).request:
        return []
    text = _CITES.sub("says ", text).partition(" , not ")[0]
    groups: list[list[Description]] = []
    end = None
    for match in _NOUN_PHRASE.finditer(text):
        thing = _describe(match[0])
        if thing.elliptical or set(thing.words) - {"end", "side", "row"}:
            if end is None or text[end : match.start()] != " and ":
                groups.append([])
            groups[-1].append(thing)
            end = match.end()
    return groups


def _equated(subject: str, complement: str) -> Statement:
    """ "The mug you need is the red one", or "the red mug is the best choice"."""
    first, second = _describe(subject), _describe(complement)
    # What a thing "was used on" is not where it is.
    second = Description() if re.match(r"\w{2,}ed (?:on|in|at|to) ", complement) else second
    chosen = bool(_PRAISE.search(f"{subject} {complement}")) or subject == "it"
    second = replace(second, marks=tuple(mark for mark in second.marks if mark != "right?"))
    first = replace(first, marks=tuple(mark for mark in first.marks if mark != "right?"))
    # "Her other item is the white bowl" says of the item only that it is the bowl.
    unnamed = not (first.words or first.printed or first.marks) or bool(_ITEM.search(subject))
    names_it_again = second.elliptical or second.words[-1:] == first.words[-1:]
    if unnamed or first.puzzle or names_it_again:
        topic = (
            second.merged(first) if second.words and not second.elliptical else first.merged(second)
        )
        relations = second.relations or first.relations
        topic = replace(topic, marks=second.marks or first.marks, relations=relations, pronoun="")
        topic = replace(topic, other=second.other) if second.words else topic
    else:
        relations = first.relations or second.relations
        topic = replace(first, marks=(*first.marks, *second.positions), relations=relations)
        topic = replace(topic, asides=(*topic.asides, second)) if not second.bare else topic
    settled = (
        topic.says_where or topic.printed or (first.words and second.words) or not first.puzzle
    )
    topic = replace(topic, puzzle=not (settled or second.words))
    is_thing = bool(pattern(r"<DETERMINER>\b").match(complement)) or subject != "it"
    return Statement(topic, topic.says_where, chosen and is_thing)


def _request(text: str, plain: str) -> Verb | None:
    if match := _GOES.match(plain) or _WANTED_AT.match(plain):
        return read_verb(f"put {match[1]} {match[2]}")
    if match := _WANTED_SEEN.match(plain):
        return read_verb(f"look {match[1]}" if match[1].startswith("in") else f"look at {match[1]}")
    if match := _IS_STATE.match(text) or _MUST_BE.match(plain):
        thing, state = match[1], match[2]
        first, _, rest = state.partition(" ")
        if first in _STATES and not re.match(r"the\b", rest):
            return read_verb(f"{_STATES[first]} {thing}")
        if first in ("in", "on", "inside", "back") and not _OUGHT.search(plain):
            return read_verb(f"put {thing} {state}")
        if first.endswith(("ed", "ing", "en", "wn")) or first in ("put", "cut", "set"):
            return read_verb(f"{first} {thing} {rest}".strip())
    return None


def _describe(text: str) -> Description:
    return parse_description(mark_places(text))


def _each(text: str) -> list[Description]:
    return [parse_description(part) for part in listed(mark_places(text))]


def _parts(text: str) -> list[str]:
    """Of "the mug and the jar", but not of "safe and cheap"."""
    return listed(text) if text.startswith(("the ", "only the ", "both the ")) else [text]
