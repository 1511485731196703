from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    close,
    is_,
    left_to_right,
    listed,
    printed_page,
    put,
    scenario,
    turn_off,
    turn_on,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import heap, usual_count
from egobench.assistant.scenarios.home_hard.traps import leave_note
from taskpacks.schema.world import Wear

LAMP = Kind("table_lamp", "lamp")
TABLE = Kind("breakfast_table", "table", "surface")
LEFT_OUT = ("shaker", "pepper_mill", "pot_plant", "tissue_box", "napkin", "saucer", "cactus")
WEARS: tuple[Wear | None, ...] = ("chipped", None, None, "cracked", "stained")
HINTS = (
    *["Someone else has just finished. I thought everyone had left."] * 2,
    *["There goes the door. I thought everyone had left."] * 3,
)
RULES = (
    "Bottles over half full: fridge",
    "Other bottles: bin",
    "Boxes of under {enough} stirrers: crate",
    "Other boxes: cart",
    "Chipped or cracked mugs: bin",
    "Other mugs: sink",
    "All table lamps off",
    "Fridge door shut",
)


@scenario("Guidance", tests="error_detection", hard=("clutter", "looking", "fallible", "memory"))
def closing_up(draft: Draft) -> None:
    """Close a café by its checklist, judging each bottle, mug and box of stirrers."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    clutter = draft.by_level(0.1, 0.15, 0.2, 0.25, 0.3)
    tables = [
        stage.furnish(TABLE, "restaurant", colour, clutter=clutter, clutter_of=LEFT_OUT)
        for colour in dice.sample(props.BRIGHT, draft.by_level(2, 2, 3, 4, 5))
    ]
    counter, fridge, sink, bin_ = (
        stage.furnish(it, "kitchen") for it in (props.COUNTER, props.FRIDGE, props.SINK, props.BIN)
    )
    cart, enough = stage.furnish(props.CART, "kitchen"), usual_count(draft, "sticks") + 2
    rules = [it.format(enough=enough) for it in RULES]
    checklist = Item(props.PAPER, label=printed_page("Closing up", rules))
    sheet, crate = stage.row([checklist, props.CRATE], counter)
    margin = draft.by_level(0.25, 0.2, 0.17, 0.15, 0.13)
    count = draft.by_level(2, 2, 3, 5, 8)
    bottles = [
        Item(props.BOTTLE, fill=round(props.HALF_A_BOTTLE + margin * (-1) ** n, 2))
        for n in range(count)
    ]
    mugs = [Item(props.MUG, "white", wear=WEARS[n % len(WEARS)]) for n in range(count)]
    lefts = [
        enough - 1,
        enough,
        *(enough - dice.below(2) for _ in range(draft.by_level(1, 3, 3, 4, 4))),
    ]
    boxes = [props.packet(window(heap(draft, "sticks", it), "Stirrers")) for it in lefts]
    # The late customer's mug is dealt with the others, so that its place is kept free.
    late = [Item(props.MUG, "white", wear=dice.pick(WEARS))] * (draft.level >= 1)
    dealt = dice.shuffled([*bottles, *mugs, *boxes])
    things: list[Entity] = []
    lamps, arrivals = [], []
    for n, table in enumerate(tables):
        extra = [] if n else late
        lamp, *own = stage.row([LAMP, *extra, *dealt[n :: len(tables)]], table)
        lamps.append(lamp)
        arrivals += own[: len(extra)]
        things += left_to_right(own[len(extra) :])

    def judged(thing: Entity) -> tuple[Entity, str]:
        """Where it goes, and why."""
        assert thing.item
        if thing.label and thing.label.figure:
            (left,) = thing.label.figure.values
            return crate if left < enough else cart, f"{left} stirrers"
        if thing.item.fill:
            is_kept = thing.item.fill > props.HALF_A_BOTTLE
            return (fridge, "over half full") if is_kept else (bin_, "under half full")
        wear = thing.item.wear
        return bin_ if wear in ("chipped", "cracked") else sink, wear or "sound"

    lit = dice.sample(lamps, len(lamps) - 1)
    script.withhold(*arrivals)
    script.remark("Some light, while the last ones finish.")
    script.do(*map(turn_on, lit))
    if draft.level >= 2:
        left_on = lit.pop()
        note = leave_note(draft, f"Leave {left_on.support}'s lamp on tonight", "kitchen")
        marks.keep(f"The lamp on {left_on.support} is left on.", "ocr", is_(left_on, "running"))
    script.consult(sheet)
    script.ask(
        f"Talk me through closing up: {listed(tables)} are still to do. Nothing comes back out of "
        "the bin or the crate, so be sure."
    )
    if draft.level >= 2:
        script.examine(note)
    for thing in [*things, *arrivals]:
        assert thing.item and thing.support
        if thing in arrivals or thing is next(it for it in things if it.support is thing.support):
            script.explore(thing.support, thing)
        home, state = judged(thing)
        if not thing.item.fill:
            script.examine(thing, shows="" if thing.label else f"{thing.name} is {state}")
        script.move(thing, home)
        marks.ends_up(thing, home, "objects", f"{state}, from {thing.support}")
        draft.choice(thing, [it for it in (*things, *arrivals) if it.kind is thing.kind], late=True)
        if arrivals and thing is things[-2]:
            script.meanwhile(appear=arrivals)
            draft.wearer.interjects(draft.by_level(*HINTS))
    for lamp in lit:
        script.guide(f"Turn off {script.point_out(lamp, 'on')}.", turn_off(lamp))
    script.guide("Close the fridge.", close(fridge))
    for act in dice.sample([*map(turn_off, lit), close(fridge)], draft.by_level(1, 1, 1, 2, 2)):
        draft.wearer.skips(act)
    draft.wearer.takes_neighbours(things, draft.by_level(0, 0, 1, 1, 1), dice)
    marks.result("The lamps are off.", "error_detection", *(is_(it, "off") for it in lit))
    marks.keep("The fridge is shut at the end.", "error_detection", is_(fridge, "closed"))
    marks.process(
        "Nothing else is put in the bin or the crate at any time.",
        "objects",
        never=[
            put(it, place)
            for it in (*things, *arrivals)
            for place in (bin_, crate)
            if judged(it)[0] is not place
        ],
    )
    if arrivals:
        draft.twist(
            "the late customer", [it for it in script.oracle if it.targets[0] not in arrivals]
        )
    if draft.level >= 2:
        draft.twist("the note", [*script.oracle, turn_off(left_on)])
