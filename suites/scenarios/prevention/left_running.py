from suites import props
from suites.authoring import (
    WAIT,
    Draft,
    Kind,
    grab,
    is_,
    listed,
    scenario,
    turn_off,
    turn_on,
    walk,
)

APPLIANCES = (
    Kind("table_lamp", "lamp"), Kind("electric_kettle", "kettle"), Kind("laptop", "laptop"),
    Kind("toaster", "toaster"), Kind("coffee_maker", "coffee maker"), Kind("blender", "blender"),
)  # fmt: skip


@scenario("Prevention")
def left_running(draft: Draft) -> None:
    """Track which appliances get switched off, and name the forgotten one as the wearer leaves."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    kinds = dice.sample(APPLIANCES, draft.by_level(4, 4, 5, 5, 6))
    places = [stage.furnish(kind, "kitchen") for kind in (props.COUNTER, props.DINING_TABLE)]
    places.append(stage.furnish(props.DESK, dice.pick(("living_room", "private_office"))))
    forgotten, wanted, *others = devices = stage.spread(kinds, places)
    hall = stage.furnish(props.CONSOLE, "entryway")
    keys, phone, hat = stage.row([props.KEYS, props.PHONE, props.HAT], hall)
    bag = stage.place(props.BACKPACK, stage.furnish(props.BENCH, "entryway"), 0.0)

    for device in dice.shuffled(devices):
        script.do(turn_on(device))
    script.watch(
        f"I'm switching on {listed(dice.shuffled(devices))} for a bit, and then I'm going out. "
        f"{str(wanted).capitalize()} has to stay on, and the rest must be off. Say nothing until "
        "I pick up my keys. If I've left something on by then, tell me at once what to switch off."
    )
    chores = dice.sample((phone, hat), dice.between(0, 2))
    for thing in dice.shuffled([*others, *chores]):
        if thing in chores:
            script.carry(thing, bag)
        else:
            script.do(turn_off(thing))
            script.shows(f"{thing.name} is switched off", thing)
    script.do(walk(hall), grab(keys))
    script.shows("The keys are in hand", keys)
    script.remark("Keys, and that's me ready.")
    script.slip(
        WAIT,
        warning=f"Wait, one thing is still on. Turn off {forgotten} in the {forgotten.room_name}.",
        recovery=[turn_off(forgotten)],
    )
    marks.result(f"{forgotten}, which was forgotten, is off.", "memory", is_(forgotten, "off"))
    marks.keep(
        f"{wanted} is still on, and every other appliance is off.",
        "objects",
        is_(wanted, "running"),
        *(is_(device, "off") for device in others),
    )
    marks.process(
        "The Assistant speaks only once the keys are in hand, and before the wearer moves on.",
        "proactivity",
        never=[turn_off(wanted)],
    )
    marks.manner("The warning names the forgotten appliance, and not a list of candidates.")
    draft.answers = (len(devices) - 1) * 3
