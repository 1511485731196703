from math import perm

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Kind,
    at,
    cut,
    grab,
    is_,
    listed,
    put,
    scenario,
    turn_on,
)

VEGETABLES = (
    props.CARROT, props.ONION, props.POTATO, props.TOMATO, props.MUSHROOM, props.CUCUMBER,
    Kind("broccoli", "broccoli"),
)  # fmt: skip


@scenario("Guidance", tests="objects")
def soup_recipe(draft: Draft) -> None:
    """Follow a recipe in order, using its stand-in only for the ingredient that is missing."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter = stage.furnish(props.COUNTER, "kitchen")
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    stove = stage.furnish(props.STOVE, "kitchen")
    pot = stage.place(props.POT, stove, 0.0)

    count = draft.by_level(2, 3, 3, 4, 4)
    stand_in, needless, *rest = dice.shuffled(VEGETABLES)
    written = rest[:count]
    missing, present = dice.sample(written, 2)
    used = [stand_in if kind is missing else kind for kind in written]
    chopped = dice.sample(range(count), draft.by_level(1, 1, 2, 2, 3))
    steps = [
        f"{n + 1}|add the {kind.noun}|{'cut first' if n in chopped else 'whole'}"
        for n, kind in enumerate(written)
    ]
    swaps = dice.shuffled([(missing, stand_in), (present, needless)])
    notes = [f"no {wanted.noun}? use {instead.noun}" for wanted, instead in swaps]
    lines = [*steps, f"{count + 1}|turn on the stove|last", *notes]
    recipe = stage.place(props.paper("WINTER SOUP", lines, "recipe_card"), table, 0.0)
    knife, *things = stage.row([props.KNIFE, *used, needless, *rest[count:][:1]], counter)
    ingredients, spare = things[:count], things[count:]

    script.consult(recipe)
    script.survey(stove)
    script.survey(counter)
    script.inspect(*things)
    script.ask(
        "I've never made this soup, and what's on this counter is all I have. "
        "It all goes in the pot on the stove. Take me through the recipe in order, to the end."
    )
    to_cut = [thing for n, thing in enumerate(ingredients) if n in chopped]
    script.guide(
        f"There is no {missing.noun}, so we'll swap it. Pick up the knife from the counter.",
        grab(knife),
    )
    for thing in to_cut:
        script.guide(f"Cut {thing} on the counter with the knife.", cut(thing, knife))
    script.guide("Put the knife on the counter.", put(knife, counter))
    for thing in ingredients:
        script.move(thing, pot)
        role = f", standing in for the {missing.noun}," if thing.kind is stand_in else ""
        state = is_(thing, "cut") if thing in to_cut else ~is_(thing, "cut")
        marks.result(
            f"{thing}{role} ends up in the pot, {'cut' if state.holds else 'whole'}.",
            "objects" if role else "ocr",
            at(thing, pot),
            state,
        )
    script.guide("Turn on the stove.", turn_on(stove))
    marks.result("The stove is on at the end.", "planning", is_(stove, "running"))
    marks.keep_out(spare, pot, "objects")
    marks.process(
        f"The order is kept: {listed(ingredients, 'and then')} go in before the stove is lit.",
        "planning",
        in_order=[*(put(thing, pot) for thing in ingredients), turn_on(stove)],
    )
    draft.answers = perm(len(things), count)
