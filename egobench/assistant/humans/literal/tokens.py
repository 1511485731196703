"""Splits a reply into tokens, and gives the network its input."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

NOBODY, IT, THERE = range(3)
"""The tokens before a reply's own, for the network to point at.

The first is for no thing, and so ends the steps. The others are for things from before the reply,
and a step that is about no thing points at the last.
"""
FIRST = 3
GLUE = frozenset({"a", "an", "the", "of", "from", "on", "in", "at", "to", "and", "your", "you"})
"""Words that describe nothing by themselves."""
SPECIAL = ("<unknown>", "<reply>", "<asked>", "<opening>", "<it>", "<held>", "<there>")
HASHES = 2048

_TYPOGRAPHY = str.maketrans("’‘“”–", "''\"\"—")
_TOKEN = re.compile(
    r"[-=]+>|\d+(?:[.:,]\d+)+|\b[A-Za-z]-\d+|[^\W_]+|(?<=\w)'(?:s|t|d|m|ll|re|ve)\b|\n\s*|\.{2,}"
    r"|#(?=\d)|(?<![A-Za-z])-+|-+(?![A-Za-z])|[^\s\w*`#\ufe0f\u200d-]",
    re.I,
)
_EMPHASIS = re.compile(r"</?(?:b|i|u|em|strong|code|mark)>", re.I)
_ARROW = re.compile(r"[-=]+>|[⇒➜➔⟶]")
_ENDS = frozenset(".!?;\n")
_DISTANCES = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 32, 44, 64, 96])
WORD_BUCKETS, SENTENCE_BUCKETS = 2 * len(_DISTANCES) + 1, 7
SAME_WORD = WORD_BUCKETS + SENTENCE_BUCKETS
_REACH = np.arange(-_DISTANCES[-1], _DISTANCES[-1] + 1)
BUCKETS = len(_DISTANCES) + np.sign(_REACH) * np.searchsorted(_DISTANCES, abs(_REACH), "right")
"""The class of each distance in words, from the farthest back to the farthest ahead."""


def tidy(text: str) -> str:
    return _EMPHASIS.sub("", unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY))


def find(text: str) -> Iterator[tuple[int, str]]:
    """The tokens of a tidy text, with where each starts. Markdown's emphasis is dropped."""
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token[0] in "\n-=⇒➜➔⟶":
            token = "→" if _ARROW.fullmatch(token) else token[0]
        yield found.start(), token.replace("-", "") if token[0].isalpha() else token


def tokenize(text: str) -> list[str]:
    return [token for _, token in find(tidy(text))]


def words_of(text: str) -> list[str]:
    return [it.lower() for it in tokenize(text) if it[0].isalnum()]


@lru_cache(maxsize=16384)
def _spelling(token: str) -> tuple[int, ...]:
    word = token.lower()
    shape = (token.isupper(), token.istitle(), word.isalpha(), word.isdecimal(), len(word) > 1)
    parts = (str(shape), f"<{word[:3]}", f"{word[-3:]}>", "".join(sorted(set(word))))
    return tuple(zlib.crc32(it.encode(errors="replace")) % HASHES for it in parts)


def features(token: str, vocabulary: Mapping[str, int]) -> tuple[int, ...]:
    """Rows of the embedding table. All but the first serve a word that is unknown or misspelt."""
    return (vocabulary.get(token.lower(), 0), *(len(vocabulary) + it for it in _spelling(token)))


def preamble(context: str, held: str, vocabulary: Mapping[str, int]) -> list[tuple[int, ...]]:
    first, it, there = (features(f"<{it}>", vocabulary) for it in (context, "it", "there"))
    if words := words_of(held):
        word, _, *spelling = features(words[-1], vocabulary)
        it = (word, vocabulary["<held>"], *spelling)
    return [first, it, there]


def sentences(tokens: Sequence[str]) -> NDArray[np.int64]:
    """The number of the sentence that each token is in, those of the preamble included."""
    return np.array([0] * FIRST + [*accumulate((it in _ENDS for it in tokens), initial=1)][:-1])


def apart(tokens: Sequence[str]) -> NDArray[np.int64]:
    """One number for each pair: how many words and sentences apart, and whether the same word."""
    sentence, word, far = sentences(tokens), spellings(tokens), SENTENCE_BUCKETS // 2
    places = np.arange(len(word))
    words: NDArray[np.int64] = BUCKETS.take(
        places - places[:, None] + len(BUCKETS) // 2, mode="clip"
    )
    rows = np.clip(sentence - sentence[:, None] + far, 0, 2 * far)
    words += WORD_BUCKETS * (rows + SENTENCE_BUCKETS * (word == word[:, None]))
    return words


def spellings(tokens: Sequence[str]) -> NDArray[np.int64]:
    """A number for each token, which it shares with all that are the same word."""
    firsts: dict[str, int] = {}
    words = enumerate((it.lower().removesuffix("s") for it in tokens), FIRST)
    return np.array([*range(FIRST), *(firsts.setdefault(word, at) for at, word in words)])


class Speech:
    """A reply's words, by the numbers that mentions use."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self._words = [""] * FIRST + [it.lower() for it in tokens]
        self.words = frozenset(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else ""

    def before(self, at: int) -> list[str]:
        """The nearest first."""
        return self._words[:at][::-1]
