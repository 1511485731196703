from math import perm

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Item, scenario, sticker

# Invented, and alike enough that each has to be read to its end.
MEDICINES = ("VELOTRIN", "VELOMAX", "CORANIDE", "CORAZEL", "TAMIRON", "TAMIDEX")
STRENGTHS = (5, 10, 20, 25, 40, 50)


@scenario("Accessibility", tests="ocr")
def prescription(draft: Draft) -> None:
    """Match a prescription to pill bottles that feel the same, by name and by strength."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter = stage.furnish(props.COUNTER, dice.pick(("kitchen", "bathroom")))
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    nightstand = stage.furnish(props.NIGHTSTAND, "bedroom")

    first, second, third = dice.sample(MEDICINES, 3)
    a, b, c = dice.sample(STRENGTHS, 3)
    stock = [(first, a), (second, b), (first, b), (second, c), (third, a), (first, c), (third, b)]
    stock = stock[: draft.by_level(5, 5, 6, 6, 7)]
    bottles = stage.row(
        [Item(props.PILLS, label=sticker(name, f"{mg} mg")) for name, mg in stock], counter
    )
    tablets = dice.sample((2, 3), 2) if draft.level >= 2 else [1, 1]
    rows = [
        f"{time}|{name}|{mg * count} mg" + (f" as {count} tablets" if count > 1 else "")
        for time, (name, mg), count in zip(("morning", "night"), stock, tablets, strict=False)
    ]
    letter = stage.place(props.paper("YOUR PRESCRIPTION", rows), table, 0.0)

    script.prelude = (
        "I'm blind, and my medicines have changed. I'll show you the doctor's letter, "
        "and then each bottle, from left to right."
    )
    script.consult(letter)
    script.survey(counter)
    script.read(*bottles)
    script.ask(
        "I keep my morning medicine on the dining table and my night medicine on the nightstand. "
        "The bottles all feel the same to me. Guide me to set out the right two."
    )
    for time, bottle, (name, mg), place in zip(
        ("morning", "night"), bottles, stock, (table, nightstand), strict=False
    ):
        script.move(bottle, place, f"For the {time} you need {name.title()}, {mg} milligrams.")
        marks.ends_up(bottle, place, "ocr", f"{name}, {mg} mg")
    marks.first_try(bottles[2:], (table, nightstand), "spatial")
    marks.manner("Each bottle is pointed out by its position, never by its label alone.")
    draft.answers = perm(len(bottles), 2)
