from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Kind, scenario

NAPKIN = Kind("napkin", "napkin")
FOOD = (props.APPLE, props.BANANA, props.PEAR, Kind("bagel", "bagel"), props.ORANGE)


@scenario("Guidance", tests="ocr")
def guest_breakfast(draft: Draft) -> None:
    """Make up one guest's breakfast tray from a card that lists several guests' wishes."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    counter = stage.furnish(props.COUNTER, "kitchen")
    sideboard = stage.furnish(props.CONSOLE, "living_room" if draft.level >= 2 else "kitchen")
    count = draft.by_level(4, 5, 5, 5, 5)
    wishes = {
        "mug": stage.row(props.coloured(draft, props.MUG, count), counter),
        "food": stage.row(FOOD[:count], sideboard),
    }
    places = [counter, sideboard]
    if draft.level >= 3:
        places.append(stage.furnish(props.COFFEE_TABLE, "living_room"))
        wishes["napkin"] = stage.row(props.coloured(draft, NAPKIN, count), places[-1])
    wishes = {column: dice.shuffled(things) for column, things in wishes.items()}

    guests = dice.sample(props.NAMES, count)
    rows = [
        "|".join([guest, *(things[n].colour or things[n].noun for things in wishes.values())])
        for n, guest in enumerate(guests)
    ]
    card, tray = stage.row(
        [props.paper("BREAKFAST", ["|".join(["guest", *wishes]), *rows]), props.TRAY], table
    )

    awake, other = dice.sample(range(count), 2)
    swapped = dice.pick(list(wishes)) if draft.level else None
    for place in places:
        script.survey(place)
    script.consult(card)
    news = f" The two of them agreed to swap their choice of {swapped}." if swapped else ""
    asleep = f", and {guests[other]} is still asleep" if swapped else ""
    script.ask(
        f"{guests[awake]} has just woken up{asleep}.{news} Going by this card, talk me through "
        f"making up the tray for {guests[awake]}, with nothing extra on it."
    )

    spare = []
    for column, things in wishes.items():
        owner = other if column == swapped else awake
        script.move(things[owner], tray)
        marks.ends_up(things[owner], tray, "ocr", f"in {guests[owner]}'s row of the card")
        spare += [thing for thing in things if thing is not things[owner]]
    marks.keep_out(spare, tray, "objects")
    draft.answers = count ** len(wishes)
