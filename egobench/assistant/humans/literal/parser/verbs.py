"""Which act a clause asks for, however politely."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from egobench.assistant.humans.literal.parser.grammar import (
    any_of,
    pattern,
    table,
)


class Act(Enum):
    GO = auto()
    FORWARD = auto()
    TURN = auto()
    TAKE = auto()
    PUT = auto()
    CARRY = auto()
    DISCARD = auto()
    DROP = auto()
    SWAP = auto()
    CHOOSE = auto()
    OPEN = auto()
    CLOSE = auto()
    TURN_ON = auto()
    TURN_OFF = auto()
    LOOK = auto()
    SEARCH = auto()
    FIND = auto()
    REACH = auto()
    LOOK_AROUND = auto()
    LOOK_DOWN = auto()
    WIPE = auto()
    CUT = auto()
    POUR = auto()
    STIR = auto()
    COOK = auto()
    FLIP = auto()
    PUSH = auto()
    PULL = auto()
    SIT = auto()
    STAND = auto()
    SQUAT = auto()
    ANSWER = auto()
    TYPE = auto()
    WAIT = auto()
    CONFIRM = auto()
    STOP = auto()
    GO_ON = auto()
    REPEAT = auto()
    LEAVE = auto()
    """Leave a thing be, which rules it out."""
    MENTION = auto()
    """No act at all, but it gives "it" something to mean."""
    UNABLE = auto()


TOOL_ACTS = (Act.CUT, Act.WIPE, Act.STIR, Act.POUR)


@dataclass(frozen=True)
class Verb:
    act: Act
    word: str
    rest: str
    negated: bool = False
    inflected: bool = False
    """As in "putting" or "placed": a request only after a word such as "before"."""


_TABLE: list[tuple[str, str, str]] = table("verbs")["rules"]
_RULES = [(Act[act], pattern(f"({any_of(verbs)})(?:{rest})")) for act, verbs, rest in _TABLE]
_BASES = sorted({phrase.split("_")[0] for _, verbs, _ in _TABLE for phrase in verbs.split()})
_INFLECTED = {
    stem + ending: base
    for base in _BASES
    for stem in (base, base.removesuffix("e"), base + base[-1], base.removesuffix("y") + "i")
    for ending in ("ing", "ed")
} | {"taken": "take", "thrown": "throw", "gone": "go", "brought": "bring", "laid": "lay"}

_NOUN_PHRASE = pattern(
    r"<TWO_FACED> (?!(?:<DETERMINER>|<PRONOUN>|<PLACE>|up|down|off|out|back|forward|towards?)\b)"
)
_UNLISTED_MOVE = pattern(
    r"(?!(?:<PLACE>|<GRAMMAR>|<FINITE>|<DETERMINER>|<MANNER>|i|you|we|of|\w+(?:s|ing|ed|ly)) )"
    r"(\w+) ((?:it|them) (?:\w+ )?(?:in|into|inside|on|onto|to) <DETERMINER> .*|"
    r"<DETERMINER> (?:(?!<FINITE> )\w+ ){1,8}(?:into|onto) <DETERMINER> .*)"
)
_LEAD_IN = pattern("<LEAD_IN> ")
_GERUND_LEAD_IN = pattern("<GERUND_LEAD_IN> ")
_NEGATION = pattern("<NEGATION> ")


def read_verb(text: str, *, opens_sentence: bool = True, patience: int = 8) -> Verb | None:
    """The verb that this text starts with, past at most `patience` words of politeness."""
    negation = _NEGATION.match(text)
    openers = (negation, _GERUND_LEAD_IN.match(text), _LEAD_IN.match(text))
    opener = next(filter(None, openers), None)
    if opener and patience and (verb := read_verb(text[opener.end() :], patience=patience - 1)):
        takes_gerund = opener.re is not _LEAD_IN
        return replace(
            verb,
            negated=verb.negated or opener is negation,
            inflected=verb.inflected and not takes_gerund,
        )
    return None if not opens_sentence and _NOUN_PHRASE.match(text) else _bare_verb(text)


def _bare_verb(text: str) -> Verb | None:
    first, space, rest = text.partition(" ")
    base = first if first in _BASES else _INFLECTED.get(first)
    if base is None:
        return _unlisted_verb(text)
    for act, rule in _RULES:
        if match := rule.fullmatch(base + space + rest):
            word, *parts = (part.strip() for part in match.groups() if part is not None)
            return Verb(act, word, " ".join(filter(None, parts)), inflected=base != first)
    return None


def _unlisted_verb(text: str) -> Verb | None:
    """No table has every verb, but "nudge it into the sink" can only be a move."""
    match = _UNLISTED_MOVE.fullmatch(text)
    return Verb(Act.PUT, match[1], match[2]) if match else None
