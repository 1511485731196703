"""Splits a reply into words and set phrases, and gives each its class."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from egobench.assistant.humans.literal.lexicon import (
    COLOUR_WORDS,
    DEEDS,
    misspellings,
    nouns,
    phrases,
    stem,
)
from egobench.assistant.humans.literal.meaning import Phrase

LONGEST_ROW = 20
LONGEST_QUOTE = 7
"""In words. More than this quotes a sentence, which is nobody's order."""

_TYPOGRAPHY = str.maketrans("’‘“”–…", "''\"\"—.", "*_`#")
_PIECES = re.compile(
    r"""(?P<item>(?<![^\s])(?:(?<![a-z]\s)step\s+(?:\d+|one|two|three|four|five|six)
        (?:\s+of\s+\d+)?\s*[:.,)—-]|\(?(?:\d{1,2}|[a-f]|i{2,3})\)|(?<![^\n:])\ ?\d{1,2}\.(?=\s)))
    |(?P<bullet>(?<![^\n])\ *[-•▪‣➡▶👉]\ufe0f?\ )
    |(?P<quote>"[^"\n]{1,200}"|(?<!\w)'[^'\n]{1,60}'(?!\w))
    |(?P<arrow>[-=]+>|[→⇒➡➜➔⟶])
    |(?P<word>\d+(?:[.:,]\d+)+|[^\W_]+(?:'[^\W_]+)*|[&°=+])
    |(?P<end>[.!?;\n])
    |(?P<pause>[,:()—|]|\s-+\s)""",
    re.I | re.X,
)
_CODE = re.compile(r"\b([a-z])-(\d)", re.I)
_NUMBERED = ("number", "numbers", "no", "position", "positions", "slot", "slots")
_JOINTS = (",", "and", "the", "to", "through", "number")
_ALSO_VERBS = ("note", "list", "pack", "file", "light", "pan", "place", "stand", "can", "bin")
_GERUNDS = ("what", "fancy", "start", "begin", "finish", "continue", "that", "this")
"""How the set phrases begin that ask only before an -ing, as in "start with opening it"."""
_TIERS = ("shelf", "row", "level", "tier")
_ENDINGS = {"ll": "will", "re": "are", "ve": "have", "m": "am", "d": "would", "s": "'s"}
_WHOLE = {
    "won't": "will not",
    "can't": "can not",
    "let's": "let us",
    "o'clock": "oclock",
    "lets": "let us",
    **dict.fromkeys(("pls", "plz"), "please"),
    **{it + "s": f"{it} is" for it in ("that", "there", "what")},
    **{it + "nt": f"{it} not" for it in ("do", "does", "did", "is", "should", "would")},
    **{
        "ill": "i will",
        "im": "i am",
        "youre": "you are",
        "theyre": "they are",
        "cant": "can not",
        "bc": "because",
    },
    **{"&": "and", "+": "and", "°": "degrees", "=": "is"},
    **{f"{it}'s": f"{it} is" for it in ("it", "that", "there", "here", "what", "he", "she")},
}


@dataclass(frozen=True, slots=True)
class Token:
    word: str
    tag: str = "word"
    value: str = ""
    form: str = ""
    phrase: Phrase | None = None
    """Of a noun phrase, whose tag is "noun"."""

    def means(self, tag: str, *values: str) -> bool:
        return self.tag == tag and (not values or self.value in values)

    @property
    def is_definite(self) -> bool:
        phrase = self.phrase
        return bool(phrase and (phrase.determiner or phrase.pronoun in ("it", "them")))


END = Token("", "end", ".")
AUXILIARIES = ("be", "have", "do", "modal")


def noun(phrase: Phrase) -> Token:
    return Token(" ".join(phrase.words), "noun", phrase=phrase)


def link(value: str) -> Token:
    return Token("", "link", value)


def words_of(text: str) -> list[str]:
    return [it.word for it in _pieces(text.replace('"', " ")) if it.tag == "word"]


