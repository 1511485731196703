from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    look,
    put,
    scenario,
    walk,
)
from egobench.assistant.scenarios.home_hard.afterthought import Afterthought

SUITCASE = Kind("suitcase", "suitcase", "holder")


@scenario("Accessibility", tests="objects", hard=("clutter", "looking", "fallible", "memory"))
def pack_a_case(draft: Draft) -> None:
    """Pack each clean shirt that has a pair of socks to match, among shades that are close."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "bedroom"
    bed = stage.furnish(props.BED, room)
    tops = [stage.furnish(it, room) for it in (props.DESK, props.CONSOLE, props.BENCH)]
    case = stage.place(SUITCASE, stage.furnish(props.COFFEE_TABLE, room), 0.0)
    hamper = stage.furnish(props.HAMPER, room)
    count, step = draft.by_level(4, 5, 6, 6, 6), draft.by_level(30, 18, 13, 10, 8)
    start = dice.below(360)
    # One shade has socks and no shirt, so that none can be matched by its rank alone.
    orphan, odd, soiled, *sound = dice.shuffled(range(start, start + (count + 1) * step, step))
    packed = sound[: draft.by_level(2, 2, 3, 3, 3)]
    colours = [odd, soiled, *sound]
    items = [
        Item(props.T_SHIRT, hue=it, wear="stained" if it == soiled else None) for it in colours
    ]
    shirts = dict(zip(colours, stage.spread(items, (bed, tops[0])), strict=True))
    loose = [it for it in (orphan, *colours) for _ in range(1 + (it in (orphan, soiled, *packed)))]
    socks = stage.spread([Item(props.SOCK, hue=it) for it in loose], tops[1:])
    hue = dict(zip(socks, loose, strict=True))

    afterthought = Afterthought.plant(draft)
    script.do(walk(case), look(case))
    script.ask(
        "My shirts are on the bed and the desk, and my socks on the console table and the bench. "
        "Pack every shirt that has two socks of its very own shade in the suitcase, with those "
        "socks. But a stained shirt goes in the hamper, and its socks stay. Once a thing is in "
        "either, I can't tell it from the rest, so nothing comes out again."
    )
    for place in (bed, *tops):
        script.explore(place, *script.things_at(place))
    for colour in dice.shuffled(colours):
        shirt = shirts[colour]
        script.examine(shirt, shows=f"{shirt.name} is {'stained' if colour == soiled else 'clean'}")
    named = {colour: script.point_out(shirt, "on") for colour, shirt in shirts.items()}
    script.move(shirts[soiled], hamper, "One is stained.")
    marks.ends_up(shirts[soiled], hamper, "objects", "stained")
    chosen = []
    for colour in packed:
        outfit = [shirts[colour], *(it for it in socks if hue[it] == colour)]
        for thing in outfit:
            script.move(thing, case)
            draft.choice(thing, socks if thing in socks else list(shirts.values()), late=True)
        marks.result(
            f"{named[colour]} and both socks of its shade end up in the suitcase.",
            "spatial",
            *(at(it, case) for it in outfit),
        )
        chosen += outfit
    draft.wearer.takes_neighbours(chosen, draft.by_level(0, 1, 2, 2, 3), dice)
    clothes = [*shirts.values(), *socks]
    marks.process(
        "Nothing else is put in the suitcase or the hamper at any time.",
        "error_detection",
        never=[
            *(put(it, case) for it in clothes if it not in chosen),
            *(put(it, hamper) for it in clothes if it is not shirts[soiled]),
        ],
    )
    afterthought.ask()
    draft.twist("the odd sock", [*script.oracle, put(shirts[odd], case)])
    draft.twist("the stain", {hamper: case})
