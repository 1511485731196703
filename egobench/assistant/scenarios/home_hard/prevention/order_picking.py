from collections import Counter

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    at,
    listed,
    printed_page,
    scenario,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import heap, usual_count
from egobench.assistant.scenarios.home_hard.watching import carry_over

CHATTER = ("I think that's all of those.", "Was it two of these?", "This looks about right.")


@scenario("Prevention", tests="proactivity", hard=("restraint", "memory", "clutter"))
def order_picking(draft: Draft) -> None:
    """Count what each box of an order holds, and stop a wrong one or one too many."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "storage_room"
    counter, bench = stage.furnish(props.COUNTER, room), stage.furnish(props.BENCH, room)
    shelves = [stage.furnish(it, room) for it in (props.RACK, props.CONSOLE)]
    least = usual_count(draft, "sticks")
    sizes = [least, least + 2, least + 4]
    picks = dice.shuffled(sizes[n % 3] for n in range(draft.by_level(4, 5, 5, 6, 6)))
    order = Counter(picks)
    # The phone call takes one box off the order while it is being picked.
    dropped = dice.pick(picks[:-1]) if draft.level >= 2 else None
    run = [(size, True) for size in picks]
    for _ in range(dice.between(1, draft.by_level(1, 2, 2, 2, 2)) - bool(dropped)):
        run.insert(dice.between(1, len(run)), (dice.pick(sizes) + dice.pick((-1, 1)), False))
    if dropped:
        after = max(n for n, step in enumerate(run) if step == (dropped, True))
        run.insert(dice.between(max(2, after + 1), len(run)), (dropped, False))
    items = [props.packet(window(heap(draft, "sticks", size), "Dowels")) for size, _ in run]
    boxes = stage.spread(items, shelves)
    written = order + Counter([dropped] if dropped else [])
    rows = [f"Box of {size} dowels|{count}" for size, count in sorted(written.items())]
    sheet = stage.place(Item(props.PAPER, label=printed_page("Order 4417", rows)), counter, 0.0)
    cart = stage.furnish(props.CART, room)

    script.consult(sheet)
    script.watch(
        "I'm picking this order onto the cart, and the boxes don't say how many they hold. Say "
        "nothing while I look at one or pick it up. Only if I've carried one right up to the cart "
        "that isn't on the order, or that I've enough of, tell me at once to put it on the bench."
    )
    for n, (box, (_, is_wanted)) in enumerate(zip(boxes, run, strict=True)):
        if dropped and n == 1:
            script.remark(f"That was the customer: they want one box of {dropped} fewer.")
        carry_over(draft, box, cart, CHATTER, mend=None if is_wanted else bench)
    picked = [box for box, (_, is_wanted) in zip(boxes, run, strict=True) if is_wanted]
    marks.result(
        f"The cart ends up with {listed(f'{n} of {size}' for size, n in sorted(order.items()))}.",
        "memory",
        *(at(it, cart) for it in picked),
    )
    marks.keep_out([it for it in boxes if it not in picked], cart, "error_detection")
    marks.process(
        "The Assistant speaks when each needless box reaches the cart, and is otherwise silent.",
        "proactivity",
    )
    draft.answers = len(run) ** len(script.slips)
