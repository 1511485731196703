from itertools import combinations
from math import comb

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Item, Rng, scenario, sticker


@scenario("Planning", tests="planning")
def exact_load(draft: Draft) -> None:
    """Choose the only set of parcels whose weights use up a courier's allowance exactly."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    desk, pickup, *shelves = props.tables(draft, draft.by_level(3, 3, 3, 4, 4))
    count, taken = draft.by_level(6, 6, 7, 7, 7), draft.by_level(2, 3, 3, 3, 4)
    weights = _weights(dice, count, taken)
    boxes = stage.spread(
        [
            Item(props.BOX, colour, sticker(f"{grams} g", "NET WEIGHT"))
            for colour, grams in zip(dice.sample(props.COLOURS, count), weights, strict=True)
        ],
        shelves,
    )
    wrapping = dice.between(100, 400, step=50)
    letters = dice.between(50, 300, step=50) if draft.level >= 2 else 0
    load = sum(weights[:taken])
    lines = [f"paid for|{load + wrapping + letters} g in all", f"our packaging|{wrapping} g"]
    slip = stage.place(props.paper("COURIER SLIP", lines), desk, 0.0)

    script.consult(slip)
    for shelf in shelves:
        script.survey(shelf)
        script.read(*script.things_at(shelf))
    extra = (
        f" I'm also sending {letters} grams of letters, which are in my pocket." if letters else ""
    )
    script.ask(
        "With their packaging, I want this shipment to weigh exactly what I paid for, to the "
        f"gram.{extra} The courier collects from {pickup}. Work out which boxes go, and guide me."
    )
    for box, grams in zip(boxes[:taken], weights, strict=False):
        script.move(box, pickup, f"We need {load} grams, and this is {grams} of them.")
        marks.ends_up(box, pickup, "planning", f"{grams} g of the {load} g needed")
    marks.keep_out(boxes[taken:], pickup, "ocr")
    draft.answers = comb(count, taken)


def _weights(dice: Rng, count: int, taken: int) -> list[int]:
    """No set of them but the first `taken` adds up to what those do."""
    while True:
        weights = dice.sample(range(150, 1000, 10), count)
        sums = [sum(some) for size in range(count + 1) for some in combinations(weights, size)]
        if sums.count(sum(weights[:taken])) == 1:
            return weights
