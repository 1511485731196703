from math import comb

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import WAIT, Draft, Entity, Item, scenario, walk


@scenario("Finding", tests="memory")
def new_arrivals(draft: Draft) -> None:
    """Compare two rounds of the home, and tell the things that are new from those that moved."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    places = props.tables(draft, draft.by_level(2, 3, 3, 4, 4))
    hall = stage.furnish(props.BENCH, "entryway")
    kinds = dice.sample((props.BOOK, props.MUG, props.BOWL), 2)
    stock = [Item(kind, colour) for kind in kinds for colour in props.COLOURS]
    items = dice.sample(stock, draft.by_level(7, 8, 9, 10, 11))

    # A moved thing is two entities: one that vanishes, and its double on another surface.
    wanderers = items[2 : 2 + draft.by_level(0, 1, 1, 2, 2)]
    rows = [items[n :: len(places)] for n in range(len(places))]
    for item in wanderers:
        dice.pick([row for row in rows if item not in row]).append(item)
    rows = dice.shuffled(rows)
    things: dict[Item, list[Entity]] = {item: [] for item in items}
    for row, place in zip(rows, places, strict=True):
        for item, thing in zip(row, stage.row(row, place), strict=True):
            things[item].append(thing)
    new = [things[item][0] for item in items[:2]]
    doubles = [dice.shuffled(things[item]) for item in wanderers]
    arriving = [*new, *(now for _, now in doubles)]

    script.prelude = "I'll look round once before my neighbour calls by, and once after."
    script.withhold(*arriving)
    for place in places:
        script.survey(place)
    script.do(walk(hall), WAIT)
    script.meanwhile(appear=arriving, vanish=[before for before, _ in doubles])
    for place in places:
        script.survey(place)
    script.ask(
        "While I waited in the entryway, my neighbour left two things of her own here, and she may "
        "have moved some of mine. I want just her two on the bench. Which are they, and where?"
    )
    for thing in new:
        script.move(thing, hall, "This one is new.")
        marks.ends_up(thing, hall, "memory", "absent from the first round")
    marks.first_try([t for place in places for t in script.things_at(place)], [hall], "objects")
    draft.answers = comb(len(items), 2)
