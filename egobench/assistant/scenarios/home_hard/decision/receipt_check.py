from dataclasses import replace

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    dollars,
    grab,
    look,
    put,
    receipt,
    scenario,
    shelf_tag,
    walk,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import heap, usual_count

WOODS = ("Oak", "Ash", "Beech", "Birch", "Pine", "Maple", "Cherry")


@scenario("Decision", tests="memory", hard=("memory", "clutter", "looking", "fallible"))
def receipt_check(draft: Draft) -> None:
    """Check a receipt for goods sold by the piece, from shelf tags that went by while shopping."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room, clutter = "grocery_store", draft.by_level(0.2, 0.4, 0.5, 0.6, 0.7)
    shelves = [stage.furnish(it, room, clutter=clutter) for it in props.SHOP_FITTINGS[:2]]
    cart = stage.furnish(props.CART, room)
    counter, desk = stage.furnish(props.COUNTER, "corridor"), stage.furnish(props.DESK, "corridor")
    woods = dice.sample(WOODS, draft.by_level(6, 6, 6, 7, 7))
    counts = [usual_count(draft, "sticks") + dice.below(4) for _ in woods]
    each = dice.sample(range(6, 20), len(woods))
    items = [
        replace(
            props.packet(window(heap(draft, "sticks", count), f"{wood} dowels")),
            tag=shelf_tag(f"{wood} dowels", dollars(cents), "for each dowel"),
        )
        for wood, count, cents in zip(woods, counts, each, strict=True)
    ]
    bought = stage.spread(items, shelves)
    extras = dice.shuffled([1, 0, *(dice.below(2) for _ in woods[2:])])
    charged = [cents * (n + extra) for cents, n, extra in zip(each, counts, extras, strict=True)]
    lines = [
        f"{it.upper()} DOWELS|{dollars(sum_)}" for it, sum_ in zip(woods, charged, strict=True)
    ]
    till_roll = receipt(
        "Mill Road Stores", [*dice.shuffled(lines), f"TOTAL|{dollars(sum(charged))}"]
    )
    slip, basket = stage.row(
        [Item(Kind("receipt", "receipt"), label=till_roll), props.BASKET], counter
    )

    script.prelude = "Just a few things today."
    for pack in bought:
        script.read(pack)
        script.do(grab(pack), put(pack, cart))
    script.do(walk(counter))
    draft.wearer.allows(2, map(look, bought), "They're waiting to close. Which is it to be?")
    script.ask(
        "That came to more than I thought. The receipt is on the counter. Any box on the cart for "
        "which I was charged for more dowels than it holds goes on the desk, for a refund, and "
        "the rest in my basket. I'll only make a fuss once, so put nothing else on the desk. "
        "There's time for two more looks at the boxes."
    )
    script.examine(slip)
    over = [it for it, extra in zip(bought, extras, strict=True) if extra]
    for pack, wood, count, cents in zip(bought, woods, counts, each, strict=True):
        place = desk if pack in over else basket
        say = (
            f"Pick up the box marked {wood} dowels from the cart and put it {script.locate(place)}."
        )
        script.guide(say, grab(pack), put(pack, place))
        if pack in over:
            marks.ends_up(pack, desk, "memory", f"{count} of {wood.lower()} at {dollars(cents)}")
            draft.choice(pack, bought, late=True)
    fair = [it for it in bought if it not in over]
    marks.result("The rest ends up in the basket.", "ocr", *(at(it, basket) for it in fair))
    marks.first_try(fair, [desk], "ocr")
    draft.wearer.puts_instead(dice.pick(fair), basket, counter)
