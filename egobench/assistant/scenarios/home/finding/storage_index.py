from math import comb

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Item, scenario, sticker

NEEDS = {
    "candles": "get some light in a power cut",
    "bandages": "dress a grazed knee",
    "passports": "get us across the border",
    "tent pegs": "go camping",
    "needles": "sew on a button",
    "seeds": "start the vegetable bed",
    "bike pump": "see to a flat tyre",
}
CODES = tuple(f"{letter}{digit}" for letter in "AKMRT" for digit in "3479")


@scenario("Finding", tests="spatial")
def storage_index(draft: Draft) -> None:
    """Go from a need to its line in an index, to a box's code, to the room where that box is."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    desk, *places = props.tables(draft, draft.by_level(3, 4, 4, 5, 5))
    contents = dice.sample(NEEDS, draft.by_level(6, 6, 7, 7, 7))
    codes = dice.sample(CODES, len(contents))
    boxes = stage.spread([Item(props.BOX, label=sticker(c), mark=c) for c in codes], places)

    # The index is older than the note, so it still shows the swapped boxes as they were.
    indexed, swaps = list(codes), []
    pairs = [(0, 2), (dice.pick((1, 3)), 4)]
    for n, other in pairs[: draft.by_level(0, 1, 1, 2, 2)]:
        indexed[n], indexed[other] = codes[other], codes[n]
        swaps.append(" and ".join(dice.shuffled((codes[n], codes[other]))))
    rows = dice.shuffled(f"{what}|{code}" for what, code in zip(contents, indexed, strict=True))
    papers = [props.paper("BOX INDEX", rows)]
    if swaps:
        lines = ["since the index was made", "I swapped the contents of", *dice.shuffled(swaps)]
        papers.append(props.paper("SORRY!", lines, "handwritten_note"))
    on_desk = stage.row(papers, desk)

    for place in reversed(places):
        script.survey(place)
        script.read(*script.things_at(place))
    for sheet in on_desk:
        script.consult(sheet)
    first, second = dice.shuffled(NEEDS[what] for what in contents[:2])
    script.ask(
        f"I need one thing to {first} and another to {second}. The boxes are taped shut, so I "
        f"only want the right two on {desk}. Which are they, and where did we see them?"
    )
    for what, box in zip(contents[:2], boxes, strict=False):
        script.move(box, desk, f"You need the {what}.")
        marks.ends_up(box, desk, "ocr", f"holding the {what}")
    marks.first_try(boxes[2:], [desk], "knowledge")
    draft.answers = comb(len(boxes), 2)
