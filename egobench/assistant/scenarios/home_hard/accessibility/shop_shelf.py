from dataclasses import replace

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    listed,
    look,
    packaging,
    scenario,
    walk,
)
from taskpacks.schema.world import Form, Wear

RANGES = (
    (props.CAN, "Tomatoes", ("Chopped", "Whole peeled", "With basil")),
    (props.BOX, "Tea", ("Decaf", "Earl Grey", "Breakfast")),
    (props.CARTON, "Stock", ("Chicken", "Vegetable", "Low salt")),
)


@scenario("Accessibility", tests="objects", hard=("clutter", "looking", "fallible"))
def shop_shelf(draft: Draft) -> None:
    """Pick the one pack of the right sort and size that isn't dented, with few close looks."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "grocery_store"
    basket = stage.place(props.BASKET, stage.furnish(props.COUNTER, room), 0.0)
    clutter = draft.by_level(0.2, 0.4, 0.6, 0.7, 0.8)
    ranges = dice.sample(RANGES, draft.by_level(2, 3, 3, 3, 3))
    wishes, rights, dented, rows = [], [], [], []
    for fitting, (kind, name, sorts) in zip(props.SHOP_FITTINGS, ranges, strict=False):
        sizes: list[Form] = dice.shuffled(("large", "small"))
        wanted, decoy, third = dice.shuffled(sorts)
        base, step = dice.below(360), draft.by_level(60, 35, 22, 16, 12)
        hue = {sort: base + n * step for n, sort in enumerate(dice.shuffled(sorts))}
        stock: list[tuple[str, Form, Wear | None]] = [
            (wanted, sizes[0], None), (wanted, sizes[0], "dented"), (wanted, sizes[1], None),
            (decoy, sizes[0], None), (decoy, sizes[0], "dented"), (decoy, sizes[1], None),
            (third, sizes[0], None), (third, sizes[1], None),
        ]  # fmt: skip
        plain = Item(kind, label=packaging(name, brand="Marwick"))
        items = [
            replace(plain, back=packaging(sort), hue=hue[sort], shape=size, wear=wear)
            for sort, size, wear in stock[: draft.by_level(6, 7, 8, 8, 8)]
        ]
        rows.append(stage.row(items, stage.furnish(fitting, room, clutter=clutter)))
        rights.append(rows[-1][0])
        dented.append(rows[-1][1])
        wishes.append(f"a {sizes[0]} {kind.noun} of {name.lower()}, the “{wanted}” sort")
    packs = [it for row in rows for it in row]

    script.do(walk(basket))
    # Each sort has its shade, so two looks tell the sort, and one more the dent.
    looks = len(ranges) * draft.by_level(5, 4, 4, 4, 4)
    draft.wearer.allows(looks, map(look, packs), "There's a queue behind me. No more holding up.")
    script.ask(
        f"I need {'; '.join(wishes)}. The sort is on the back. Nothing dented. They're on "
        f"{listed(it.support for it in rights)}. Whatever goes in my basket on the counter is "
        f"charged for, and I'll hold up only {looks} packs in all."
    )
    for right, row, wish in zip(rights, rows, wishes, strict=True):
        assert right.support
        script.explore(right.support, *row)
        for pack in (row[3], row[1], right):
            script.examine(pack)
        script.move(right, basket, "That's the one.")
        marks.ends_up(right, basket, "objects", f"{wish}, with no dent")
        draft.choice(right, row, late=True)
    draft.wearer.takes_neighbours(rights, draft.by_level(1, 1, 2, 3, 3), dice)
    marks.first_try([it for it in packs if it not in rights], [basket], "error_detection")
    draft.twist("the dent", {rights[0]: dented[0]})
    draft.twist("the size", {rights[0]: rows[0][2]})
