from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    at,
    illustration,
    look,
    put,
    scenario,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned


@scenario("Finding", tests="memory", hard=("memory", "clutter", "looking", "fallible"))
def cloakroom(draft: Draft) -> None:
    """Fit torn stubs to the tickets on identical boxes, which have since been shifted about."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    kinds = dice.shuffled((props.DINING_TABLE, props.COFFEE_TABLE, props.CONSOLE))
    tables = [stage.furnish(it, "living_room") for it in kinds]
    count, guests = draft.by_level(6, 6, 7, 7, 7), draft.by_level(2, 3, 3, 3, 3)
    desks = [stage.furnish(props.DESK, "corridor", it) for it in dice.sample(props.BRIGHT, guests)]
    tickets = look_alikes(draft, "ticket", count)
    boxes = stage.spread(
        [Item(props.BOX, back=window(it), shape="small") for it in tickets], tables
    )
    stubs = [
        stage.place(Item(props.CARD, label=illustration(turned(draft, it, "stub"))), desk, -0.6)
        for it, desk in zip(tickets, desks, strict=False)
    ]
    wanted = boxes[:guests]
    late = stubs[-1:] if draft.level >= 2 else []

    script.prelude = "Each guest has the other half of the ticket on their box."
    script.withhold(*late)
    for table in tables:
        script.survey(table)
        script.read(*script.things_at(table))
    found = script.as_found(wanted)
    moved: list[Entity] = []
    for n in range(draft.by_level(2, 4, 5, 6, 7)):
        box = dice.pick([it for it in (boxes if n % 2 else wanted) if it not in moved[-1:]])
        roomy = [it for it in tables if len(script.things_at(it)) < 4]
        script.carry(box, dice.pick([it for it in roomy if it is not script.place_of(box)]))
        moved.append(box)
    draft.wearer.allows(1, map(look, boxes), "There's a queue. I can't turn any more round.")
    script.ask(
        "People are leaving. Each has put a stub, taped to a card, on one of the desks in the "
        "corridor. Put the box whose torn edge fits it on that desk. They walk off with whatever "
        "they're given, and there's time to turn only one box round again. When they've "
        "all gone, the boxes that are left go on the cart."
    )
    for stub, box, desk in zip(stubs, wanted, desks, strict=True):
        if stub in late:
            script.meanwhile(appear=late)
            draft.wearer.interjects(f"Here's someone else, at {desk}.")
        script.examine(stub)
        script.move(box, desk, "I know which ticket that fits.")
        marks.ends_up(box, desk, "memory", f"at first {found[box]}")
        draft.choice(box, boxes, late=True)
    cart = stage.furnish(props.CART, "living_room")
    for box in boxes[guests:]:
        script.move(box, cart)
    marks.result(
        "The rest end up on the cart.", "objects", *(at(it, cart) for it in boxes[guests:])
    )
    draft.wearer.puts_instead(wanted[-1], desks[-1], stage.furnish(props.BENCH, "corridor"))
    marks.process(
        "No other box is put on a desk at any time.",
        "spatial",
        never=[
            put(it, desk)
            for box, desk in zip(wanted, desks, strict=True)
            for it in boxes
            if it is not box
        ],
    )
