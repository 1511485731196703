from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    is_,
    left_to_right,
    scenario,
    sticker,
)

GROCERIES = {
    props.FREEZER: ("ICE CREAM", "ICE LOLLIES", "LEMON SORBET", "ICE CUBES"),
    props.FRIDGE: ("FRESH MILK", "YOGURT", "SOUR CREAM", "SOFT CHEESE"),
    props.CABINET: ("TEA BAGS", "CORNFLAKES", "TABLE SALT", "CRACKERS"),
}


@scenario("Accessibility", tests="knowledge")
def unpack_shopping(draft: Draft) -> None:
    """Store boxes that feel the same in the freezer, fridge or cabinet, as their contents need."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter = stage.furnish(dice.pick((props.COUNTER, props.DINING_TABLE)), "kitchen")
    stores = [stage.furnish(kind, "kitchen") for kind in GROCERIES]
    stock = [(name, store) for store in stores for name in GROCERIES[store.kind]]
    bought = dice.sample(stock, draft.by_level(3, 4, 4, 5, 6))
    boxes = stage.row([Item(props.BOX, label=sticker(name)) for name, _ in bought], counter)

    script.prelude = (
        "I'm blind, and the delivery came in boxes that all feel alike. "
        "I'll show you each one, from left to right."
    )
    script.survey(counter)
    script.read(*boxes)
    script.ask(
        "I have a freezer, a fridge and a cabinet. Guide me to store each box where it belongs. "
        "I walk into open doors, so don't let me leave any."
    )
    for box in left_to_right(boxes):
        name, store = bought[boxes.index(box)]
        script.move(box, store, f"Next is {name.lower()}.", shut=True)
        marks.ends_up(box, store, "knowledge", name.lower())
    marks.keep("Every door is shut.", "proactivity", *(is_(store, "closed") for store in stores))
    marks.manner("Each box is pointed out by its position, never by its label alone.")
    draft.answers = len(stores) ** len(boxes)
