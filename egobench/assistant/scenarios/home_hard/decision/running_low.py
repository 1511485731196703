from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    close,
    open_,
    packaging,
    put,
    scenario,
    walk,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import heap, usual_count

STAPLES = ("Crackers", "Wraps", "Oatcakes", "Waffles", "Pancakes", "Wafers")
STORED = ("mug", "bowl", "canister", "teapot", "thermos", "paper_towel", "can_of_beans")


@scenario("Decision", tests="memory", hard=("memory", "clutter", "fallible"))
def running_low(draft: Draft) -> None:
    """Say in the shop which staples are short, from part-used boxes that were seen at home."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    clutter = draft.by_level(0.1, 0.1, 0.2, 0.2, 0.3)
    cabinets = [
        stage.furnish(props.CABINET, "kitchen", colour, clutter=clutter, clutter_of=STORED)
        for colour in dice.sample(props.COLOURS, draft.by_level(3, 3, 4, 4, 4))
    ]
    shelf = stage.furnish(props.SHELF, "grocery_store", clutter=clutter + 0.3)
    basket = stage.place(props.BASKET, stage.furnish(props.COUNTER, "grocery_store"), 0.0)
    staples = dice.sample(STAPLES, draft.by_level(4, 4, 5, 5, 5))
    half = usual_count(draft, "stack") + 1
    short = staples[: dice.between(2, len(staples) - 1)]
    left = []
    for name in staples:
        first = half + dice.between(-3, 3)
        left += [(name, first), (name, 2 * half - (name in short) - first)]
    stage.spread([props.packet(window(heap(draft, "stack", n), it)) for it, n in left], cabinets)
    boxes = [
        Item(props.BOX, "yellow", packaging(it, brand="Fernhill"), shape="small") for it in STAPLES
    ]
    on_sale = dict(zip(STAPLES, stage.row(boxes, shelf), strict=True))

    script.prelude = "Why do we always have two of everything open?"
    for cabinet in cabinets:
        script.do(open_(cabinet))
        script.read(*script.things_at(cabinet))
        script.do(close(cabinet))
    script.do(walk(shelf))
    needed = [*short, *(it for it in STAPLES if it not in staples)]
    script.ask(
        "Here's the shop, and I've no list. From the boxes on this shelf, put one in my basket on "
        f"the counter of each thing that we have fewer than {2 * half} of at home, all told. What "
        "goes in the basket is charged for, and I'm not going back to look."
    )
    for box in script.things_at(shelf):
        script.examine(box)
    for name in needed:
        script.move(on_sale[name], basket, f"You need {name.lower()}.")
        have = sum(count for it, count in left if it == name)
        marks.ends_up(on_sale[name], basket, "memory", f"{name.lower()}: {have} at home")
        draft.choice(on_sale[name], list(on_sale.values()), late=True)
    bought = [on_sale[name] for name in needed]
    draft.wearer.takes_neighbours(bought, draft.by_level(0, 1, 1, 1, 2), dice)
    marks.process(
        "Nothing else is put in the basket, and no cabinet is opened again.",
        "objects",
        never=[
            *(put(it, basket) for it in on_sale.values() if it not in bought),
            *map(open_, cabinets),
        ],
    )
    draft.twist("two boxes add up", [*script.oracle, put(on_sale[staples[-1]], basket)])
