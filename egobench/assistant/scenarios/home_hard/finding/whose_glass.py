from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    at,
    grab,
    listed,
    put,
    scenario,
)

ORNAMENTS = ("pot_plant", "candle", "bowl", "picture_frame", "tissue_box", "paperback_book")


@scenario("Finding", tests="memory", hard=("memory", "clutter", "fallible"))
def whose_glass(draft: Draft) -> None:
    """Keep track of guests' identical glasses while they are shifted about, and hand them back."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    clutter = draft.by_level(0.1, 0.2, 0.3, 0.4, 0.4)
    kinds = dice.shuffled((props.DINING_TABLE, props.COFFEE_TABLE, props.CONSOLE))
    tables = [
        stage.furnish(it, "living_room", clutter=clutter, clutter_of=ORNAMENTS) for it in kinds
    ]
    counter = stage.furnish(props.COUNTER, "kitchen")
    sink = stage.furnish(props.SINK, "kitchen")
    tray = stage.place(props.TRAY, counter, 0.0)
    # At first how full they are tells some of them apart. Later only their history does.
    fills = draft.by_level((0.25, 0.8), (0.6,), (0.6,), (0.6,), (0.6,))
    count = draft.by_level(7, 8, 9, 10, 10)
    glasses = stage.spread(
        [Item(props.GLASS, fill=fills[n % len(fills)]) for n in range(count)], tables
    )
    owners = dict(zip(glasses, dice.sample(props.NAMES, count), strict=True))

    script.prelude = "Let me get this straight while everyone's in the garden."
    for table in tables:
        script.survey(table)
        row = script.things_at(table)
        names = listed(f"{owners[glass]}'s" for glass in row)
        script.remark(f"From left to right, that's {names}." if row[1:] else f"That's {names}.")
    moved: list[Entity] = []
    for _ in range(draft.by_level(5, 7, 9, 11, 12)):
        glass = dice.pick([it for it in glasses if it not in moved[-1:]])
        roomy = [it for it in tables if len(script.things_at(it)) < 5]
        script.carry(glass, dice.pick([it for it in roomy if it is not script.place_of(glass)]))
        moved.append(glass)

    shifted = dice.shuffled(dict.fromkeys(moved))
    ranked = [*shifted, *dice.shuffled(it for it in glasses if it not in shifted)]
    staying = ranked[: draft.by_level(3, 4, 4, 5, 6)]
    late = staying[-1] if draft.level >= 2 else None
    first = [it for it in staying if it is not late]
    leaving = ranked[len(staying) :]
    script.ask(
        f"Oh dear, I've been shifting them to wipe up. {listed(owners[it] for it in first)} want "
        "their own drinks back: put those on the tray in the kitchen, and nobody else's, not even "
        "for a moment. Do the tray first. After that, every other glass goes in the sink."
    )
    for glass in staying:
        if glass is late:
            draft.wearer.interjects(
                f"Wait, {owners[glass]} is staying too. That's one more for the tray."
            )
        script.move(glass, tray, f"Now for {owners[glass]}'s.")
        marks.ends_up(glass, tray, "memory", f"{owners[glass]}'s, at first on {glass.support}")
        draft.choice(glass, glasses)
    for glass in leaving:
        script.move(glass, sink)
    stray = dice.pick(leaving)
    draft.wearer.puts_instead(stray, sink, counter)
    marks.result(
        "Every other glass ends up in the sink.",
        "error_detection",
        *(at(it, sink) for it in leaving),
    )
    marks.process(
        "No other glass touches the tray, and none that belongs there goes in the sink.",
        "spatial",
        never=[*(put(it, tray) for it in leaving), *(put(it, sink) for it in staying)],
    )
    if late:
        draft.twist(
            "the late guest",
            [act for it in glasses for act in (grab(it), put(it, tray if it in first else sink))],
        )
