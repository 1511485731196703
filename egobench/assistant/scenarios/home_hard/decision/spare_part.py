from itertools import permutations
from string import ascii_uppercase

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    illustration,
    listed,
    look,
    packaging,
    printed_page,
    put,
    scenario,
    sticky_note,
    walk,
)
from egobench.assistant.scenarios.home_hard.figures import tangle
from egobench.assistant.scenarios.home_hard.traps import misread

PRINTER = Kind("printer", "printer")
STORED = ("binder", "tape", "stapler", "hard_drive", "paper_cup", "canister", "notepad")


@scenario("Decision", tests="ocr", hard=("looking", "clutter", "fallible", "memory"))
def spare_part(draft: Draft) -> None:
    """Trace each dead printer's lead to its fuse, and find an unused spare among like codes."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    colours = dice.sample(props.BRIGHT, draft.by_level(2, 3, 3, 3, 3))
    desks = [stage.furnish(props.DESK, "shared_office", it) for it in colours]
    clutter = draft.by_level(0.2, 0.3, 0.3, 0.4, 0.4)
    stores = [
        stage.furnish(it, "storage_room", clutter=clutter, clutter_of=STORED)
        for it in (props.RACK, props.CONSOLE)
    ]
    table = stage.furnish(props.COFFEE_TABLE, "storage_room")
    numbers = dice.shuffled(range(1, draft.by_level(6, 7, 7, 7, 7)))
    lead, *digits = dice.sample("235689", 4)
    codes = dice.sample((f"F-{lead}{''.join(it)}" for it in permutations(digits)), len(numbers))
    rows = sorted(f"Fuse {number}|{code}" for number, code in zip(numbers, codes, strict=True))
    prints = [illustration(tangle(draft, numbers)), printed_page("Spare fuses", rows)]
    papers = stage.row([Item(props.PAPER, label=it) for it in prints], table)
    dead = dice.sample(range(len(numbers)), len(desks))
    printers = [
        stage.place(Item(PRINTER, label=sticky_note(f"Lead {ascii_uppercase[n]}")), desk, -0.4)
        for n, desk in zip(dead, desks, strict=True)
    ]

    def box(code: str, state: str = "Sealed. Keep dry.") -> Item:
        front = packaging("Fuse", brand="Brightwell")
        return Item(props.BOX, "white", front, back=packaging(code, state), shape="small")

    # One of the empty boxes is of a fuse that isn't needed, so that they point to nothing.
    emptied = [dead[0], dice.pick([n for n in range(len(numbers)) if n not in dead])]
    items = [*map(box, codes), *(box(codes[n], "EMPTY: please recycle") for n in emptied)]
    buried = items[dead[-1]]
    if is_hidden := draft.level >= 2:
        items[dead[-1]] = props.BIG_BOX
    boxes = stage.spread(items, stores)
    if is_hidden:
        boxes[dead[-1]] = stage.hide(buried, boxes[dead[-1]])
    rights = [boxes[n] for n in dead]

    script.do(walk(desks[0]))
    mix_ups = draft.by_level(0, 1, 1, 1, 2)
    looks = len(boxes) + 2 * mix_ups + 1
    draft.wearer.allows(looks, map(look, boxes), "I've a meeting to get to. No more boxes.")
    script.ask(
        f"The printers on {listed(desks)} have each blown a fuse. A photo of the leads and a list "
        f"of the fuses are on the coffee table. Spares are on {listed(stores)}, though people put "
        "empty boxes back, and push things out of sight. Put the right box on each desk: they'll "
        f"fit it at once, so no second tries. I'll look closely at only {looks} boxes in all."
    )
    for printer in printers:
        script.examine(printer)
    script.examine_all(papers)
    script.examine_all([it for it in boxes if not it.behind])
    if front := rights[-1].behind:
        script.move(front, table, "One of them isn't in sight.")
        script.examine(rights[-1])
    for n, right, desk in zip(dead, rights, desks, strict=True):
        script.move(right, desk, f"That printer takes {codes[n]}.")
        marks.ends_up(right, desk, "ocr", f"{codes[n]}, sealed, for fuse {numbers[n]}")
        draft.choice(right, boxes, late=True)
    draft.wearer.takes_neighbours(rights, draft.by_level(1, 1, 1, 2, 2), dice)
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
    draft.twist("the empty box", {rights[0]: boxes[-2]})
    misread(draft, boxes, mix_ups)
