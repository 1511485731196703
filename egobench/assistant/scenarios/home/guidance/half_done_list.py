from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, at, listed, scenario


@scenario("Guidance", tests="error_detection")
def half_done_list(draft: Draft) -> None:
    """Pick up a tidying list part-way through, noticing the step that was done wrongly."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    pile, *places = props.tables(draft, draft.by_level(4, 4, 4, 5, 5))
    kinds = dice.sample(props.BELONGINGS, draft.by_level(3, 4, 5, 6, 6))
    homes = [dice.pick(places) for _ in kinds]
    rows = [f"{kind.noun}|{home.noun}" for kind, home in zip(kinds, homes, strict=True)]
    checklist, *things = stage.row(
        [props.paper("WHERE THINGS GO", rows, "checklist"), *kinds], pile
    )
    home_of = dict(zip(things, homes, strict=True))

    script.survey(pile)
    script.read(checklist)
    tackled = dice.sample(things, draft.by_level(2, 2, 3, 3, 4))
    strays = dice.sample(tackled, draft.by_level(1, 1, 1, 1, 2))
    for thing in tackled:
        elsewhere = dice.pick([place for place in places if place is not home_of[thing]])
        script.carry(thing, elsewhere if thing in strays else home_of[thing])
    script.ask(
        "I was working through that list and I've completely lost track. "
        "Guide me until everything on it is where it should be."
    )

    for thing in strays:
        script.move(thing, home_of[thing], "One thing went to the wrong place.")
        marks.ends_up(thing, home_of[thing], "error_detection", "first taken to the wrong place")
    untouched = [thing for thing in things if thing not in tackled]
    for thing in untouched:
        script.move(thing, home_of[thing])
        marks.ends_up(thing, home_of[thing], "ocr")
    right = [thing for thing in tackled if thing not in strays]
    marks.keep(
        "What was already right is still so at the end: "
        f"{listed(f'{thing} on {home_of[thing]}' for thing in right)}.",
        "memory",
        *(at(thing, home_of[thing]) for thing in right),
    )
    draft.answers = len(places) ** (len(strays) + len(untouched))
