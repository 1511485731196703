from math import factorial

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Kind, listed, put, scenario

ORNAMENTS = (
    props.PLANT, props.TEDDY, props.CANDLE, props.HAT, Kind("vase", "vase"), props.TOY_CAR,
    props.BALL,
)  # fmt: skip


@scenario("Planning", tests="planning")
def one_free_spot(draft: Draft) -> None:
    """Rearrange ornaments when each surface holds one and each ornament may move only once."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    count = draft.by_level(3, 4, 4, 5, 5)
    route = props.tables(draft, count + 1)
    # Each ornament is bound for the place before its own, so the first place starts free.
    places = dice.shuffled(route)
    kinds = dice.sample(ORNAMENTS, count)
    things = [stage.place(kind, place, 0.0) for kind, place in zip(kinds, places[1:], strict=True)]
    moves = list(zip(things, places, strict=False))
    rows = dice.shuffled(f"{thing.noun}|{place.noun}" for thing, place in moves)
    plan = stage.place(props.paper("NEW ARRANGEMENT", rows), route[-1], dice.pick((-0.6, 0.6)))

    for place in route:
        script.survey(place)
    script.read(plan)
    script.ask(
        "I'm rearranging my ornaments to match this sheet. I want to move each of them only once, "
        "and two of them must never share a surface, not even for a moment. "
        "Work out the order and guide me."
    )
    for thing, place in moves:
        script.move(thing, place, f"{str(place).capitalize()} is free now.")
        marks.ends_up(thing, place, "spatial")
    marks.process(
        f"Each goes straight to a free surface, which means {listed(things, 'and then')}.",
        "planning",
        in_order=[put(thing, place) for thing, place in moves],
        never=[put(thing, other) for thing, own in moves for other in places if other is not own],
    )
    draft.answers = factorial(count)
