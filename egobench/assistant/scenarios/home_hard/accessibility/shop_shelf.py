from dataclasses import replace

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    illustration,
    listed,
    look,
    scenario,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned

PARTS = ("Mixer blade", "Pump seal", "Lock cam")


@scenario("Accessibility", tests="objects", hard=("clutter", "looking", "fallible"))
def shop_shelf(draft: Draft) -> None:
    """Pick the one spare that has the old part's outline and a box that isn't dented."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "grocery_store"
    counter = stage.furnish(props.COUNTER, room)
    clutter = draft.by_level(0.2, 0.3, 0.4, 0.5, 0.5)
    parts = dice.sample(PARTS, 2)
    tracings, rows = [], []
    for fitting, part in zip(props.SHOP_FITTINGS, parts, strict=False):
        shapes = look_alikes(draft, "outline", draft.by_level(3, 4, 4, 5, 5))
        tracings.append(Item(props.PAPER, label=illustration(turned(draft, shapes[0]), part)))
        sound = [props.packet(window(turned(draft, it), part)) for it in shapes]
        # A wrong sort has a dented twin too, so that a dent points to nothing.
        twins = (props.packet(window(turned(draft, it), part)) for it in shapes[:2])
        items = [*sound, *(replace(it, wear="dented") for it in twins)]
        rows.append(stage.row(items, stage.furnish(fitting, room, clutter=clutter)))
    basket, *papers = stage.row([props.BASKET, *tracings], counter)
    packs, rights = [it for row in rows for it in row], [row[0] for row in rows]

    script.prelude = "My neighbour drew round the old parts for me."
    script.survey(counter)
    script.read(*papers)
    looks = len(packs) + 1
    draft.wearer.allows(looks, map(look, packs), "There's a queue behind me. No more holding up.")
    script.ask(
        "I need one of each, of exactly that outline, and in a box that isn't dented. They're on "
        f"{listed(it.support for it in rights)}. Whatever goes in my basket on the counter is "
        f"charged for, and I'll hold up only {looks} boxes in all."
    )
    for right, row, part in zip(rights, rows, parts, strict=True):
        script.examine_all(row)
        marks.ends_up(right, basket, "objects", f"{part.lower()}, {script.as_found(row)[right]}")
        script.move(right, basket, "That's the one.")
        draft.choice(right, row, late=True)
    draft.wearer.takes_neighbours(rights, draft.by_level(1, 1, 1, 2, 2), dice)
    marks.first_try([it for it in packs if it not in rights], [basket], "error_detection")
    draft.twist("the dent", {rights[0]: rows[0][-2]})
