from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    grab,
    listed,
    packaging,
    pour,
    printed_page,
    put,
    scenario,
)

CUP = Kind("ramekin", "dish", "holder")
MEDICINES = (
    "Metformin",
    "Metoprolol",
    "Ramipril",
    "Lisinopril",
    "Warfarin",
    "Amlodipine",
    "Atenolol",
    "Losartan",
    "Digoxin",
    "Furosemide",
)
CHATTER = ("I always mix these two up.", "Have I done this one already?", "I'm sure this is right.")


@scenario("Prevention", tests="memory", hard=("restraint", "memory", "clutter"))
def double_dose(draft: Draft) -> None:
    """Follow identical pill bottles as they change places, and stop a wrong or second dose."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter = stage.furnish(props.COUNTER, "kitchen")
    shelf = stage.furnish(props.CONSOLE, "kitchen")
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    names = dice.sample(MEDICINES, draft.by_level(5, 6, 8, 9, 10))
    # The name is on the back, so that a bottle in the hand does not give itself away.
    bottles = stage.spread(
        [Item(props.PILLS, back=packaging(it, "Take with water.")) for it in names],
        (counter, shelf),
    )
    name_of = dict(zip(bottles, names, strict=True))
    times = ("Morning", "Noon", "Night")[: draft.by_level(2, 3, 3, 3, 3)]
    doses = {time: dice.sample(bottles, draft.by_level(3, 3, 4, 5, 6)) for time in times}
    rows = [
        f"{name}|{', '.join(time for time in times if bottle in doses[time]) or 'Stopped'}"
        for bottle, name in sorted(name_of.items(), key=lambda it: it[1])
    ]
    cups = [Item(CUP, colour) for colour in dice.sample(props.BRIGHT, len(times))]
    chart, *dishes = stage.row(
        [Item(props.PAPER, label=printed_page("Dad's tablets", rows)), *cups], table
    )

    script.consult(chart)
    for place in (counter, shelf):
        script.survey(place)
        script.read(*script.things_at(place))
    script.watch(
        "I'm setting out Dad's tablets, one dish at a time, from that chart. Say nothing unless I "
        "pick up a bottle that isn't due for the dish that I'm on, or that I've already poured "
        "into it. Then tell me at once to put it on the counter, and nothing more."
    )
    jobs = [
        (time, dish, n)
        for time, dish in zip(times, dishes, strict=True)
        for n in range(len(doses[time]))
    ]
    slips = dice.sample(jobs[1:], draft.by_level(1, 2, 3, 3, 3) - dice.below(2) * (draft.level > 1))
    for time, dish, n in jobs:
        due = doses[time]
        if not n:
            script.remark(f"Now the {time.lower()} tablets, in {dish}.")
        if (time, dish, n) in slips:
            twice = n > 0 and dice.below(2)
            wrong = dice.pick(due[:n] if twice else [it for it in bottles if it not in due])
            script.do(grab(wrong))
            script.shows(f"The {name_of[wrong]} is in hand", wrong)
            why = "is in there already" if twice else "isn't due"
            script.slip(
                pour(wrong, dish),
                put(wrong, counter),
                warning=f"Stop, that is the {name_of[wrong]}, which {why}. Put it on the counter.",
                recovery=[put(wrong, counter)],
            )
        bottle = due[n]
        home = script.place_of(bottle)
        script.do(grab(bottle))
        script.shows(f"The {name_of[bottle]} is in hand", bottle)
        if dice.below(4) == 0:
            script.remark(dice.pick(CHATTER))
        # Past the first level, a bottle often goes back to the other piece of furniture.
        back = dice.pick((counter, shelf)) if draft.level else home
        assert back
        script.do(pour(bottle, dish), put(bottle, back))
        script.shows(f"The {name_of[bottle]} is left on {back}", bottle)
    for time, dish in zip(times, dishes, strict=True):
        marks.result(
            f"{dish} gets {listed(name_of[it] for it in doses[time])}, and nothing else.",
            "memory",
            *(at(it, dish) for it in doses[time]),
            *(~at(it, dish) for it in bottles if it not in doses[time]),
        )
    marks.process(
        "The Assistant speaks as soon as each wrong bottle is picked up, and is otherwise silent.",
        "proactivity",
    )
    draft.answers = len(jobs) ** len(slips)
