"""The tables of English that the wearer knows, and the means to apply them.

Patterns match text that is in lower case, with its words one space apart. `<NAME>` in a pattern
stands for that entry of `terms.toml`.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def any_of(words: str) -> str:
    """A pattern for any of these words. An underscore joins the words of a phrase."""
    phrases = sorted(words.split(), key=len, reverse=True)
    return "(?:" + "|".join(phrase.replace("_", " ") for phrase in phrases) + ")"


_WORDS: dict[str, str] = table("terms")["words"]
_TERMS = {name: any_of(words) for name, words in _WORDS.items()} | {
    name: f"(?:{'|'.join(choices)})" for name, choices in table("terms")["patterns"].items()
}


def _expand(text: str) -> str:
    return re.sub(r"<([A-Z_]+)>", lambda term: _expand(_TERMS[term[1]]), text)


def word_set(name: str) -> frozenset[str]:
    return frozenset(_WORDS[name].split())


@cache
def pattern(text: str) -> re.Pattern[str]:
    return re.compile(_expand(text), re.MULTILINE)


def whole_words(text: str) -> re.Pattern[str]:
    return pattern(rf"(?<!\S)(?:{text})(?!\S)")


class Rewrites:
    """A table's rules in order. Each replaces whole words, in what the rules before it left."""

    def __init__(self, name: str) -> None:
        self._rules = [(whole_words(text), result) for text, result in table(name)["rules"]]

    def __call__(self, text: str) -> str:
        for rule, result in self._rules:
            text, changes = rule.subn(result, text)
            if changes:
                text = " ".join(text.split())
        return text


mark_places = Rewrites("places")
