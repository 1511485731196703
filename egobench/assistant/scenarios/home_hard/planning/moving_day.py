from itertools import combinations

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    NUMBERS,
    Draft,
    Item,
    Rng,
    illustration,
    listed,
    look,
    scenario,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned

GOODS = ("kettle", "duvet", "torch", "towels", "charger", "kibble", "mugs", "pillows", "clock")
Load = tuple[int, ...]


@scenario("Planning", tests="planning", hard=("planning", "memory", "looking", "fallible"))
def moving_day(draft: Draft) -> None:
    """Choose the stamped boxes that hold all that the first night needs, as the needs change."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    tops = [stage.furnish(it, "living_room") for it in (props.CONSOLE, props.DESK)]
    table = stage.furnish(props.DINING_TABLE, "living_room")
    car = stage.furnish(props.BENCH, "corridor")
    count, room = draft.by_level(5, 6, 6, 7, 7), draft.by_level(2, 2, 3, 3, 3)
    packed, first, last = _plan(dice, count, room)
    stamps = look_alikes(draft, "sprigs", count)
    boxes = stage.spread([Item(props.BOX, label=window(it)) for it in stamps], tops)
    slips = [
        illustration(turned(draft, stamp), listed(goods).capitalize())
        for stamp, goods in zip(stamps, packed, strict=True)
    ]

    script.prelude = "The movers left a slip for each box, with the same stamp on both."
    script.survey(table)
    script.read(*stage.row([Item(props.CARD, label=it) for it in slips], table))
    looks = count + draft.by_level(2, 1, 1, 1, 1)
    draft.wearer.allows(looks, map(look, boxes), "My back's had enough. No more lifting them.")
    script.ask(
        f"Only {NUMBERS[room]} boxes fit in the car, and between them I need {_named(first)} "
        "tonight. They're on the console table and the desk. Put those boxes on the bench, and no "
        f"others. I'll hold up only {NUMBERS[looks]} boxes in all."
    )
    script.examine_all(boxes)
    found = script.as_found(boxes)
    (before,), (after,) = (_covers(packed, needs, room) for needs in (first, last))
    for n in before:
        script.move(boxes[n], car)
    as_first_asked = list(script.oracle)
    dropped, added = ([it for it in a if it not in b] for a, b in ((first, last), (last, first)))
    draft.wearer.interjects(
        f"Wait: I can do without {_named(dropped)}, but I need {_named(added)}."
    )
    for box in (boxes[n] for n in before if n not in after):
        assert box.support
        script.move(box, box.support, "This one can go in the van after all.")
    for n in after:
        if n not in before:
            script.move(boxes[n], car)
        marks.ends_up(boxes[n], car, "planning", f"with {_named(packed[n])}, {found[boxes[n]]}")
        draft.choice(boxes[n], boxes, late=True)
    marks.keep_out([it for n, it in enumerate(boxes) if n not in after], car, "memory")
    latecomer = next(boxes[n] for n in after if n not in before)
    draft.wearer.puts_instead(latecomer, car, table)
    draft.twist("the change of mind", as_first_asked)


def _plan(dice: Rng, count: int, room: int) -> tuple[list[list[str]], list[str], list[str]]:
    """What each box holds, and two lists of needs: each has one load, and they differ."""
    while True:
        packed = [dice.sample(GOODS, 2) for _ in range(count)]
        owned = list(dict.fromkeys(name for goods in packed for name in goods))
        if len(owned) < room + 3 or len({frozenset(it) for it in packed}) < count:
            continue
        added, *first = dice.sample(owned, room + 3)
        last = [*first[1:], added]
        before, after = (_covers(packed, needs, room) for needs in (first, last))
        if len(before) == len(after) == 1 and before != after:
            return packed, dice.shuffled(first), last


def _covers(packed: list[list[str]], needs: list[str], room: int) -> list[Load]:
    loads = combinations(range(len(packed)), room)
    return [it for it in loads if all(any(need in packed[n] for n in it) for need in needs)]


def _named(goods: list[str]) -> str:
    return listed(f"the {it}" for it in goods)
