"""Tells an order from a mention.

A verb is an order only if the words before it make it one, by the patterns in `moods.toml`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise

from egobench.assistant.humans.literal import lexicon
from egobench.assistant.humans.literal.lexicon import REQUESTS
from egobench.assistant.humans.literal.meaning import Phrase
from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.tokens import AUXILIARIES, END, Token

ASKING = ("order", "implied", "hint")
NO_ACTS = ("other", "report", "gaze", "find")
_CLASSES = ("have", "do", "to", "not", "link", "particle", "verb")


@dataclass(eq=False)
class Clause:
    joint: str
    """What ties it to the clause before: "." for a new sentence, a comma, "and", "reason"..."""
    tokens: list[Token]
    asks: bool
    mood: str = "filler"
    """One of `ASKING`, or "ban", "statement", "fragment", "aside" or "filler"."""
    verb: Token = END
    lead: list[Token] = field(default_factory=list)
    rest: list[Token] = field(default_factory=list)
    cues: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def has(self, tag: str, *values: str) -> bool:
        return any(token.means(tag, *values) for token in self.tokens)

    @property
    def said(self) -> list[Token]:
        return [it for it in self.tokens if it.tag != "cue"]

    @property
    def first(self) -> Token:
        return next(iter(self.said), END)

    @property
    def is_a_setting(self) -> bool:
        """Whether it only says where, as in "On the shelf, …"."""
        phrase, is_led = self.first.phrase, self.first.tag == "link"
        link = self.first.value if is_led else phrase.link if phrase else ""
        is_where = link in ("on", "in", "near", "under", "between", "is") or self.first.word == "at"
        is_where |= link == "from" or (phrase == Phrase(pronoun="here"))
        return self.mood == "fragment" and is_where

    @property
    def is_past(self) -> bool:
        pairs = pairwise((END, *self.said))
        doers = (before.tag for before, it in pairs if it.form == "ed" or _looks_past(it))
        acted = any(tag in ("subject", "have", "noun", "end") for tag in doers)
        return acted or self.has("be", "was") or "earlier" in self.cues

    @property
    def is_perfect(self) -> bool:
        return self.has("have") and all(it.form != "noun" for it in self.tokens)

    def classify(self, namer: Namer) -> None:
        self.cues |= {it.value for it in self.tokens if it.tag == "cue"}
        self.words = {word for token in self.tokens for word in token.word.split()}
        said, first = self.said, self.first
        verbs = ((n, verb) for n in range(len(said)) if (verb := _as_verb(said, n)))
        moods = [(mood, n, it) for n, it in verbs if (mood := self._mood(said[:n], it, namer))]
        if moods:
            mood, at, self.verb = min(moods, key=lambda it: it[0] == "hint")
            self.cues |= {mood} & {"plan"}
            mood = mood.replace("plan", "order")
        else:
            at = next((n for n, it in enumerate(said) if _is_finite(it, said[:n])), -1)
            self.verb, mood = (said[at], "statement") if at >= 0 else (END, "fragment")
            is_gerund = first.word.endswith("ing") and first.word != "remaining"
            mood = "aside" if (is_gerund and not first.phrase) or first.tag == "to" else mood
        self.lead, self.rest = said[: max(at, 0)], said[at + 1 :]
        governing = said[: at + 2] if mood in ASKING else said[: 1 + (first.tag == "do")]
        if mood not in ASKING and first.word in ("no", "nothing") and said[2:]:
            # "Nothing beats the hat" forbids nothing.
            mood, governing = "aside", []
        is_negated = any(it.tag == "not" for it in governing) or self.joint == "unlike"
        is_negated |= (mood, first.tag) == ("fragment", "link") and self.tokens[0].value == "no"
        if mood not in ASKING and not any(it.tag in ("noun", "particle", "link") for it in said):
            mood = "filler"
        self.mood = "ban" if mood != "filler" and is_negated else mood
        self.mood = "ban" if (mood, self.verb.value) == ("order", "shun") else self.mood

    def _mood(self, lead: list[Token], verb: Token, namer: Namer) -> str:
        form = "same" if verb.word in lexicon.SAME_IN_THE_PAST else verb.form
        flags = ["?"] * self.asks + ["present"] * (form == "base")
        flags += sorted(self.cues & {"please", "now", "next", "no", "wanted"})
        flags += ["wish"] * bool(self.words & REQUESTS or self.has("modal", "must", "can"))
        pairs = pairwise(self.said[len(lead) :])
        is_praise = self.tokens[0].word.startswith(lexicon.COMPLIMENTS) and self.has("link", "of")
        flags += ["praise"] * is_praise
        flags += ["cleft"] * any(be.value == "is" and it.is_definite for be, it in pairs)
        text = " ".join([self.joint, *flags, ":", *_classes(lead, namer), f"{form}-{verb.value}"])
        mood = next((mood for mood, pattern, _ in lexicon.MOODS if pattern.search(text)), "none")
        return "" if mood == "none" else mood


def _looks_past(token: Token) -> bool:
    return token.tag == "word" and token.word.endswith("ed") and token.word != "need"


def _is_finite(token: Token, before: list[Token]) -> bool:
    is_inflected = token.word.endswith(("s", "ed")) and any(it.phrase for it in before)
    follows_subject = any(it.tag == "subject" for it in before[-1:])
    is_verb = token.tag in AUXILIARIES or (token.tag == "verb" and token.form != "noun")
    return is_verb or (token.tag == "word" and (is_inflected or follows_subject))


def _as_verb(said: list[Token], at: int) -> Token | None:
    """A word that the wearer does not know is a verb if it stands where one would."""
    token, before, after, then = said[at], (END, *said)[at], *(*said, END, END)[at + 1 : at + 3]
    if token.word in ("do", "try", "have", "get", "gets"):
        if (after.tag in ("be", "verb") and after.form != "noun") or then.form == "ed":
            return None
        is_owned = before.value in ("you", "we", "i") and said[0].tag != "modal"
        is_owned |= before.tag == "modal" and said[0].tag == "subject" and after.form != "noun"
        if token.word == "have" and not is_owned:
            return Token("have", "verb", "give", "base")
    is_finite = (after.form == "s" or after.tag in ("be", "modal")) and after.value != "go"
    is_subject = after.tag == "number" or (after.phrase and (token.tag == "word" or after.word))
    is_finite |= then.tag == "be" and bool(is_subject) and not at
    if is_finite and token.form != "noun" and before.tag != "to" and after.word != "'s":
        # A word that a finite verb follows is its subject.
        return None
    if token.value == "gaze":
        return Token(token.word, "verb", "look", "noun") if (at, after.value) == (0, "on") else None
    if token.tag == "verb":
        has_object = after.tag == "particle" or after.word in ("to", "at") or after.is_definite
        is_a_noun = after.tag in AUXILIARIES or (at and not has_object)
        is_a_noun = is_a_noun and token.form == "base" and all(it.tag == "word" for it in said[:at])
        is_done_to = after.phrase and not after.phrase.link and after.phrase.pronoun != "there"
        is_told = token.form == "s" and is_done_to and token.value != "follow" and said[0].phrase
        is_act = token.value not in NO_ACTS or (token.value, token.form) == ("find", "base")
        return token if is_act and not (is_a_noun or is_told) else None
    is_plain = token.tag == "word" and not token.word.endswith(("s", "ed", "ing"))
    is_plain &= token.word not in (*REQUESTS, "for", "me")
    if not is_plain or before.tag not in ("end", "subject", "modal", "to"):
        return None
    past = next(dropwhile(lambda it: it.tag == "particle", said[at + 1 :]), END)
    has_object = past.word == "me" or past.form == "noun" or past.is_definite
    heads_off = (past.word == "to" and (at or past is not after)) or after.value == "around"
    return Token(token.word, "verb", "guess", "base") if has_object or heads_off else None


def _classes(lead: list[Token], namer: Namer) -> Iterator[str]:
    in_noun = False
    for token, after in pairwise((*lead, END)):
        phrase, asks = token.phrase, not REQUESTS.isdisjoint(token.word.split())
        if in_noun and (phrase or (token.tag == "link" and after.phrase)):
            continue
        in_noun = phrase is not None
        if phrase and phrase.is_pronoun:
            yield "it"
        elif phrase and phrase.determiner and after is END and not namer.noun(phrase):
            yield "thing" if namer.is_thing((phrase,)) and not asks else "idea"
        elif phrase and (namer.noun(phrase) or not asks):
            is_thing = namer.is_thing((phrase,)) or phrase.last in (*lexicon.ASPECTS, "one")
            yield "thing" if is_thing else "ask" if asks else "idea"
        elif token.tag in ("subject", "modal", "be") or token.value == "see":
            yield token.value
        elif asks or token.word in ("by", "me"):
            yield "ask" if asks else token.word
        elif token.word.startswith(("watch", "notic")):
            yield "see"
        else:
            yield token.tag if token.tag in _CLASSES else "word"
