from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Kind, scenario

WASTE = {
    "metal": (Kind("can_of_soda", "soda can"), Kind("tablespoon", "spoon")),
    "glass": (Kind("wine_bottle", "wine bottle"), Kind("wineglass", "wine glass")),
    "paper": (Kind("newspaper", "newspaper"), Kind("envelope", "envelope")),
    "food": (props.BANANA, props.CARROT),
}


@scenario("Guidance", tests="knowledge")
def recycling_rules(draft: Draft) -> None:
    """Sort waste by what it is made of, under a printed bin scheme that may have been amended."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter = stage.furnish(props.COUNTER, "kitchen")
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    yard = dice.pick(("kitchen", "utility_room"))
    colours = dice.sample(props.COLOURS, len(WASTE))
    bins = {m: stage.furnish(props.BIN, yard, c) for m, c in zip(WASTE, colours, strict=True)}
    rows = [f"{bins[material].name}|{material}" for material in dice.shuffled(WASTE)]
    notice = stage.place(props.paper("NEW BIN SCHEME", rows), table, 0.0)

    # One of each material comes first, so that even a short task needs most of the notice.
    pairs = {material: dice.shuffled(kinds) for material, kinds in WASTE.items()}
    heap = [(m, pairs[m][turn]) for turn in (0, 1) for m in dice.shuffled(WASTE)]
    heap = heap[: draft.by_level(3, 4, 5, 6, 7)]
    things = stage.row([kind for _, kind in heap], counter)

    amendment = ""
    if draft.level >= 2:
        merged, host = dice.sample(WASTE, 2)
        bins[merged] = bins[host]
        amendment = f" The caretaker told me that this week {merged} goes in with the {host}."

    script.consult(notice)
    script.survey(counter)
    script.inspect(*things)
    script.ask(
        f"They've changed the bins again.{amendment} Everything on this counter is rubbish. "
        "Tell me where each thing has to go."
    )
    for (material, _), thing in dice.shuffled(zip(heap, things, strict=True)):
        script.move(thing, bins[material], f"Next is {material}.")
        marks.ends_up(thing, bins[material], "knowledge", material)
    draft.answers = len(WASTE) ** len(things)
