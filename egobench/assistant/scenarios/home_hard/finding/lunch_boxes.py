from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    at,
    close,
    is_,
    listed,
    open_,
    scenario,
)

LUNCH_BOX = Kind("lunch_box", "lunch box", "holder")
SNACKS = (
    props.APPLE,
    props.LEMON,
    Kind("egg", "egg"),
    Kind("doughnut", "doughnut"),
    Kind("cookie", "cookie"),
    Kind("lime", "lime"),
    Kind("plum", "plum"),
)
TOPS = (props.COUNTER, props.DINING_TABLE, props.ISLAND)
ODDS_AND_ENDS = ("pepper_mill", "shaker", "sponge", "timer", "canister", "water_glass")


@scenario("Finding", tests="memory", hard=("memory", "fallible"))
def lunch_boxes(draft: Draft) -> None:
    """Follow what is inside identical lunch boxes as they are shut and moved about."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    clutter = draft.by_level(0.0, 0.1, 0.2, 0.2, 0.2)
    tops = [
        stage.furnish(it, "kitchen", clutter=clutter, clutter_of=ODDS_AND_ENDS)
        for it in dice.shuffled(TOPS)
    ]
    door = [
        stage.furnish(it, "living_room") for it in (props.BENCH, props.CONSOLE, props.COFFEE_TABLE)
    ]
    fridge = stage.furnish(props.FRIDGE, "kitchen")
    count = draft.by_level(6, 6, 7, 7, 7)
    lid = Item(LUNCH_BOX, dice.pick(props.BRIGHT))
    boxes = stage.spread([lid] * count, tops)
    snacks = [
        stage.place(kind, box) for kind, box in zip(dice.sample(SNACKS, count), boxes, strict=True)
    ]

    script.prelude = "Let me check what I put in these last night."
    for box in (it for top in tops for it in script.things_at(top)):
        snack = snacks[boxes.index(box)]
        script.do(open_(box))
        script.shows(f"{snack.name} is in a lunch box {script.locate(box.support or box)}", snack)
        script.do(close(box))
    moved: list[Entity] = []
    for _ in range(draft.by_level(3, 5, 6, 7, 8)):
        box = dice.pick([it for it in boxes if it not in moved[-1:]])
        roomy = [it for it in tops if len(script.things_at(it)) < 4]
        script.carry(box, dice.pick([it for it in roomy if it is not script.place_of(box)]))
        moved.append(box)

    left_on = {box: script.place_of(box) for box in boxes}
    shifted = dice.shuffled(dict.fromkeys(moved))
    wanted = [*shifted, *dice.shuffled(it for it in boxes if it not in shifted)][
        : draft.by_level(2, 3, 3, 3, 3)
    ]
    orders = list(
        zip(wanted, dice.shuffled(door), dice.sample(props.NAMES, len(wanted)), strict=False)
    )

    def wish(box: Entity, place: Entity, child: str) -> str:
        return f"{child} gets the one with {snacks[boxes.index(box)]}, on {place}"

    *told, late = orders if draft.level >= 2 else [*orders, None]
    script.ask(
        "The bus is coming, so there's no opening them again. "
        f"{listed(wish(*it) for it in told if it)}, in the living room. Then shut the rest in the "
        "fridge. Tell me which box is which."
    )
    for box, place, child in orders:
        if late and box is late[0]:
            draft.wearer.interjects(f"Oh, I forgot: {wish(*late)}.")
        snack = snacks[boxes.index(box)]
        script.move(box, place, f"This one is for {child}.")
        marks.ends_up(box, place, "memory", f"holding {snack}")
        draft.choice(box, boxes)
    spare = [it for it in boxes if it not in wanted]
    # Among boxes that are all alike, only the gap that is left shows which one was taken.
    pairs = [(box, it) for box in wanted for it in spare if left_on[box] is left_on[it]]
    if pairs and draft.level >= 3:
        draft.wearer.takes_instead(*dice.pick(pairs))
    box, place, _ = dice.pick(orders)
    draft.wearer.puts_instead(box, place, dice.pick([it for it in door if it is not place]))
    for box in spare:
        script.move(box, fridge, shut=box is spare[-1])
    if draft.level >= 2:
        draft.wearer.skips(close(fridge))
    marks.result(
        "The other lunch boxes end up in the fridge, which is shut.",
        "error_detection",
        *(at(box, fridge) for box in spare),
        is_(fridge, "closed"),
    )
    marks.process(
        "No lunch box is opened after the question.", "spatial", never=[open_(it) for it in boxes]
    )
