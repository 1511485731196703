from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    illustration,
    look,
    put,
    scenario,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned
from egobench.assistant.scenarios.home_hard.traps import leave_note, misread


@scenario("Guidance", tests="spatial", hard=("clutter", "looking", "fallible"))
def flat_pack(draft: Draft) -> None:
    """Find the plate that each step of a manual draws, among plates of nearly the same outline."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "living_room"
    tops = [stage.furnish(it, room) for it in (props.COUNTER, props.CONSOLE)]
    table, desk = stage.furnish(props.DINING_TABLE, room), stage.furnish(props.DESK, room)
    plates = look_alikes(draft, "outline", draft.by_level(6, 8, 9, 10, 10))
    boxes = stage.spread([props.packet(window(it)) for it in plates], tops)
    steps = draft.by_level(3, 3, 4, 4, 4)
    needed = boxes[:steps]

    def page(plate: int, title: str) -> Item:
        return Item(props.PAPER, label=illustration(turned(draft, plates[plate]), title))

    pages = stage.row([page(n, f"Step {n + 1}") for n in range(steps)], table)
    unread = []
    if draft.level >= 2:
        misprinted = dice.below(steps)
        needed[misprinted] = boxes[steps]
        text = f"Step {misprinted + 1} is misprinted: see the slip on the bench"
        slip = stage.place(page(steps, "Correction"), stage.furnish(props.BENCH, room), 0.0)
        unread = [leave_note(draft, text, room), slip]

    script.survey(table)
    script.read(*pages)
    mix_ups = draft.by_level(0, 0, 1, 1, 1)
    looks = len(boxes) + 2 * mix_ups + 1
    draft.wearer.allows(looks, map(look, boxes), "I've held up enough boxes. Which is it?")
    script.ask(
        "I'm building this on the desk, and each step takes the plate that its page draws. They're "
        "in the boxes on the counter and the console table, right side up but at any angle. Have "
        "me put the right boxes on the desk, in the order of the steps. A plate snaps in for good, "
        f"so no second tries, and I'll hold up only {looks} boxes in all."
    )
    for paper in unread:
        script.examine(paper)
    script.examine_all(boxes)
    for n, (box, found) in enumerate(script.as_found(needed).items(), start=1):
        script.move(box, desk, f"Now step {n}.")
        marks.ends_up(box, desk, "spatial", f"for step {n}, {found}")
        draft.choice(box, boxes, late=True)
    draft.wearer.takes_neighbours(needed, draft.by_level(1, 1, 1, 2, 2), dice)
    marks.process(
        "They go on the desk in that order, and no other box does.",
        "error_detection",
        in_order=[put(it, desk) for it in needed],
        never=[put(it, desk) for it in boxes if it not in needed],
    )
    if unread:
        draft.twist("the correction", {boxes[steps]: boxes[misprinted]})
    misread(draft, boxes, mix_ups)
