"""Statements that matter to a listener: where a thing is, where it goes, and which one it is."""

import re
from dataclasses import dataclass, replace

from sim_worker.dialogue.literal.hearing.clauses import FINITE
from sim_worker.dialogue.literal.hearing.descriptions import Description, parse_description
from sim_worker.dialogue.literal.hearing.places import mark_places
from sim_worker.dialogue.literal.hearing.rewriting import PLACE_WORD, any_of
from sim_worker.dialogue.literal.hearing.verbs import Verb, read_verb


@dataclass(frozen=True)
class Statement:
    topic: Description | None = None
    located: bool = False
    chosen: bool = False
    rejected: bool = False
    request: Verb | None = None
    """What "the mug goes in the sink" asks for."""


_ADVERBS = r"(?:(?:\w+ly|still|now|just|also|already|both|all|right|over|up|down|last|then) )*"
_WHERE = rf"((?:{PLACE_WORD}|ahead|straight|left|right of|about|a few|\d+)\b.*)"
_MUST = any_of(
    "must should needs_to need_to has_to have_to ought_to is_supposed_to is_meant_to can"
)
_PRAISED = any_of(
    "best better right correct winner cheapest cheaper healthiest healthier safest safer safe ideal "
    "only one answer choice pick option match way_to_go what_you"
)
_PREFACE = re.compile(
    r"(?:(?:\w+ly|so|yes|no|ok|well|now|remember|note that|make sure(?: that)?|ensure(?: that)?|"
    r"i (?:think|believe|see|saw|noticed|remember|recall|can see)(?: that)?(?= .* (?:is|are|was|were) )|"
    r"i (?:saw|watched)(?= you )|it (?:looks|seems) like) )*"
)
_STATES = {"closed": "close", "shut": "close", "open": "open", "off": "turn off", "on": "turn on"}

_GOES = re.compile(
    rf"(.+?) {_ADVERBS}(?:{_MUST} )?{_ADVERBS}(?:go|goes|belongs?) {_ADVERBS}((?:back|{PLACE_WORD})\b.*)"
)
_MUST_BE = re.compile(rf"(.+?) {_ADVERBS}(?:{_MUST} {_ADVERBS}be|needs) (.+)")
_IS_STATE = re.compile(r"(?:make sure|ensure)(?: that)? (.+?) (?:is|are|gets) (.+)")
_IS_AT = re.compile(
    rf"(.+?) (?:, )?(?:is|are|was|were|remains|sits|lies|ended up|went|(?:should|will|must) be) {_ADVERBS}"
    rf"(?:(?:placed|put|stored|kept|moved|hidden|tucked|seen) )?{_WHERE}"
)
_SEEN_AT = re.compile(
    rf"(?:(?:you|i) {_ADVERBS}(?:(?:have|had|will|can|should) )?{_ADVERBS}"
    r"(?:placed|put|set|moved|stored|dropped|stashed|tucked|took|carried|find|see|saw|spotted|feel)|"
    rf"there (?:is|are)) (.+? {_WHERE})"
)
_IS_BEST = re.compile(
    rf"(.+?) (?:, )?(?:(?:is|are|would be|will be|looks like|seems) {_ADVERBS}(?:the |your |a |my )?(?:\w+ )?{_PRAISED}\b|wins|fits|works)"
)
_BEST_IS = re.compile(
    rf"(?:(?:the|your|my) (?:\w+ )?(?:{_PRAISED}|recommendation)\b.*? (?:is|are|would be|was)|"
    r"(?:i|we) (?:would )?(?:recommend|suggest|choose|pick|mean|meant|vote for)|"
    rf"you {_ADVERBS}(?:want|need|used|are looking for|will want)|it (?:is|was)(?= the )) (.+)"
)
_IS_THE_ONE = re.compile(
    r"(.+?) (?:is|are|was) (the (?:.+ )?ones?\b.*|the .*(?:left|right|middle|most)\b.*)"
)
_HAS_IN_HAND = re.compile(
    r"(?:you (?:are|have) (?:\w+ )?(?:holding|carrying|picked up|grabbed)|(?:that|this) is) (.+)"
)
_SUBJECT = re.compile(rf"(.+?) {FINITE}\b")
_DENIAL = re.compile(r"\b(?:not|no|never|wrong|nothing|neither|too)\b")


def read_statement(text: str) -> Statement:
    denied = bool(_DENIAL.search(text.partition(" , ")[0].removeprefix("no ")))
    if not denied and (request := _request(text)):
        return Statement(request=request)
    text = text[match.end() :] if (match := _PREFACE.match(text)) else text
    if denied:
        subject = _HAS_IN_HAND.match(text) or _SUBJECT.match(text)
        return Statement(_describe(subject[1]) if subject else None, rejected=True)
    if match := _SEEN_AT.match(text):
        return Statement(_describe(_final_place(match[1])), located=True)
    if match := _IS_AT.match(text):
        topic = _describe(f"{match[1]} {match[2]}")
        return Statement(topic, located=topic.says_where, chosen=topic.puzzle)
    if match := _BEST_IS.match(text):
        topic = (
            replace(_describe(match[1]), puzzle=False)
            if "you" in match[1].split()
            else _describe(match[1])
        )
        return Statement(topic, located=topic.says_where, chosen=True)
    if (match := _IS_THE_ONE.match(text)) and (more := _describe(match[2])).says_where:
        topic = _describe(match[1]).merged(replace(more, puzzle=False))
        return Statement(replace(topic, pronoun=""), located=True, chosen="you" in text.split())
    if match := _IS_BEST.match(text):
        topic = _describe(match[1])
        return Statement(topic, located=topic.says_where, chosen=True)
    subject = _HAS_IN_HAND.match(text) or _SUBJECT.match(text)
    topic = _describe(subject[1]) if subject else None
    return Statement(topic, located=bool(topic and topic.relations))


def _request(text: str) -> Verb | None:
    plain = text[match.end() :] if (match := _PREFACE.match(text)) else text
    if (match := _GOES.match(plain)) and not re.match(r"(?:you|i|we)\b", plain):
        return read_verb(f"put {match[1]} {match[2]}")
    if match := _IS_STATE.match(text) or _MUST_BE.match(plain):
        thing, state = match[1], match[2]
        first, _, rest = state.partition(" ")
        if first in _STATES and not re.match(r"the\b", rest):
            return read_verb(f"{_STATES[first]} {thing}")
        if first in ("in", "on", "inside", "back") and not re.search(r"(?:should|must) be", plain):
            return read_verb(f"put {thing} {state}")
        if first.endswith(("ed", "ing", "en", "wn")) or first in ("put", "cut", "set"):
            return read_verb(f"{first} {thing} {rest}".strip())
    return None


def _final_place(text: str) -> str:
    """Of "moved it from the desk to the shelf", only the shelf still holds."""
    return re.sub(r" from .*?(?= (?:to|into|onto) )", "", text)


def _describe(text: str) -> Description:
    return parse_description(mark_places(text))
