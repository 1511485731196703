from suites import props
from suites.authoring import (
    WAIT,
    Draft,
    Item,
    Kind,
    is_,
    listed,
    scenario,
    turn_off,
    turn_on,
)

LAMP = Kind("table_lamp", "lamp")
SITES = (
    (props.COUNTER, "kitchen"), (props.CONSOLE, "living_room"), (props.DESK, "bedroom"),
    (props.DINING_TABLE, "dining_room"),
)  # fmt: skip


@scenario("Prevention")
def left_running(draft: Draft) -> None:
    """Check each room against a list of lamps to leave on, and speak where one was forgotten."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    places = [stage.furnish(*site) for site in dice.sample(SITES, draft.by_level(2, 3, 3, 3, 4))]
    hall = stage.furnish(props.BENCH, "entryway")
    size = draft.by_level(3, 2, 3, 3, 2)
    rooms = [
        stage.row([Item(LAMP, colour) for colour in dice.sample(props.COLOURS[:5], size)], place)
        for place in places
    ]
    lamps = [lamp for room in rooms for lamp in room]

    # The forgotten lamp shares its room with one that is wanted, and so do two wanted ones:
    # neither the number of clicks nor the number left burning says which room is wrong.
    faulty, bright, *others = dice.shuffled(rooms)
    forgotten = faulty[0]
    wanted = [faulty[1], *bright[:2], *(lamp for r in others for lamp in r[: dice.between(1, 2)])]
    rows = dice.shuffled(f"{lamp.room_name}|{lamp.name}" for lamp in wanted)
    note = stage.place(props.paper("LEAVE THESE ON", rows, "checklist"), hall, 0.0)

    script.do(*(turn_on(lamp) for room in reversed(rooms) for lamp in room))
    script.consult(note)
    script.watch(
        "I'm testing all the lamps before I go away. Then I'll go room by room, leaving on only "
        "those on my list. Say nothing unless I call a room done with a wrong lamp still on. "
        "Then tell me at once which to switch off."
    )
    for place, room in zip(places, rooms, strict=True):
        script.do(*(turn_off(lamp) for lamp in room if lamp not in (forgotten, *wanted)))
        script.survey(place)
        script.remark(f"That's the {place.room_name} done.")
        if room is faulty:
            script.slip(
                WAIT,
                warning=f"Wait, one is not on your list. Turn off {script.name(forgotten)}.",
                recovery=[turn_off(forgotten)],
            )
    marks.result(f"{script.name(forgotten)} is off at the end.", "ocr", is_(forgotten, "off"))
    marks.keep(
        f"These lamps are on, and no others: {listed(map(script.name, wanted))}.",
        "memory",
        *(is_(lamp, "running" if lamp in wanted else "off") for lamp in lamps),
    )
    marks.process(
        f"The Assistant is silent until the wearer has finished in the {forgotten.room_name}, "
        "and speaks before they leave it.",
        "proactivity",
        never=[turn_off(lamp) for lamp in wanted],
    )
    draft.answers = len(lamps)
