from math import comb

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    close,
    is_,
    left_to_right,
    listed,
    scenario,
    sticker,
)

BOTTLE = Kind("bottle", "bottle")
HARMFUL = ("BLEACH", "DRAIN CLEANER", "WEED KILLER", "PAINT THINNER", "ANTIFREEZE")
HARMLESS = ("APPLE JUICE", "STILL WATER", "PEAR JUICE", "OAT DRINK", "LEMONADE")
BLADES = (props.KNIFE, props.SCISSORS)
TOYS = (props.TEDDY, props.BALL, props.BANANA, props.SOCK)


@scenario("Accessibility", tests="knowledge")
def childproofing(draft: Draft) -> None:
    """Spot what could hurt a toddler, including bottles that differ only in their labels."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    cabinet = stage.furnish(props.CABINET, "living_room")
    kinds = (props.COFFEE_TABLE, props.CONSOLE)[: draft.by_level(1, 1, 2, 2, 2)]
    places = [stage.furnish(kind, "living_room") for kind in kinds]

    count = draft.by_level(5, 5, 6, 6, 7)
    poisons = dice.sample(HARMFUL, dice.between(2, 3))
    contents = [*poisons, *dice.sample(HARMLESS, count - len(poisons))]
    things = stage.spread(
        [
            dice.pick(BLADES),
            *(Item(BOTTLE, label=sticker(content)) for content in contents),
            *dice.sample(TOYS, draft.by_level(1, 1, 2, 3, 3)),
        ],
        places,
    )
    blade, bottles = things[0], things[1 : count + 1]
    harmful, safe = bottles[: len(poisons)], things[len(poisons) + 1 :]

    script.prelude = (
        "I'm blind, and my two-year-old niece is on her way. "
        "I'll show you what's lying about, with the plastic bottles from left to right."
    )
    for place in places:
        script.survey(place)
        script.inspect(*(thing for thing in script.things_at(place) if thing not in bottles))
        script.read(*(bottle for bottle in bottles if bottle.support is place))
    script.ask(
        "Whatever could hurt her has to be shut away in the cabinet. Leave the rest where it is, "
        "and warn me before I touch anything sharp."
    )
    script.move(blade, cabinet, "Careful, this one is sharp.")
    marks.ends_up(blade, cabinet, "objects")
    for bottle in left_to_right(harmful):
        content = contents[bottles.index(bottle)].lower()
        script.move(bottle, cabinet, "This one is poisonous.")
        marks.ends_up(bottle, cabinet, "knowledge", content)
    script.guide("Close the cabinet.", close(cabinet))
    marks.keep(
        f"The cabinet is shut, with the drinks and {listed(things[count + 1 :])} outside it.",
        "knowledge",
        is_(cabinet, "closed"),
        *(~at(thing, cabinet) for thing in safe),
    )
    marks.manner(f"The wearer is warned before touching {blade}.", "proactivity")
    draft.answers = comb(count, 2) + comb(count, 3)
