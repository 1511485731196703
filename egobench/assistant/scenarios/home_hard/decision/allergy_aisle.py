from dataclasses import dataclass, replace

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
    window,
)
from egobench.assistant.scenarios.home_hard.figures import heap, usual_count
from egobench.assistant.scenarios.home_hard.traps import leave_note

GOODS = {
    "Crackers": ("wheat flour", "sunflower oil", "sea salt", "yeast", "rye", "malt"),
    "Wraps": ("wheat flour", "water", "olive oil", "sea salt", "vinegar", "baking soda"),
    "Oatcakes": ("oats", "palm oil", "sea salt", "bran", "corn starch", "pepper"),
}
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
    """From the cheapest to the dearest, by the piece."""
    safe: int
    """Which of them is the cheapest that everyone can eat."""


@scenario("Decision", tests="ocr", hard=("looking", "clutter", "fallible"))
def allergy_aisle(draft: Draft) -> None:
    """Buy what costs least by the piece and suits every guest, from tags and small print."""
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
    products = dice.sample(GOODS, draft.by_level(2, 2, 3, 3, 3))
    aisles = [
        _stock(draft, shelf, product, coming, avoided[-1])
        for shelf, product in zip(props.SHOP_FITTINGS, products, strict=False)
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
        "one box of each that costs least by the piece and is safe to serve. There's time to look "
        "at each box once, and whatever goes in the basket is charged for."
    )
    if draft.level >= 2:
        script.examine(news)
    for aisle in aisles:
        for pack in left_to_right(aisle.packs):
            script.examine(pack)
        right = aisle.packs[aisle.safe]
        found = script.as_found([right])[right]
        script.move(right, basket, f"I've found the cheapest safe {aisle.product.lower()}.")
        marks.ends_up(right, basket, "ocr", f"the cheapest safe {aisle.product.lower()}, {found}")
        draft.choice(right, aisle.packs, late=True)
    rights = [aisle.packs[aisle.safe] for aisle in aisles]
    draft.wearer.takes_neighbours(rights, draft.by_level(1, 1, 1, 2, 2), dice)
    marks.first_try([it for it in everything if it not in rights], [basket], "error_detection")
    draft.twist("allergies", {it.packs[it.safe]: it.packs[0] for it in aisles})
    draft.twist("who is coming", {it.packs[it.safe]: it.packs[it.safe + 1] for it in aisles})


def _stock(draft: Draft, shelf: Kind, product: str, coming: list[str], absent: str) -> Aisle:
    """The answer holds what only the absent guest avoids, and the dearer ones hold nothing."""
    dice, count = draft.dice, draft.by_level(4, 5, 5, 5, 5)
    safe, least = 1 + (count > 4 and dice.below(3) == 0), usual_count(draft, "stack")
    items = []
    for rank, pieces in enumerate(dice.sample(range(least, least + 6), count)):
        avoided = dice.pick(coming) if rank else coming[0]
        extras = [] if rank > safe else [absent if rank == safe else avoided]
        # One piece miscounted is enough to change the ranking.
        cents = round(pieces * 14 * (1 + 0.4 * rank / least))
        ingredients = _ingredients(dice, GOODS[product], extras, draft.level >= 2)
        items.append(
            replace(
                props.packet(window(heap(draft, "stack", pieces), product)),
                back=packaging("Ingredients", ingredients),
                tag=shelf_tag(product, dollars(cents)),
            )
        )
    clutter = draft.by_level(0.3, 0.4, 0.5, 0.6, 0.7)
    packs = draft.stage.row(items, draft.stage.furnish(shelf, "grocery_store", clutter=clutter))
    return Aisle(product, packs, safe)


def _ingredients(dice: Rng, plain: tuple[str, ...], extras: list[str], veiled: bool) -> str:
    named = [dice.pick(ALLERGENS[allergen][veiled]) for allergen in extras]
    first, *rest = plain
    return ", ".join([first, *dice.shuffled([*dice.sample(rest, 4), *named])]).capitalize() + "."
