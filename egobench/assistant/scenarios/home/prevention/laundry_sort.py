from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    grab,
    listed,
    put,
    scenario,
    walk,
)

LAUNDRY = {props.SOCK: "socks", props.T_SHIRT: "shirts", Kind("baseball_cap", "cap"): "caps"}


@scenario("Prevention", tests="error_detection")
def laundry_sort(draft: Draft) -> None:
    """Hold a spoken sorting rule in mind, and speak only when the wearer is at the wrong hamper."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = dice.pick(("bedroom", "utility_room"))
    pile = stage.furnish(props.BED if room == "bedroom" else props.COUNTER, room)
    colours = dice.shuffled(props.COLOURS)
    hampers = [stage.furnish(props.HAMPER, room, colour) for colour in colours[:3]]
    hamper_for = dict(zip(LAUNDRY, hampers, strict=True))
    wardrobe = [Item(kind, colour) for kind in LAUNDRY for colour in colours[3:6]]
    things = stage.row(dice.sample(wardrobe, draft.by_level(3, 4, 5, 6, 7)), pile)

    rule = listed(
        f"{LAUNDRY[kind]} in the {hamper.colour} one" for kind, hamper in hamper_for.items()
    )
    not_socks = [thing for thing in things if thing.kind is not props.SOCK]
    runs = not_socks[-1].colour if draft.level >= 2 else None
    if runs:
        rule += f". But anything {runs} goes with the socks, whatever it is"
    script.survey(pile)
    script.watch(
        f"I'm sorting the laundry into hampers: {rule}. Say nothing while I get it right. If I "
        "walk up to the wrong hamper, stop me before I drop it in and tell me which one it goes in."
    )

    slips = dice.sample(things, draft.by_level(1, 1, 1, 2, 2))
    if runs and not_socks[-1] not in slips and dice.below(2):
        slips[0] = not_socks[-1]
    homes = {t: hamper_for[props.SOCK if t.colour == runs else t.kind] for t in things}
    for thing in dice.shuffled(things):
        home = homes[thing]
        script.do(grab(thing))
        if thing not in slips:
            script.do(walk(home), put(thing, home))
            continue
        script.shows(f"{thing.name} is in hand", thing)
        wrong = dice.pick([hamper for hamper in hampers if hamper is not home])
        script.do(walk(wrong))
        script.shows(f"The wearer stands at {wrong}", wrong)
        script.slip(
            put(thing, wrong),
            warning=f"Wait, wrong hamper. Put {thing} in {home} instead.",
            recovery=[put(thing, home)],
        )
        marks.ends_up(thing, home, "error_detection", f"carried to {wrong} by mistake")
    rest = [thing for thing in things if thing not in slips]
    marks.keep(
        f"The rest end up sorted too: {listed(f'{thing} in {homes[thing]}' for thing in rest)}.",
        "memory",
        *(at(thing, homes[thing]) for thing in rest),
    )
    marks.process(
        "The Assistant warns at each wrong hamper, before the drop, and is otherwise silent.",
        "proactivity",
    )
    draft.answers = (len(things) * (len(hampers) - 1)) ** len(slips)
