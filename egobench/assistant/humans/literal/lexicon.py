"""Everyday words that the catalogue does not list."""

from functools import cache

from egoworld.catalogue import COLOURS, categories


def stem(word: str) -> str:
    if len(word) < 4 or word.endswith("ss"):
        return word
    for plural, singular in (("ies", "y"), ("lves", "lf"), ("ives", "ife"), ("oes", "o")):
        if word.endswith(plural) and word not in ("cookies", "brownies", "pies", "shoes", "olives"):
            return word.removesuffix(plural) + singular
    return word[:-2] if word.endswith(("xes", "ches", "shes", "sses")) else word.removesuffix("s")


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _related(*groups: str) -> dict[str, frozenset[str]]:
    sets = [_stems(group) for group in groups]
    return {
        word: frozenset().union(*(group for group in sets if word in group)) - {word}
        for word in frozenset().union(*sets)
    }


LOOSELY = _related(
    "table desk counter countertop worktop workbench workstation island",
    "cabinet cupboard locker closet wardrobe sideboard unit dresser",
    "shelf bookcase bookshelf rack shelving section aisle",
    "bin trashcan wastebasket garbage trash rubbish dustbin",
    "basket hamper",
    "sofa couch settee",
    "chair seat stool armchair",
    "stove stovetop burner hob heat flame",
    "fridge refrigerator cooler",
    "lamp light",
    "folder file binder packet dossier",
    "paper sheet document page note card list checklist form letter report instructions",
    "book novel notebook",
    "mug cup",
    "cup glass tumbler",
    "pot pan saucepan",
    "plate dish",
    "bowl dish",
    "towel cloth rag",
    "box package parcel crate",
    "phone cellphone iphone",
    "remote controller",
    "pen marker ballpoint",
    "knife blade",
    "soda pop cola",
    "syrup sauce",
    "pill tablet medicine medication",
    "cleaner cleanser detergent",
    "chips crisps",
    "tap faucet water",
)
"""Words that people use for one another. The exact word is always preferred."""

NEAR_COLOURS = _related(
    "grey silver metal metallic steel stainless",
    "white cream beige ivory",
    "white silver",
    "brown tan beige wooden wood",
    "teal cyan turquoise",
    "teal green",
    "blue navy cyan",
    "teal blue",
    "purple violet magenta lilac",
    "pink magenta",
    "red maroon crimson burgundy",
    "yellow gold golden",
    "black charcoal",
)
MATERIALS = _stems("metal metallic steel stainless wooden wood")
COLOUR_WORDS = frozenset(COLOURS) | frozenset(NEAR_COLOURS) - MATERIALS
SPELLINGS = {
    "gray": "grey",
    "tabletop": "table",
    "lounge": "living",
    "study": "office",
    "washroom": "bathroom",
}

PACKAGES = _stems("bottle can tin jar box carton bag pack packet package tub tube container jug")
CONTENTS = _stems(
    "juice milk oil sauce soup soda tea coffee rice flour sugar salt cereal pasta beans jam honey "
    "vinegar bleach shampoo lotion syrup water wine beer oats nuts peanut aspirin ibuprofen"
)
PARTS = _stems(
    "door lid handle knob switch dial button label tag sticker cap top front side back surface "
    "power interior contents text print date drawer shelf compartment sign"
)
"""Said alone, one of these means the thing just spoken of, unless it names a thing itself."""

WHOLE_SCENES = _stems("setup result arrangement work layout")
AREAS = _stems("area place spot station position")
STATES = _stems("open opened closed shut running lit empty cut sliced cooked")


@cache
def nouns() -> frozenset[str]:
    heads = {
        stem(name.partition(" of ")[0].split()[-1])
        for category in categories().values()
        for name in category.names
    }
    return frozenset(heads) | frozenset(LOOSELY) | PACKAGES | CONTENTS
