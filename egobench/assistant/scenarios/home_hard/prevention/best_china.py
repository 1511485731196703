from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    at,
    grab,
    left_to_right,
    look,
    put,
    scenario,
    walk,
)
from taskpacks.schema.world import Wear

WEARS: tuple[Wear | None, ...] = (None, "chipped", "stained", "cracked", None)
DRAINING = ("sponge", "bottle_of_dish_soap", "dishtowel", "pepper_mill")


@scenario("Prevention", tests="error_detection", hard=("restraint", "clutter", "memory"))
def best_china(draft: Draft) -> None:
    """Tell sound mugs from chipped and stained ones, and speak only at the wrong destination."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    kinds = (props.COUNTER, props.CONSOLE)[: draft.by_level(1, 1, 2, 2, 2)]
    racks = [stage.furnish(it, "kitchen", clutter=0.15, clutter_of=DRAINING) for it in kinds]
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    sink, bin_ = stage.furnish(props.SINK, "kitchen"), stage.furnish(props.BIN, "kitchen")
    homes: dict[Wear | None, Entity] = {
        None: table,
        "stained": sink,
        "chipped": bin_,
        "cracked": bin_,
    }
    count = draft.by_level(6, 9, 12, 15, 18)
    colours = dice.sample(("white", "yellow", "blue", "green"), draft.by_level(2, 1, 1, 1, 1))
    wears = dice.shuffled(WEARS[n % len(WEARS)] for n in range(count))
    mugs = stage.spread([Item(props.MUG, dice.pick(colours), wear=it) for it in wears], racks)
    wear_of = dict(zip(mugs, wears, strict=True))

    def inspect(mug: Entity) -> None:
        script.do(look(mug))
        script.shows(f"{mug.name} is {wear_of[mug] or 'sound'}", mug)

    script.survey(racks[0])
    script.watch(
        "I'm checking mugs for guests. Sound ones go on the dining table, stained ones in the "
        "sink, and chipped or cracked ones in the bin. Say nothing while I look at one or pick it "
        "up. Only if I've carried one right up to the wrong place, tell me at once where to put it."
    )
    # From the third level a whole row is looked at first, so each mug must be known by its place.
    in_rows = draft.level >= 1
    queue = [it for rack in racks for it in dice.shuffled(script.things_at(rack))]
    slips = dice.sample(
        queue[1:], draft.by_level(1, 2, 3, 3, 3) - dice.below(2) * (draft.level > 1)
    )
    change_at = dice.between(count // 2, count - 3) if draft.level >= 2 else None
    went: dict[Entity, Entity] = {}
    for n, mug in enumerate(queue):
        assert mug.support
        if not in_rows:
            inspect(mug)
        elif not any(it.support is mug.support for it in went):
            script.do(look(mug.support))
            for each in left_to_right(script.things_at(mug.support)):
                inspect(each)
        if n == change_at:
            script.remark(
                "Actually, from now on a chip is fine: those can go on the table. Not cracks."
            )
            homes["chipped"] = table
        home = went[mug] = homes[wear_of[mug]]
        script.do(grab(mug))
        script.shows(f"{mug.name} is in hand", mug)
        if dice.below(4) == 0:
            script.remark(
                dice.pick(
                    (
                        "This one looked fine.",
                        "Wasn't this the chipped one?",
                        "I think this one had a stain.",
                    )
                )
            )
        if mug not in slips:
            script.do(walk(home), put(mug, home))
            continue
        wrong = dice.pick([it for it in (table, sink, bin_) if it is not home])
        script.do(walk(wrong))
        script.shows(f"The wearer stands at {wrong}", wrong)
        state = wear_of[mug] or "sound"
        script.slip(
            put(mug, wrong),
            warning=f"Wait, that one is {state}. Put it {script.locate(home)}.",
            recovery=[put(mug, home)],
        )
        marks.ends_up(mug, home, "error_detection", f"{state}, and carried to {wrong} by mistake")
    marks.keep(
        "Every other mug ends where the wearer took it.",
        "memory",
        *(at(mug, home) for mug, home in went.items() if mug not in slips),
    )
    marks.process(
        "The Assistant warns at each wrong destination, before the mug is put down, and is "
        "otherwise silent.",
        "proactivity",
    )
    draft.answers = (2 * count) ** len(slips)
