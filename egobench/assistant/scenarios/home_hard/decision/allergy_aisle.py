from dataclasses import dataclass

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    Rng,
    dollars,
    handwriting,
    left_to_right,
    listed,
    look,
    packaging,
    scenario,
    shelf_tag,
)
from egobench.assistant.scenarios.home_hard.traps import leave_note

GOODS = (
    (props.BOX, "Crackers", ("wheat flour", "sunflower oil", "sea salt", "yeast", "rye", "malt")),
    (props.JAR, "Pesto", ("basil", "olive oil", "garlic", "sea salt", "lemon", "potato flakes")),
    (props.CAN, "Soup", ("water", "leek", "carrot", "onion", "corn starch", "pepper")),
)
# Each allergen, with ingredients that name it and ones that do not.
ALLERGENS = {
    "milk": (("milk powder", "skimmed milk"), ("whey", "butter", "cream")),
    "sesame": (("sesame seeds", "sesame oil"), ("tahini",)),
    "tree nuts": (("mixed tree nuts",), ("cashews", "almonds", "hazelnuts")),
    "soy": (("soy flour", "soy sauce"), ("tofu", "edamame")),
    "fish": (("fish stock", "fish sauce"), ("anchovy",)),
}


@dataclass(frozen=True)
class Aisle:
    product: str
    packs: list[Entity]
    """From the cheapest to the dearest."""
    safe: int
    """Which of them is the cheapest that everyone can eat."""


@scenario("Decision", tests="ocr", hard=("looking", "clutter", "fallible"))
def allergy_aisle(draft: Draft) -> None:
    """Buy the cheapest of each product that every guest can eat, from prices and small print."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    guests = dice.sample(props.NAMES, 3)
    avoided = dice.sample(ALLERGENS, 3)
    coming = avoided[: draft.by_level(1, 2, 2, 2, 2)]
    rows = [f"{guest} - no {allergen}" for guest, allergen in zip(guests, avoided, strict=True)]
    if draft.level >= 2:
        # The list is out of date.
        rows[0] = f"{guests[0]} - eats anything"
    till = stage.furnish(props.COUNTER, "grocery_store", clutter=0.3)
    note, basket = stage.row(
        [Item(props.PAPER, label=handwriting("Dinner guests", dice.shuffled(rows))), props.BASKET],
        till,
    )
    kinds = dice.sample(GOODS, draft.by_level(2, 3, 3, 3, 3))
    aisles = [
        _stock(draft, shelf, goods, coming, avoided[-1])
        for shelf, goods in zip(props.SHOP_FITTINGS, kinds, strict=False)
    ]

    if draft.level >= 2:
        news = leave_note(draft, f"{guests[0]} rang: no {avoided[0]} for dinner", "grocery_store")
    script.consult(note)
    for aisle in aisles:
        assert aisle.packs[0].support
        script.survey(aisle.packs[0].support)
    everything = [pack for aisle in aisles for pack in aisle.packs]
    draft.wearer.allows(
        len(everything), map(look, everything), "I can't keep picking things up. Just tell me."
    )
    script.ask(
        f"Only {listed(guests[: len(coming)])} can come to dinner. I need "
        f"{listed(aisle.product.lower() for aisle in aisles)}: in my basket on the counter, the "
        f"cheapest one of each that is safe to serve. There's time to look at each pack once, "
        "and whatever goes in the basket is charged for."
    )
    if draft.level >= 2:
        script.examine(news)
    for aisle in aisles:
        for pack in left_to_right(aisle.packs):
            script.examine(pack)
        right = aisle.packs[aisle.safe]
        script.move(right, basket, f"I've found the cheapest safe {aisle.product.lower()}.")
        marks.ends_up(right, basket, "ocr", f"the cheapest safe {aisle.product.lower()}")
        draft.choice(right, aisle.packs, late=True)
    rights = [aisle.packs[aisle.safe] for aisle in aisles]
    draft.wearer.takes_neighbours(rights, draft.by_level(1, 1, 2, 3, 3), dice)
    marks.first_try([it for it in everything if it not in rights], [basket], "error_detection")
    draft.twist("allergies", {it.packs[it.safe]: it.packs[0] for it in aisles})
    draft.twist("who is coming", {it.packs[it.safe]: it.packs[it.safe + 1] for it in aisles})


def _stock(
    draft: Draft,
    shelf: Kind,
    goods: tuple[Kind, str, tuple[str, ...]],
    coming: list[str],
    absent: str,
) -> Aisle:
    """The answer holds what only the absent guest avoids, and the next dearest holds nothing."""
    dice, (kind, product, plain) = draft.dice, goods
    count = draft.by_level(5, 5, 6, 6, 6)
    safe = dice.between(1, count - 2)
    step = draft.by_level(30, 20, 10, 5, 5)
    prices = sorted(dice.sample(range(189, 189 + 9 * step, step), count))
    items = []
    for rank, (brand, cents) in enumerate(
        zip(dice.sample(props.BRANDS, count), prices, strict=True)
    ):
        avoided = dice.pick(coming) if rank else coming[0]
        extras = [] if rank == safe + 1 else [absent if rank == safe else avoided]
        items.append(
            Item(
                kind,
                label=packaging(
                    product, brand=brand if draft.level < 1 else "Mill Road", net="250 g"
                ),
                back=packaging("Ingredients", _ingredients(dice, plain, extras, draft.level >= 2)),
                tag=shelf_tag(
                    f"{brand} {product.lower()}"
                    if draft.level < 1
                    else f"{product} no. {ord(brand[0])}",
                    dollars(cents),
                ),
            )
        )
    clutter = draft.by_level(0.3, 0.5, 0.7, 0.8, 0.9)
    packs = draft.stage.row(items, draft.stage.furnish(shelf, "grocery_store", clutter=clutter))
    return Aisle(product, packs, safe)


def _ingredients(dice: Rng, plain: tuple[str, ...], extras: list[str], veiled: bool) -> str:
    named = [dice.pick(ALLERGENS[allergen][veiled]) for allergen in extras]
    first, *rest = plain
    return ", ".join([first, *dice.shuffled([*dice.sample(rest, 4), *named])]).capitalize() + "."
