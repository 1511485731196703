from math import perm

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Entity, Item, Kind, scenario

GIFT = Kind("gift_box", "gift box")


@scenario("Finding", tests="memory")
def shuffled_gifts(draft: Draft) -> None:
    """Follow identical gift boxes as they are moved about, and say where two of them are now."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    count = draft.by_level(3, 4, 5, 5, 5)
    route = props.tables(draft, count + 1)
    free, *starts = dice.shuffled(route)
    wrapping = dice.pick(props.BRIGHT)
    gifts = [stage.place(Item(GIFT, wrapping), place, 0.0) for place in starts]
    bench = stage.furnish(props.BENCH, route[-1].room)
    basket, backpack = stage.row([props.BASKET, props.BACKPACK], bench)

    # A box only ever goes to the one free surface, so that each can be followed by eye.
    moved: list[Entity] = []
    for _ in range(draft.by_level(3, 4, 5, 6, 7)):
        gift = dice.pick([gift for gift in gifts if gift not in moved[-1:]])
        vacated = script.place_of(gift)
        assert vacated
        script.carry(gift, free)
        free = vacated
        moved.append(gift)
    wanted = dice.sample([gift for gift in gifts if gift in moved], 2)
    first, second = dice.sample(props.NAMES, 2)
    script.ask(
        f"Oh no, I've been shifting these presents about and they all look the same. {first}'s "
        f"started out on {wanted[0].support} and belongs in the basket. {second}'s started out on "
        f"{wanted[1].support} and belongs in the backpack, next to the basket on the bench. "
        "Where are the two presents now?"
    )
    for name, gift, bag in zip((first, second), wanted, (basket, backpack), strict=True):
        trail = f"first on {gift.support}, last left on {script.place_of(gift)}"
        script.move(gift, bag, f"I followed {name}'s.")
        marks.ends_up(gift, bag, "memory", trail)
    marks.first_try((g for g in gifts if g not in wanted), (basket, backpack), "spatial")
    draft.answers = perm(count, 2)
