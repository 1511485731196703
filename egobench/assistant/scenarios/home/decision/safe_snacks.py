from math import comb

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Item, listed, scenario, sticker

SOURCES = {
    "nuts": ("almonds", "cashews", "pecans"),
    "dairy": ("whey", "butter", "cheddar"),
    "gluten": ("wheat", "barley", "rye"),
    "fish": ("anchovy", "tuna", "sardine"),
    "eggs": ("meringue", "yolk", "mayonnaise"),
}
PLAIN = ("rice", "corn", "potato", "salt", "sugar", "raisins", "paprika", "olive oil")


@scenario("Decision", tests="knowledge")
def safe_snacks(draft: Draft) -> None:
    """Choose the snacks whose ingredients suit every visitor who is really coming."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter = stage.furnish(props.COUNTER, "kitchen")
    table = stage.furnish(props.DINING_TABLE, "living_room" if draft.level else "kitchen")
    allergens = dice.shuffled(SOURCES)
    friends = dice.sample(props.NAMES, len(allergens))
    rows = dice.shuffled(f"{who}|no {what}" for who, what in zip(friends, allergens, strict=True))
    note = stage.place(props.paper("ALLERGIES", rows, "handwritten_note"), table, -0.5)

    # Every box holds some friend's allergen, so it matters who is coming.
    coming = draft.by_level(2, 2, 3, 3, 3)
    count, safe = draft.by_level(5, 6, 7, 7, 7), draft.by_level(2, 2, 2, 3, 3)
    inside = [allergens[coming], *(dice.pick(allergens[coming:]) for _ in range(safe - 1))]
    inside += [allergens[n % coming] for n in range(count - safe)]
    recipes = [dice.shuffled([dice.pick(SOURCES[a]), *dice.sample(PLAIN, 2)]) for a in inside]
    boxes = stage.row(
        [
            Item(props.BOX, colour, sticker("CONTAINS", *map(str.upper, recipe)))
            for colour, recipe in zip(dice.sample(props.COLOURS, count), recipes, strict=True)
        ],
        counter,
    )

    script.consult(note)
    script.survey(counter)
    script.read(*boxes)
    invited = friends[: coming + 1] if draft.level in (1, 4) else friends[:coming]
    ill = f", but {invited[-1]} has just cancelled" if len(invited) > coming else ""
    script.ask(
        f"I invited {listed(dice.shuffled(invited))} for tonight{ill}. Which of these snacks can "
        "everyone who's coming eat? I want all of those on the dining table, and no others."
    )
    for box, recipe in zip(boxes[:safe], recipes, strict=False):
        script.move(box, table, f"This snack has no {listed(allergens[:coming], 'or')}.")
        marks.ends_up(box, table, "knowledge", listed(recipe))
    marks.first_try(boxes[safe:], [table], "ocr")
    draft.answers = comb(count, safe)
