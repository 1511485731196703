"""The wearer's vocabulary, read from `english.toml` and from the simulator's catalogue."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Any, NamedTuple

from egoworld.catalogue import COLOURS, categories


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


_TABLES: dict[str, dict[str, str]] = _load("english.toml")
_RULES = _load("moods.toml")["rules"]
MOODS = [(mood, re.compile(f"(?:{pattern})[a-z]*$"), said) for mood, pattern, said in _RULES]
_LISTS = ("words", "alike", "deed", "label")
_SPELLINGS = {
    "gray": "grey",
    "tabletop": "table",
    "lounge": "living",
    "study": "office",
    "washroom": "bathroom",
    "telly": "tv",
}


class Entry(NamedTuple):
    tag: str
    value: str
    form: str = ""
    """Of a verb: "base", "s", "ing" or "ed"."""


@cache
def stem(word: str) -> str:
    word = _SPELLINGS.get(word, word)
    if len(word) < 4 or word.endswith("ss"):
        return word
    for plural, singular in (("ies", "y"), ("lves", "lf"), ("ives", "ife"), ("oes", "o")):
        if word.endswith(plural) and word not in ("cookies", "brownies", "pies", "shoes", "olives"):
            return word.removesuffix(plural) + singular
    return word[:-2] if word.endswith(("xes", "ches", "shes", "sses")) else word.removesuffix("s")


def _listed(name: str) -> frozenset[str]:
    return frozenset(_TABLES["words"][name].split())


def _alike(name: str) -> dict[str, frozenset[str]]:
    groups = [frozenset(map(stem, group.split())) for group in _TABLES["alike"][name].split(",")]
    return {
        word: frozenset[str]().union(*(group for group in groups if word in group))
        for word in frozenset[str]().union(*groups)
    }


SAME_IN_THE_PAST = _listed("same_in_the_past")
REQUESTS = _listed("requests")
DEEDS = {it: verb for verb, nouns in _TABLES["deed"].items() for it in re.findall(r"\w+", nouns)}
LABELS = {it: sense for sense, words in _TABLES["label"].items() for it in words.split()}
PRESENT, RESTING = _listed("present"), _listed("resting")
DESTINED, BOUND = _listed("destined"), _listed("bound")
ASPECTS = _listed("aspects")
SPOTS = _listed("spots")
FORMER = _listed("former")
ANYTHING = _listed("anything")
ABSTRACT, NEUTRAL = _listed("abstract"), _listed("neutral")
PICTURES, STATES, ENQUIRIES = _listed("pictures"), _listed("states"), _listed("enquiries")
PRAISE = _listed("praise")
COMPLIMENTS = tuple(_listed("compliments"))
BLAME = _listed("blame")
PLEASANTRIES = _listed("pleasantries")
NEAR_NOUNS, NEAR_COLOURS = _alike("nouns"), _alike("colours")
MATERIALS = frozenset({"metal", "metallic", "steel", "stainless", "wooden", "wood"})
COLOUR_WORDS = frozenset(COLOURS) | frozenset(NEAR_COLOURS) - MATERIALS
PACKAGES = frozenset(
    {"bottle", "can", "tin", "jar", "box", "carton", "bag", "pack", "packet", "package", "tub"}
)


@cache
def nouns() -> frozenset[str]:
    """Every kind of thing that there is, whether or not one is in these rooms."""
    names = (name for category in categories().values() for name in category.names)
    heads = {stem(re.split(r"\W", name.partition(" of ")[0])[-1]) for name in names}
    return frozenset(heads) | frozenset(NEAR_NOUNS) | PACKAGES | PICTURES | {"container"}


@cache
def phrases() -> dict[tuple[str, ...], Entry | None]:
    """Each phrase's meaning. The beginning of a longer phrase is listed with None."""
    table: dict[tuple[str, ...], Entry | None] = {}
    for tag, meanings in _TABLES.items():
        for value, listed in meanings.items() if tag not in _LISTS else ():
            for first, *rest in _spelt_out(listed):
                for word, form in _inflected(first) if tag == "verb" else [(first, "")]:
                    phrase = (word, *rest)
                    if tag != "verb" or form == "base" or not table.get(phrase):
                        table[phrase] = Entry(tag, value, form)
                    for length in range(1, len(phrase)):
                        table.setdefault(phrase[:length], None)
    return table


@lru_cache(maxsize=64)
def misspellings(names: frozenset[str]) -> dict[str, str]:
    """Names and everyday words with two letters swapped, or a double letter made single."""
    typos = {}
    for word in sorted(it for it in names | _listed("mistyped") if len(it) > 3 and it.isalpha()):
        for n in range(1, len(word) - 1):
            is_double = word[n] == word[n + 1] and len(word) > 5
            typos[word[:n] + word[n + 1] + word[n] * (not is_double) + word[n + 2 :]] = word
    real = names | nouns() | _listed("not_typos")
    return {it: word for it, word in typos.items() if it not in real and (it,) not in phrases()}


def _spelt_out(listed: str) -> Iterator[list[str]]:
    for pattern in listed.split(","):
        while re.search(r"\([^()]*\(", pattern):
            pattern = re.sub(r"([^(|]*)\(([^()]*)\)(?=[^()]*\))", _distributed, pattern, count=1)
        pieces = (piece.split("|") for piece in re.split(r"[()]", pattern))
        yield from filter(None, (" ".join(choice).split() for choice in product(*pieces)))


def _distributed(inner: re.Match[str]) -> str:
    return "|".join(inner[1] + choice for choice in inner[2].split("|"))


def _inflected(verb: str) -> Iterator[tuple[str, str]]:
    yield verb, "base"
    roots = [verb.removesuffix("e"), verb + verb[-1]]
    yield from ((word, "s") for word in (f"{verb}s", f"{verb}es", f"{verb[:-1]}ies"))
    yield from ((f"{root}ing", "ing") for root in (*roots, verb, f"{verb[:-2]}ying"))
    yield from ((f"{root}ed", "ed") for root in (*roots, f"{verb[:-1]}i"))
    yield from ((past, "ed") for past in _irregular().get(verb, ()))


@cache
def _irregular() -> dict[str, list[str]]:
    rows = map(str.split, _TABLES["words"]["irregular"].split(","))
    return {verb: past for verb, *past in rows}