def tokenize(
    text: str, headings: Sequence[tuple[str, ...]] = (), names: frozenset[str] = frozenset()
) -> list[Token]:
    """`headings` are printed on things, and are not taken apart as grammar."""
    table, typos = phrases(), misspellings(names)
    pieces = [replace(it, word=typos[it.word]) if it.word in typos else it for it in _pieces(text)]
    words = [it.word if it.tag == "word" else "" for it in pieces]
    tokens: list[Token] = []
    at = 0
    while at < len(pieces):
        token, length = pieces[at], 1
        for end in range(at + 1, len(words) + 1):
            if (said := tuple(words[at:end])) not in table:
                break
            before, following = words[at - 1] if at else "", "".join(words[end : end + 1])
            entry = table[said]
            if entry and not _splits_a_phrase(entry.tag, before, said, following, names):
                word = entry.value if entry.tag == "word" else " ".join(said)
                form = "arrow" if pieces[at].form == "arrow" else entry.form
                token, length = Token(word, entry.tag, entry.value, form), end - at
        for heading in headings:
            if heading[0] == words[at] and tuple(words[at : at + len(heading)]) == heading:
                shouted = all(it.form != "small" for it in pieces[at : at + len(heading)])
                is_odd = heading[1:] and token.tag == "subordinate" and words[at - 1] == "the"
                is_odd = is_odd or (heading[1:] and heading[-1].isdecimal())
                if "and" in heading or is_odd or (shouted and not text.isupper()):
                    token, length = Token(" ".join(heading), "quote"), len(heading)
                    break
        if token.tag == "word" and token.word.isdecimal() and len(token.word) < 4:
            token = Token(token.word, "number", str(int(token.word)))
        tokens.append(token)
        at += length
    return _with_ranks(_with_runs(tokens))


def _splits_a_phrase(
    tag: str, before: str, said: tuple[str, ...], following: str, names: frozenset[str]
) -> bool:
    """ "Go on the bed", "so that knife…" and "on the left-hand one" hold no set phrase."""
    if said[0] == "one" and said[1:] and tag != "number":
        return before in ("the", "that", "this", "left", "right", "middle", *COLOUR_WORDS)
    if (
        tag == "cue"
        and said[-1] in ("with", "about", "means", "fancy")
        and said[-2:][0] in _GERUNDS
    ):
        return not following.endswith("ing")
    if tag == "spot" and said[-1] in ("front", "back") and following in ("left", "right"):
        return True
    if said == ("i", "mean"):
        return following == "is"
    if said[-2:] == ("going", "to"):
        return following in ("the", "that", "your")
    if said[-1] == "right" and tag == "cue":
        return following in ("beside", "by", "next", "behind", "on", "in", "of", "under")
    if (tag == "cue" and said[-1] != "that") or said == ("close", "up"):
        is_link = said[-1] in ("on", "up", "by") and said[0] not in ("start", "begin")
        is_size = said[-1] == "little" and (following in DEEDS or stem(following) in nouns())
        return is_size or (is_link and following in ("the", "your", "a", "top", "that"))
    is_name = following in ("one", "hand", *COLOUR_WORDS) or stem(following) in nouns()
    if said == ("so", "that"):
        # Only a subject can follow the "so that" of purpose.
        entry = phrases().get((following,))
        is_verb = entry.tag in (*AUXILIARIES, "verb") if entry else following.endswith("s")
        return is_verb or (not entry and (is_name or following in names))
    if said == ("take", "in") and following in ("your", "hand"):
        return True
    is_name &= not phrases().get((following,)) or (tag == "spot" and following in _ALSO_VERBS)
    is_name |= said[-3:] in (("the", "left", "hand"), ("the", "right", "hand")) and bool(following)
    return is_name and (
        (tag in ("spot", "direction") and said[-1] not in ("you", "floor"))
        or (said[-1] == "that" and tag != "determiner")
    )


def _pieces(text: str) -> Iterator[Token]:
    text = re.sub(r"(?:#|\b[Nn]o\. ?)(?=\d)", " number ", unicodedata.normalize("NFKC", text))
    text = re.sub(r"(?m)^ *\* ", "- ", re.sub(r"\b[Rr]e-", "", text))
    text = re.sub(r"\bur\b", "your", re.sub(r"\bur (?=\w+ing\b|not\b)", "you are ", text))
    text = re.sub(
        r"(?i)\bits(?= (?:[io]n|at|by|the|an?|not|next to|behind|under)\b)", "it is", text
    )
    text = re.sub(r"(?<=\d)[-–](?=\d{1,2}\b)", " through ", text).translate(_TYPOGRAPHY)
    for found in _PIECES.finditer(_CODE.sub(r"\1\2", text)):
        said = found[0]
        if found.lastgroup == "word":
            case = "small" if said.islower() or said.istitle() else ""
            yield from (Token(word, form=case) for word in _uncontracted(said.lower()))
        elif found.lastgroup == "quote":
            if len(quoted := words_of(said[1:-1])) <= LONGEST_QUOTE:
                yield Token(" ".join(quoted), "quote")
            if said[-2] in ".!?":
                yield END
        elif found.lastgroup == "arrow":
            yield Token("to", form="arrow")
        elif found.lastgroup in ("item", "bullet"):
            yield from (END, Token("", "cue", "item"))
            yield from [Token("", "cue", "next")] * (found.lastgroup == "item")
        else:
            yield Token("", str(found.lastgroup), said.strip(" "))


