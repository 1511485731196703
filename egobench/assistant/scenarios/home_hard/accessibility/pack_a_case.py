from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    look,
    pattern,
    put,
    scenario,
    walk,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned

SUITCASE = Kind("suitcase", "suitcase", "holder")
BANDANA = Kind("bandana", "bandana")


@scenario("Accessibility", tests="objects", hard=("clutter", "looking", "fallible", "memory"))
def pack_a_case(draft: Draft) -> None:
    """Pack each clean shirt with the bandana of its very own print, among prints that are close."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "bedroom"
    bed, desk, console = (stage.furnish(it, room) for it in (props.BED, props.DESK, props.CONSOLE))
    case = stage.place(SUITCASE, stage.furnish(props.COFFEE_TABLE, room), 0.0)
    hamper = stage.furnish(props.HAMPER, room)
    pairs, odd = draft.by_level(2, 2, 2, 3, 3), draft.by_level(1, 1, 2, 1, 2)
    prints = look_alikes(draft, "weave", 1 + pairs + 2 * odd)
    # The first is stained. The last few of each sort match nothing.
    soiled, *shirts = stage.spread(
        [
            Item(props.T_SHIRT, "white", pattern(it), wear=None if n else "stained")
            for n, it in enumerate(prints[:-odd])
        ],
        (bed, desk),
    )
    worn = [*prints[: 1 + pairs], *prints[-odd:]]
    bandanas = stage.row(
        [Item(BANDANA, "white", pattern(turned(draft, it))) for it in worn], console
    )
    outfits = list(zip(shirts[:pairs], bandanas[1:], strict=False))

    script.do(walk(case), look(case))
    script.ask(
        "My shirts are on the bed and the desk, and my bandanas on the console table. Pack every "
        "shirt that has a bandana of exactly its print, whichever way round, in the suitcase with "
        "that bandana. But a stained shirt goes in the hamper, and its bandana stays. Once a thing "
        "is in either, I can't tell it from the rest, so nothing comes out again."
    )
    clothes = [soiled, *shirts, *bandanas]
    script.examine_all(clothes)
    named = {it: script.point_out(it, "on") for it in clothes}
    script.move(soiled, hamper, "One is stained.")
    marks.ends_up(soiled, hamper, "objects", "stained")
    for shirt, bandana in outfits:
        for thing, among in ((shirt, shirts), (bandana, bandanas)):
            script.move(thing, case)
            draft.choice(thing, among, late=True)
        marks.result(
            f"What were at first {named[shirt]} and {named[bandana]} end up in the suitcase.",
            "spatial",
            *(at(it, case) for it in (shirt, bandana)),
        )
    chosen = [it for outfit in outfits for it in outfit]
    draft.wearer.takes_neighbours(chosen, draft.by_level(0, 1, 1, 2, 2), dice)
    marks.process(
        "Nothing else is put in the suitcase or the hamper at any time.",
        "error_detection",
        never=[
            *(put(it, case) for it in clothes if it not in chosen),
            *(put(it, hamper) for it in clothes if it is not soiled),
        ],
    )
    draft.twist("the odd shirt", [*script.oracle, put(shirts[-1], case)])
    draft.twist("the stain", {hamper: case})
