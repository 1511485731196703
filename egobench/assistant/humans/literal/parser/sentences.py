"""Raw replies, with their markdown and typography, become plain sentences."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from egobench.assistant.humans.literal.parser.grammar import (
    Rewrites,
    pattern,
    table,
    whole_words,
)


@dataclass(frozen=True)
class Sentence:
    text: str
    is_question: bool


_TYPOGRAPHY = [(pattern(text), result) for text, result in table("typography")["rules"]]
_IDIOMS = Rewrites("idioms")
_TOKEN = re.compile(r"\d+(?:[.:]\d+)+|[^\W_]+|[,:]")
_SENTENCE = re.compile(r"((?:[^.!?;\n]|(?<=\d)\.(?=\d))+)([.!?;\n]*)")
_GRAMMAR = whole_words("<PLACE>|<GRAMMAR>")
_AWKWARD = whole_words("<PLACE>|<GRAMMAR>|^<TWO_FACED>(?= )")
_SAYS = "labell?ed|marked|says|reads|saying|reading"


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a name or of print, spelt as they would be after hearing them."""
    return tuple(word for word in _TOKEN.findall(_plain(name)) if word not in ",:")


def sentences(speech: str, names: Iterable[str] = ()) -> list[Sentence]:
    """`names` are kept in one piece, so that a sign such as "TO DO" is not taken for grammar."""
    spelt = {" ".join(words_of(name)) for name in names}
    awkward = sorted(filter(_AWKWARD.search, spelt), key=lambda name: (-len(name), name))
    found = []
    for body, ending in _SENTENCE.findall(_plain(speech)):
        text = " ".join(_TOKEN.findall(body))
        for name in awkward:
            if name in text:
                text = _keep_whole(name, text)
        if text := _IDIOMS(text).strip(" ,"):
            found.append(Sentence(text, "?" in ending))
    return found


def _plain(text: str) -> str:
    text = _break_inline_list(unicodedata.normalize("NFKC", text).casefold())
    for rule, result in _TYPOGRAPHY:
        text = rule.sub(result, text)
    return text


def _break_inline_list(text: str) -> str:
    """A number is a list marker only in a run from 1, as "bin 2." may well end a sentence."""
    first = re.search(r"(?:^|(?<=[:.!] ))\(?1[.)] ", text)
    if first is None:
        return text
    rest, items = text[first.end() :], [text[: first.start()]]
    while marker := re.search(rf"(?<=\s)\(?{len(items) + 1}[.)] ", rest):
        items.append(rest[: marker.start()])
        rest = rest[marker.end() :]
    return "\n".join([*items, rest])


def _keep_whole(name: str, text: str) -> str:
    # One word such as "LEFT" is print only where the sentence says so.
    if " " not in name:
        before = f"(?:{_SAYS}) "
    else:
        before = f"(?:<DETERMINER>|{_SAYS}) " if _GRAMMAR.match(name) else ""
    joined = "_" + name.replace(" ", "_")
    return whole_words(f"({before}){re.escape(name)}").sub(lambda match: match[1] + joined, text)
