from itertools import combinations

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    NUMBERS,
    Draft,
    Entity,
    Item,
    Kind,
    Rng,
    close,
    is_,
    listed,
    open_,
    scenario,
)

BOX = Kind("storage_box", "box", "holder")
GOODS = (
    props.MUG, props.HAMMER, props.CANDLE, props.APPLE, props.SCISSORS, props.TOY_CAR,
    Kind("toilet_paper", "toilet roll"), Kind("alarm_clock", "alarm clock"),
    Kind("flashlight", "torch"),
)  # fmt: skip
Load = tuple[int, ...]


@scenario("Planning", tests="planning", hard=("planning", "memory", "looking", "fallible"))
def moving_day(draft: Draft) -> None:
    """Choose the few shut boxes that hold all that the first night needs, as the needs change."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    tops = [
        stage.furnish(it, "living_room")
        for it in dice.shuffled((props.DINING_TABLE, props.CONSOLE, props.DESK, props.COFFEE_TABLE))
    ]
    car = stage.furnish(props.BENCH, "corridor")
    count, room = draft.by_level(6, 7, 7, 7, 7), draft.by_level(2, 3, 3, 3, 3)
    packed, first, last = _plan(dice, count, room)
    colours = dice.sample(props.BRIGHT, draft.by_level(2, 1, 1, 1, 1))
    boxes = stage.spread([Item(BOX, dice.pick(colours)) for _ in packed], tops)
    contents = {box: stage.row(kinds, box) for box, kinds in zip(boxes, packed, strict=True)}

    script.prelude = "One last look at what I've packed."
    for box in (it for top in tops for it in script.things_at(top)):
        script.do(open_(box))
        script.shows(f"{listed(it.name for it in contents[box])}: in one box", *contents[box])
        script.do(close(box))
    for _ in range(draft.by_level(2, 4, 6, 7, 8)):
        # A third box would have to be stacked, and would have no place from left to right.
        top = dice.pick([it for it in tops if len(script.things_at(it)) < 2])
        script.carry(dice.pick([it for it in boxes if script.place_of(it) is not top]), top)
    checks = draft.by_level(3, 2, 2, 2, 2)
    draft.wearer.allows(checks, map(open_, boxes), "I'm out of tape. They stay shut now.")
    script.ask(
        f"Only {NUMBERS[room]} boxes fit in the car, and between them I need {_named(first)} "
        "tonight. Put those boxes on the bench, and no others. I have tape enough to open a box "
        f"{NUMBERS[checks]} more times, and all must be shut at the end."
    )
    (before,), (after,) = (_covers(packed, needs, room) for needs in (first, last))
    came_from = {box: script.place_of(box) for box in boxes}
    checked = [boxes[before[0]], next(boxes[n] for n in after if n not in before)]

    def load(box: Entity) -> None:
        if box in checked:
            script.guide(f"Open {script.point_out(box, 'on')}.", open_(box), why="Let me be sure.")
            script.guide("Close it.", close(box))
        script.move(box, car)

    for n in before:
        load(boxes[n])
    as_first_asked = list(script.oracle)
    dropped, added = ([it for it in a if it not in b] for a, b in ((first, last), (last, first)))
    draft.wearer.interjects(
        f"Wait: I can do without {_named(dropped)}, but I need {_named(added)}."
    )
    for box in (boxes[n] for n in before if n not in after):
        place = came_from[box]
        assert place
        script.move(box, place, "This one can go in the van after all.")
    for box in (boxes[n] for n in after if n not in before):
        load(box)
    for box in (boxes[n] for n in after):
        marks.ends_up(box, car, "planning", f"holding {listed(contents[box])}")
        draft.choice(box, boxes)
    draft.wearer.skips(close(checked[1]))
    marks.keep_out([it for n, it in enumerate(boxes) if n not in after], car, "memory")
    marks.keep(
        "Every box is shut at the end.", "error_detection", *(is_(it, "closed") for it in boxes)
    )
    draft.twist("the change of mind", as_first_asked)


def _plan(dice: Rng, count: int, room: int) -> tuple[list[list[Kind]], list[Kind], list[Kind]]:
    """What each box holds, and two lists of needs: each has one load, and they differ."""
    while True:
        packed = [dice.sample(GOODS, 2) for _ in range(count)]
        owned = list(dict.fromkeys(kind for kinds in packed for kind in kinds))
        if len(owned) < room + 3 or len({frozenset(it) for it in packed}) < count:
            continue
        added, *first = dice.sample(owned, room + 3)
        last = [*first[1:], added]
        before, after = (_covers(packed, needs, room) for needs in (first, last))
        if len(before) == len(after) == 1 and before != after:
            return packed, dice.shuffled(first), last


def _covers(packed: list[list[Kind]], needs: list[Kind], room: int) -> list[Load]:
    loads = combinations(range(len(packed)), room)
    return [it for it in loads if all(any(need in packed[n] for n in it) for need in needs)]


def _named(kinds: list[Kind]) -> str:
    return listed(kind.noun if kind.plural else f"the {kind.noun}" for kind in kinds)