def _uncontracted(word: str) -> list[str]:
    if word in _WHOLE:
        return _WHOLE[word].split()
    if word.endswith("n't"):
        return [word[:-3], "not"]
    host, _, ending = word.partition("'")
    return [host, _ENDINGS[ending]] if ending in _ENDINGS else [word]


def _is_a_spot(direction: Token) -> bool:
    return direction.word.startswith("from") and " to " not in direction.word


def _with_runs(tokens: list[Token]) -> list[Token]:
    """Make one ordinal of "second and fifth", "first three" or "numbers 2 to 4"."""
    merged, at = list[Token](), 0
    while at < len(tokens):
        token, before = tokens[at], merged[-1] if merged else END
        ranks, end = _run(tokens, at)
        after, is_ordinal = (*tokens, END)[end], token.tag == "ordinal"
        is_listed = (ranks[1:] and before.word.endswith("s")) or after.tag == "direction"
        is_listed |= any(it.tag == "ordinal" and it.form == "adjoins" for it in merged)
        is_listed |= after.value == "of" and (*tokens, END, END)[end + 1].tag == "number"
        is_numbered = before.word in _NUMBERED or (is_listed and stem(before.word) in nouns())
        if token.tag == "quote" and before.word in _NUMBERED:
            del merged[-1]
        if not (ranks and (is_ordinal or is_numbered)):
            merged.append(token)
            at += 1
            continue
        if ranks in ([1], [-1]) and after.tag == "number" and int(after.value) <= LONGEST_ROW:
            ranks, end = [ranks[0] * (n + 1) for n in range(int(after.value))], end + 1
        if after.word in ("leftmost", "rightmost"):
            tokens[end] = Token("", "direction", after.value)
        if before.word in _NUMBERED and not is_ordinal:
            del merged[-2 if merged[1:] and merged[-2].word in ("in", "at") else -1 :]
        value = " ".join(map(str, ranks))
        merged.append(Token(token.word, "ordinal", value, "" if is_ordinal else "adjoins"))
        at = end
    return merged


def _run(tokens: list[Token], at: int) -> tuple[list[int], int]:
    def number(token: Token) -> int:
        value = int(token.value) if token.tag in tags else token.word == "one" and "number" in tags
        return value * (abs(value) <= LONGEST_ROW)

    tags, ranks, end = {tokens[at].tag} & {"ordinal"} or {"number"}, list[int](), at
    for ahead in range(at, len(tokens)):
        joint = [it.word or it.value for it in tokens[end:ahead]]
        if (rank := number(tokens[ahead])) and (joint or not ranks):
            if (ranks and tokens[ahead].word == "one") or joint == ["to", "the"]:
                break
            is_range = {"to", "through"} & {*joint} and 0 < ranks[-1] < rank
            ranks, end = [*ranks, *range(ranks[-1] + 1 if is_range else rank, rank + 1)], ahead + 1
        elif not ranks or (tokens[ahead].word or tokens[ahead].value) not in _JOINTS:
            break
    return ranks, end


def _with_ranks(tokens: list[Token]) -> list[Token]:
    """Join each ordinal to the end that it counts from, which may be said far from it."""
    ranked, counted_from = list(tokens), ""
    for at, (token, after) in enumerate(pairwise((*tokens, END))):
        if token.tag == "ordinal" and after.word in _TIERS:
            words = [it.word for it in tokens[at + 2 : at + 5]]
            is_upwards = words[:1] == ["up"] or words == ["from", "the", "bottom"]
            ranked[at] = Token("", "mark", f"level {'-' * is_upwards}{token.value}")
    for at, token in enumerate(ranked):
        if token.tag == "direction":
            counted_from = token.value
        elif token.tag == "ordinal":
            ahead = (it for it in ranked[at + 1 :] if it.tag in ("direction", "ordinal", "end"))
            own = next(ahead, END)
            if (side := own.value if own.tag == "direction" else counted_from) == "right":
                token = replace(token, value=" ".join(str(-int(n)) for n in token.value.split()))
            after = (*tokens, END)[at + 1]
            adjoins = (after is own and own.tag == "direction") or after.word == "along"
            ranked[at] = replace(token, form="adjoins" if adjoins else token.form or side)
    if any(it.tag == "ordinal" for it in ranked):
        pairs = pairwise((END, *ranked))
        kept = (it for last, it in pairs if (last.tag, it.word) != ("ordinal", "along"))
        return [it for it in kept if it.tag != "direction"]
    ranked = [it for it in ranked if it.tag != "direction" or _is_a_spot(it)]
    return [replace(it, tag="spot") if it.tag == "direction" else it for it in ranked]
