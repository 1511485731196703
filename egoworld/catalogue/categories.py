"""Categories, read from the tables beside this file, and the nearest one to an unknown key."""

import csv
import tomllib
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from types import MappingProxyType
from typing import Literal

from egoworld.catalogue.colours import COLOURS, RGB, colour_word, darker, from_hex

Size = tuple[float, float, float]
Portion = Literal["whole", "half", "sliced"]

_DATA = files(__package__)
_SHAPES = tomllib.loads(_DATA.joinpath("shapes.toml").read_text(encoding="utf-8"))
_PACKAGE_COLOURS = ("red", "green", "blue", "orange", "purple", "teal")
_PORTIONS: dict[str, Portion] = {
    "half": "half",
    **dict.fromkeys(("sliced", "diced", "chopped", "slice", "slices"), "sliced"),
}
_PACKED_IN = {"canned": "can", "boxed": "box", "bottled": "bottle"}
# Last words that don't say what a thing is.
_AMOUNTS = ("slice", "slices", "piece", "pieces", "bunch", "set", "pair", "head", "stack")


@dataclass(frozen=True)
class Category:
    key: str
    names: tuple[str, ...]
    shape: str
    size: Size
    """Width, depth and height in metres, as one faces its front."""
    rgb: RGB
    accent: RGB
    affordances: frozenset[str]
    group: str
    furniture: bool = False
    product: str | None = None
    """What its generated packaging says."""
    siting: Literal["wall", "fitted", "island", "hung"] = "wall"
    elevation: float = 0.0
    portion: Portion = "whole"
    match: Literal["exact", "family", "stand_in"] = "exact"

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def colour(self) -> str:
        return colour_word(self.rgb)


@cache
def categories() -> Mapping[str, Category]:
    """Every category with a row of its own. Packaged goods need none: see `lookup`."""
    rows = [*_read("objects.csv", furniture=False), *_read("furniture.csv", furniture=True)]
    return MappingProxyType({category.key: category for category in rows})


@lru_cache(maxsize=4096)
def lookup(key: str) -> Category:
    """The category of this key, else its nearest family's, else a stand-in. See `match`."""
    if key in categories():
        return categories()[key]
    words = [word for word in key.lower().replace(" ", "_").split("_") if word] or ["thing"]
    relative = _relative(words)
    if packaged := _packaged(key, words, relative):
        return packaged
    spoken = " ".join(words)
    if relative is None:
        parcel = categories()["box"]
        return replace(
            parcel,
            key=key,
            names=_distinct([spoken, words[-1]]),
            shape="parcel",
            size=(0.16, 0.11, 0.12),
            rgb=from_hex("#c9c4b8"),
            affordances=frozenset({"graspable"}),
            product=spoken,
            match="stand_in",
        )
    portion = _portion(words, relative)
    return replace(
        relative,
        key=key,
        names=_distinct([spoken, *relative.names]),
        size=_size_of_portion(relative, portion),
        portion=portion,
        match="family",
    )


def is_round(category: Category) -> bool:
    """Whether half of it is a dome with a cut face."""
    return category.shape in _SHAPES["round"].split()


def _portion(words: list[str], whole: Category) -> Portion:
    if "edible" not in whole.affordances or whole.shape == "slice":
        return "whole"
    portion = _PORTIONS.get(words[0]) or _PORTIONS.get(words[-1], "whole")
    return "sliced" if portion == "half" and whole.shape in _SHAPES["long"].split() else portion


def _size_of_portion(whole: Category, portion: Portion) -> Size:
    width, depth, height = whole.size
    if portion == "sliced":
        return (width, depth, min(height, 0.03))
    if portion == "half":
        return (
            (width, depth, min(depth, height) / 2)
            if is_round(whole)
            else (width * 0.6, depth, height)
        )
    return whole.size


