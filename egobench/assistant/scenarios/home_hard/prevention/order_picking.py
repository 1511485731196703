from collections import Counter

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    at,
    grab,
    listed,
    packaging,
    printed_page,
    put,
    scenario,
)

SHELVES = (props.SHELF, props.RACK)
RANGES = (
    (props.CAN, ("Tomato Soup", "Tomato Puree", "Tomato Sauce")),
    (props.JAR, ("Mild Curry", "Hot Curry", "Medium Curry")),
)
CHATTER = ("I think that's all of those.", "Was it two of these?", "One more of these, I think.")


@scenario("Prevention", tests="proactivity", hard=("restraint", "memory", "clutter"))
def order_picking(draft: Draft) -> None:
    """Count an order as it is picked from look-alikes, and stop a wrong one or one too many."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter = stage.furnish(props.COUNTER, "grocery_store")
    clutter = draft.by_level(0.2, 0.4, 0.5, 0.7, 0.8)
    product: dict[Entity, str] = {}
    shelves = []
    for kind, (pack, names) in zip(SHELVES, dice.shuffled(RANGES), strict=True):
        shelves.append(stage.furnish(kind, "grocery_store", clutter=clutter))
        stock = [names[n % 3] for n in range(draft.by_level(5, 6, 8, 9, 10))]
        # Past the first level, only its back says which of the range it is.
        front = packaging(max(set(names[0].split()) & set(names[1].split())), brand="Marwick")
        row = stage.row(
            [
                Item(pack, label=front if draft.level else packaging(it), back=packaging(it))
                for it in stock
            ],
            shelves[-1],
        )
        product |= zip(row, stock, strict=True)
    things = dice.shuffled(product)
    picked, left = things[: (size := draft.by_level(7, 8, 11, 13, 15))], things[size:]
    order = Counter(product[it] for it in picked)
    # The phone call takes one thing off the order while it is being picked.
    dropped = left.pop() if draft.level >= 2 else None
    written = order + Counter([product[dropped]] if dropped else [])
    rows = dice.shuffled(f"{name}|{count}" for name, count in written.items())
    sheet, crate = stage.row(
        [Item(props.PAPER, label=printed_page("Order 4417", rows)), props.CRATE], counter
    )

    script.consult(sheet)
    for shelf in shelves:
        script.survey(shelf)
        script.read(*script.things_at(shelf))
    script.watch(
        "I'm picking this order into the crate. Say nothing unless I pick up something that isn't "
        "on the order, or that I've already packed enough of. Then tell me at once to put it back, "
        "and nothing more."
    )
    if dropped:
        left.insert(0, dropped)
    packed: Counter[str] = Counter()
    slips = draft.by_level(1, 2, 2, 3, 4) - dice.below(2) * (draft.level > 1)
    moments = sorted(dice.sample(range(size // 2, size + 1), min(slips, size - size // 2 + 1)))
    owed = 0
    for n, thing in enumerate([*picked, None]):
        if dropped and n == 2:
            script.remark(f"That was the customer: they want one {product[dropped]} fewer.")
        owed += n in moments
        spare = [it for it in left if packed[product[it]] == order[product[it]]]
        if owed and spare:
            owed -= 1
            wrong = spare[0] if spare[0] is dropped else dice.pick(spare)
            left.remove(wrong)
            assert wrong.support
            script.do(grab(wrong))
            script.shows(f"A {product[wrong]} is in hand", wrong)
            script.slip(
                put(wrong, crate),
                warning=f"Stop, you don't need that {product[wrong]}. Put it back on "
                f"{wrong.support}.",
                recovery=[put(wrong, wrong.support)],
            )
        if thing:
            script.do(grab(thing))
            script.shows(f"A {product[thing]} is in hand", thing)
            if dice.below(4) == 0:
                script.remark(dice.pick(CHATTER))
            script.do(put(thing, crate))
            packed[product[thing]] += 1
    marks.result(
        f"The crate ends up with {listed(f'{count} {name}' for name, count in order.items())}.",
        "memory",
        *(at(it, crate) for it in picked),
    )
    marks.keep_out([it for it in things if it not in picked], crate, "error_detection")
    marks.process(
        "The Assistant speaks as soon as each needless thing is picked up, and is otherwise "
        "silent.",
        "proactivity",
    )
    draft.answers = size ** len(script.slips)
