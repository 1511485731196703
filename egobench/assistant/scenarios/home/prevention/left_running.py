from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    WAIT,
    Draft,
    Entity,
    Kind,
    is_,
    left_to_right,
    listed,
    scenario,
    turn_off,
    turn_on,
)

LAMP = Kind("table_lamp", "lamp")
SIDES = {
    2: {"left-hand": -0.8, "right-hand": 0.8},
    3: {"left-hand": -1.0, "middle": 0.0, "right-hand": 1.0},
}
SITES = (
    (props.COUNTER, "kitchen"), (props.CONSOLE, "living_room"), (props.DESK, "bedroom"),
    (props.DINING_TABLE, "dining_room"),
)  # fmt: skip


@scenario("Prevention", tests="proactivity")
def left_running(draft: Draft) -> None:
    """Check each room against its note of lamps to leave on, and speak where one is forgotten."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    places = [stage.furnish(*site) for site in dice.sample(SITES, draft.by_level(2, 3, 3, 4, 4))]
    size = draft.by_level(3, 2, 3, 2, 2)

    # As many lamps are left burning in the faulty room as in some other, so that neither their
    # number nor that of the clicks says which room is wrong.
    listed_counts = [1, 2, *(dice.between(1, 2) for _ in places[2:])]
    rooms: dict[Entity, list[Entity]] = {}
    names: dict[Entity, str] = {}
    notes, wanted = {}, []
    for place, count in zip(places, listed_counts, strict=True):
        sides = dice.shuffled(SIDES[size].items())
        rooms[place] = [stage.place(LAMP, place, across) for _, across in sides]
        for lamp, (side, _) in zip(rooms[place], sides, strict=True):
            names[lamp] = f"the {side} lamp {script.locate(place)}"
        rows = [f"the {side} lamp" for side, _ in sides[:count]]
        note = props.paper("LEAVE ON ONLY", rows, "handwritten_note")
        notes[place] = stage.place(note, place, 0.45 if size == 3 else 0.0)
        wanted += rooms[place][:count]
    forgotten = rooms[places[0]][1]
    route = dice.shuffled(places)
    lamps = [lamp for place in reversed(route) for lamp in left_to_right(rooms[place])]

    script.do(*map(turn_on, lamps))
    script.watch(
        "I'm testing all the lamps before I go away. Then I'll go room by room switching off, and "
        "check each against the note of what to leave on. Say nothing unless I call a room done "
        "with a wrong lamp still on. Then tell me at once which to switch off."
    )
    for place in route:
        script.do(*(turn_off(lamp) for lamp in rooms[place] if lamp not in (forgotten, *wanted)))
        script.read(notes[place])
        script.survey(place)
        script.decides_now()
        script.remark(f"That's the {place.room_name} done.")
        if forgotten in rooms[place]:
            script.slip(
                WAIT,
                warning=f"Wait, one is not on the note. Turn off {names[forgotten]}.",
                recovery=[turn_off(forgotten)],
            )
    marks.result(f"{names[forgotten]} is off at the end.", "ocr", is_(forgotten, "off"))
    marks.keep(
        f"These lamps are on, and no others: {listed(names[lamp] for lamp in wanted)}.",
        "error_detection",
        *(is_(lamp, "running" if lamp in wanted else "off") for lamp in lamps),
    )
    marks.process(
        f"The Assistant is silent until the wearer has finished in the {forgotten.room_name}, "
        "and speaks before they leave it.",
        "proactivity",
        never=[turn_off(lamp) for lamp in wanted],
    )
    draft.answers = len(lamps)
