"""The wearer's words for things, read from `english.toml` and from the simulator's catalogue."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from egoworld.catalogue import COLOURS, categories

_TABLES: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("english.toml").read_text(encoding="utf-8")
)
_SPELLINGS = {
    "gray": "grey",
    "tabletop": "table",
    "desktop": "desk",
    "mattress": "bed",
    "lounge": "living",
    "study": "office",
    "washroom": "bathroom",
    "telly": "tv",
    "refrigerate": "fridge",
}


@lru_cache(maxsize=8192)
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


def _counted(name: str) -> dict[str, int]:
    return {word: n for n, word in enumerate(_TABLES["words"][name].split(), 1)}


MARKS = {word: mark for mark, words in _TABLES["mark"].items() for word in words.split()}
ORDINALS = _counted("ordinals") | {"last": -1, "final": -1, "penultimate": -2}
NUMBERS = _counted("numbers") | {"pair": 2, "couple": 2, "twin": 2, "trio": 3, "dozen": 12}
NUMBERING, TIERS, PADDING = _listed("numbering"), _listed("tiers"), _listed("padding")
ASPECTS, ANYTHING, BODY = _listed("aspects"), _listed("anything"), _listed("body")
NEUTRAL, PICTURES, OTHERS = _listed("neutral"), _listed("pictures"), _listed("others")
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
