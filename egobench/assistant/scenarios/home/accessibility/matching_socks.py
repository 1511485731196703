from math import comb

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Item, scenario


@scenario("Accessibility", tests="spatial")
def matching_socks(draft: Draft) -> None:
    """Turn colour into position: find the two loose socks that match a shirt."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    bed = stage.furnish(props.BED, "bedroom")
    places = [stage.furnish(props.DESK, "bedroom")]
    if draft.level >= 2:
        places.append(stage.furnish(props.COUNTER, dice.pick(("utility_room", "bathroom"))))
    colours = dice.sample(props.COLOURS, draft.by_level(3, 3, 4, 5, 5))
    socks = stage.spread([Item(props.SOCK, c) for c in colours for _ in range(2)], places)
    shirts = stage.row([Item(props.T_SHIRT, c) for c in colours[: 3 if draft.level else 1]], bed)
    across = [shirt.spot[0] for shirt in shirts if shirt.spot]
    side = {min(across): " on the left", max(across): " on the right"}.get(across[0])
    which = (side or " in the middle") if draft.level else ""

    script.prelude = "I'm blind, and my socks came out of the wash in a jumble."
    script.survey(bed)
    for place in reversed(places):
        script.survey(place)
    script.ask(
        f"Today I'm wearing the shirt that I laid out{which}, and I'd like socks of the same "
        "colour. Guide me to lay just that pair on the bed."
    )
    for sock in socks[:2]:
        marks.ends_up(sock, bed, "spatial", f"at first {script.point_out(sock)}")
    script.move(socks[0], bed, f"The shirt is {colours[0]}.")
    script.move(socks[1], bed, "Now for its partner.")
    marks.first_try(socks[2:], [bed], "objects")
    marks.manner("Each sock is pointed out by its position, never by its colour alone.")
    draft.answers = comb(len(socks), 2)