def _read(name: str, *, furniture: bool) -> Iterable[Category]:
    for row in csv.DictReader(_DATA.joinpath(name).read_text(encoding="utf-8").splitlines()):
        traits = set(row["traits"].split())
        hung = next((trait for trait in traits if trait.startswith("hung:")), None)
        names = tuple(row["names"].split("|"))
        category = Category(
            key=row["key"],
            names=names,
            shape=row["shape"],
            size=_size(row["size_cm"]),
            rgb=from_hex(row["colour"]),
            accent=from_hex(row["accent"]),
            affordances=_affordances(
                row["shape"], traits - {"printed", "island", "fitted", hung or ""}, furniture
            ),
            group=row["group"],
            furniture=furniture,
            product=names[0].removesuffix(" bottle") if "printed" in traits else None,
            siting="island" if "island" in traits else "fitted" if "fitted" in traits else "wall",
        )
        if hung:
            category = replace(category, siting="hung", elevation=int(hung[5:]) / 100)
        yield category


def _size(centimetres: str) -> Size:
    width, depth, height = (float(value) / 100 for value in centimetres.split())
    return (width, depth, height)


def _affordances(shape: str, traits: set[str], furniture: bool) -> frozenset[str]:
    found = {name for name, shapes in _SHAPES["affordances"].items() if shape in shapes.split()}
    found |= {trait for trait in traits if not trait.startswith("-")}
    found -= {trait[1:] for trait in traits if trait.startswith("-")}
    if "edible" in found:
        found |= {"cuttable", "cookable"}
    return frozenset(found if furniture else found | {"graspable"})


def _relative(words: list[str]) -> Category | None:
    """The known category that the most last words name. A potato masher is no kind of potato."""
    while len(words) > 1 and (words[-1] in _AMOUNTS or words[-1].isdigit()):
        words = words[:-1]
    for start in range(len(words)):
        phrase = "_".join(words[start:])
        for spelling in (phrase, phrase.removesuffix("s"), phrase.removesuffix("es")):
            if spelling in _by_name():
                return _by_name()[spelling]
    return None


@cache
def _by_name() -> Mapping[str, Category]:
    """By key, else the first that has such an everyday name."""
    rows = reversed(list(categories().values()))
    return {name.replace(" ", "_"): row for row in rows for name in row.names} | dict(categories())


def _packaged(key: str, words: list[str], relative: Category | None) -> Category | None:
    packages = _SHAPES["packages"]
    if len(words) > 2 and words[0] in packages and words[1] == "of":
        package, contents = words[0], words[2:]
    elif len(words) > 1 and words[-1] in packages and _is_product(words, relative):
        package, contents = words[-1], words[:-1]
    elif len(words) > 1 and words[0] in _PACKED_IN:
        package, contents = _PACKED_IN[words[0]], words[1:]
    else:
        return None
    form = next(
        (
            special
            for special in _SHAPES["special_packages"]
            if special["package"] == package and set(contents) & set(special["contents"].split())
        ),
        packages[package],
    )
    spelled = " ".join(contents)
    product = _SHAPES["content_words"].get(spelled, spelled)
    word = packages[package].get("word", package)
    spare = COLOURS[_PACKAGE_COLOURS[zlib.crc32(product.encode()) % len(_PACKAGE_COLOURS)]]
    names = [
        phrase
        for stuff in (product, spelled)
        for phrase in (f"{word} of {stuff}", f"{stuff} {word}", stuff, stuff.split()[-1])
    ]
    return Category(
        key=key,
        names=_distinct([*names, word, form["shape"].replace("_", " ")]),
        shape=form["shape"],
        size=_size(form["size_cm"]),
        rgb=content_colour(contents) or spare,
        accent=darker(spare, 0.2),
        affordances=_affordances(form["shape"], set(), furniture=False),
        group="package",
        product=product,
    )


def _is_product(words: list[str], relative: Category | None) -> bool:
    """Whether the words before a package's word say what is in it, as in "honey jar"."""
    if relative is not None and "_" in relative.key and "_".join(words).endswith(relative.key):
        return False
    if words[-1] in ("box", "bag", "cup"):
        return content_colour(words[:-1]) is not None
    return True


def content_colour(contents: list[str]) -> RGB | None:
    for word in contents:
        for colour, listed in _SHAPES["content_colours"].items():
            if word in listed.split():
                return from_hex(colour)
    return None


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
