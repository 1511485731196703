from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    grab,
    look,
    packaging,
    printed_page,
    put,
    scenario,
)
from egobench.assistant.scenarios.home_hard.afterthought import Afterthought
from egobench.assistant.scenarios.home_hard.traps import misread

STAND = Kind("stand", "stand", "surface")
DRINKS = ("Original", "Unsweetened", "Barista", "Light", "Organic", "Vanilla")


@scenario("Planning", tests="planning", hard=("planning", "looking", "fallible", "memory"))
def shelf_reset(draft: Draft) -> None:
    """Find the stray carton on each full display, and put all right with one spare place."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room, count = "grocery_store", draft.by_level(3, 4, 4, 5, 5)
    stands = [stage.furnish(STAND, room, colour) for colour in dice.sample(props.BRIGHT, count)]
    counter, cart = stage.furnish(props.COUNTER, room), stage.furnish(props.CART, room)
    drinks = dice.sample(DRINKS, count)
    facings = draft.by_level(4, 4, 5, 5, 5)

    front = packaging("Oat Drink", brand="Halden", net="1 litre")

    def carton(drink: str) -> Item:
        return Item(props.CARTON, "blue", front, back=packaging(drink, "Shake well."))

    # Each stand holds one carton of the next one's, so no move is possible until one is parked.
    strays, rights = [], []
    for n, stand in enumerate(stands):
        stray, *own = stage.row(
            [carton(drinks[(n + 1) % count]), *[carton(drinks[n])] * (facings - 1)], stand
        )
        strays.append(stray)
        rights.append(own)
    rows = [
        f"{it.colour} stand|{drink}".capitalize() for it, drink in zip(stands, drinks, strict=True)
    ]
    plan = stage.place(
        Item(props.PAPER, label=printed_page("Oat drinks", dice.shuffled(rows))), counter
    )
    cartons = [*strays, *(it for own in rights for it in own)]

    afterthought = Afterthought.plant(draft)
    script.consult(plan)
    # On each stand, all but one can be read and the last follows.
    mix_ups = draft.by_level(0, 1, 1, 2, 3)
    looks = len(cartons) - count + 2 * mix_ups
    draft.wearer.allows(looks, map(look, cartons), "I've no time to read any more of them.")
    script.ask(
        "Each stand has exactly one carton that belongs on another, by its back. They are all "
        "full, so nothing may go on a stand until its own stray is off it. You can park cartons "
        f"on the cart. I'll read only {looks} cartons close up in all."
    )
    for stand, stray in zip(stands, strays, strict=True):
        row = script.things_at(stand)
        for each in row[:-1]:
            script.examine(each)
        draft.choice(stray, row, late=True)
    home = {stray: stands[(n + 1) % count] for n, stray in enumerate(strays)}
    script.move(strays[0], cart, "That makes room.")
    for stray in (*strays[:0:-1], strays[0]):
        script.move(stray, home[stray])
        marks.ends_up(stray, home[stray], "ocr", f"the stray from {stray.support}")
    draft.wearer.takes_neighbours(strays, draft.by_level(1, 1, 2, 3, 3), dice)
    marks.keep(
        "Every other carton is on its own stand at the end.",
        "error_detection",
        *(at(it, stand) for stand, own in zip(stands, rights, strict=True) for it in own),
    )
    marks.process(
        "No carton is brought to a stand before that stand's stray has been taken off.",
        "planning",
        in_pairs=[
            (grab(stray), put(it, stand))
            for stand, stray in zip(stands, strays, strict=True)
            for it in cartons
            if it.support is not stand
        ],
    )
    fetching = afterthought.ask()
    direct = [act for it in strays for act in (grab(it), put(it, home[it]))]
    draft.twist("no room", [*direct, *fetching])
    misread(draft, cartons, mix_ups)
