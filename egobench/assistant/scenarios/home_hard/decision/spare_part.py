from itertools import permutations

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    Rng,
    listed,
    look,
    packaging,
    printed_page,
    put,
    scenario,
    sticky_note,
    walk,
)
from egobench.assistant.scenarios.home_hard.afterthought import Afterthought
from egobench.assistant.scenarios.home_hard.traps import misread

PRINTER = Kind("printer", "printer")
INKS = {"black": "K", "cyan": "C", "magenta": "M", "yellow": "Y"}
STORED = ("binder", "tape", "stapler", "hard_drive", "paper_cup", "canister", "notepad")


@scenario("Decision", tests="ocr", hard=("looking", "clutter", "fallible", "memory"))
def spare_part(draft: Draft) -> None:
    """Trace each printer's model to a cartridge that is still sealed, among look-alike codes."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    count = draft.by_level(2, 3, 3, 3, 3)
    desks = [
        stage.furnish(props.DESK, "shared_office", it) for it in dice.sample(props.BRIGHT, count)
    ]
    clutter = draft.by_level(0.2, 0.3, 0.4, 0.5, 0.6)
    stores = [
        stage.furnish(it, "storage_room", clutter=clutter, clutter_of=STORED)
        for it in (props.RACK, props.CONSOLE, props.COUNTER)[: draft.by_level(2, 2, 2, 3, 3)]
    ]
    models, series = _anagrams(dice, "HL-"), _anagrams(dice, "TK-")
    rows = dice.shuffled(f"{model}|{code}" for model, code in zip(models, series, strict=True))
    chart = stage.place(
        Item(
            props.PAPER,
            label=printed_page("Toner", rows, note="K black, C cyan, M magenta, Y yellow"),
        ),
        stage.furnish(props.COFFEE_TABLE, "storage_room"),
    )
    inks = dice.sample(INKS, count)
    printers = [
        stage.place(Item(PRINTER, label=sticky_note(f"{model}", f"out of {ink}")), desk, -0.4)
        for model, ink, desk in zip(models, inks, desks, strict=False)
    ]

    def box(code: str, *, used: bool = False) -> Item:
        state = "EMPTY: return for recycling" if used else "Sealed. Do not shake."
        front = packaging("Toner", brand="Brightwell")
        return Item(props.BOX, "white", front, back=packaging(code, state), shape="small")

    items = []
    for n, ink in enumerate(inks):
        code, other_ink = series[n] + INKS[ink], dice.pick([it for it in INKS if it != ink])
        rivals = [
            box(code, used=True),
            box(series[-1 - n] + INKS[ink]),
            box(series[n] + INKS[other_ink]),
        ]
        items.append([box(code), *rivals[: draft.by_level(3, 2, 3, 3, 3)]])
    first, *rest = (it for group in items for it in group)
    is_hidden = draft.level >= 2
    front, *others = stage.spread([props.BIG_BOX if is_hidden else first, *rest], stores)
    boxes = [stage.hide(first, front) if is_hidden else front, *others]
    size = len(items[0])
    rights, empties = boxes[::size], boxes[1::size]

    afterthought = Afterthought.plant(draft)
    script.do(walk(desks[0]))
    mix_ups = draft.by_level(0, 1, 1, 2, 2)
    looks = len(boxes) + 2 * mix_ups
    draft.wearer.allows(looks, map(look, boxes), "I've a meeting to get to. No more boxes.")
    script.ask(
        f"The printers on {listed(desks)} each need a new toner. The chart is on the coffee table, "
        f"and the boxes are on {listed(stores)}, though people put empty ones back, and push "
        "things out of sight. Put the right box on each desk: they'll tear it open at once, so no "
        f"second tries. I'll look closely at only {looks} boxes in all."
    )
    for paper in (*printers, chart):
        script.examine(paper)
    for each in [it for store in stores for it in script.things_at(store)]:
        if each in boxes and not each.behind:
            script.examine(each)
    if is_hidden:
        assert chart.support
        script.move(front, chart.support, "One of them isn't in sight.")
        script.examine(boxes[0])
    for right, desk in zip(rights, desks, strict=True):
        assert right.item and right.item.back
        code = right.item.back.title
        script.move(right, desk, f"That printer takes {code}.")
        marks.ends_up(right, desk, "ocr", f"{code}, sealed")
        draft.choice(right, boxes, late=True)
    draft.wearer.takes_neighbours(rights, draft.by_level(1, 1, 2, 2, 3), dice)
    marks.process(
        "No other box is put on a desk at any time.",
        "error_detection",
        never=[
            put(it, desk)
            for desk, right in zip(desks, rights, strict=True)
            for it in boxes
            if it is not right
        ],
    )
    afterthought.ask()
    draft.twist("the empty box", {rights[0]: empties[0]})
    misread(draft, boxes, mix_ups)


def _anagrams(dice: Rng, prefix: str) -> list[str]:
    """Six codes that have the same digits."""
    lead, *digits = dice.sample("235689", 4)
    return dice.shuffled(prefix + lead + "".join(it) for it in permutations(digits))
