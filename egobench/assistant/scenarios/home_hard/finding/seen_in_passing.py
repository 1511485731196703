from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    NUMBERS,
    Draft,
    Entity,
    Item,
    Kind,
    close,
    is_,
    listed,
    look,
    open_,
    scenario,
)

VASE = Kind("vase", "vase")
# Each wish, the thing that meets it, and a look-alike that does not.
WISHES = (
    (
        "the emptier of the two bottles",
        Item(props.BOTTLE, fill=0.3),
        Item(props.BOTTLE, fill=0.6),
    ),
    ("the fuller of the two jars", Item(props.JAR, fill=0.7), Item(props.JAR, fill=0.4)),
    ("the taller of the two vases", Item(VASE, shape="tall"), Item(VASE)),
    ("the chipped mug", Item(props.MUG, "white", wear="chipped"), Item(props.MUG, "white")),
    ("the greener of the two candles", Item(props.CANDLE, hue=160), Item(props.CANDLE, hue=190)),
    ("the bluer of the two toy cars", Item(props.TOY_CAR, hue=235), Item(props.TOY_CAR, hue=270)),
)
STORED = (
    "box_of_tea",
    "can_of_beans",
    "canister",
    "toilet_paper",
    "tissue_box",
    "radio",
    "package",
    "paper_towel",
    "tape",
    "bag_of_rice",
)
ROOMS = ("kitchen", "living_room", "utility_room")


@scenario("Finding", tests="memory", hard=("memory", "clutter", "looking", "fallible"))
def seen_in_passing(draft: Draft) -> None:
    """Recall which crowded cabinet held what, from a hunt for something else altogether."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    rooms = dice.shuffled(ROOMS)
    count, clutter = draft.by_level(5, 6, 6, 6, 6), draft.by_level(0.5, 0.7, 0.8, 0.9, 1.0)
    cabinets = [
        stage.furnish(props.CABINET, rooms[n // 2], colour, clutter=clutter, clutter_of=STORED)
        for n, colour in enumerate(dice.sample(props.COLOURS, count))
    ]
    table = stage.furnish(props.DINING_TABLE, rooms[0])
    wishes = dice.sample(WISHES, count)
    asked = draft.by_level(4, 4, 5, 5, 5)
    # The wanted things lie in different cabinets, and no look-alike lies with its twin.
    homes = dice.shuffled(cabinets)
    stock: dict[Entity, list[Item]] = {it: [] for it in cabinets}
    shift = dice.between(1, count - 1)
    for n, (_, right, twin) in enumerate(wishes):
        stock[homes[n]].append(right)
        stock[homes[(n + shift) % count]].append(twin)
    made = {
        item: thing
        for it in cabinets
        for item, thing in zip(stock[it], stage.row(stock[it], it), strict=True)
    }
    wanted = [made[right] for _, right, _ in wishes[:asked]]

    script.prelude = "Now where did I put the hammer?"
    for cabinet in cabinets:
        script.do(open_(cabinet), look(cabinet))
        things = script.things_at(cabinet)
        script.shows(f"{listed(it.name for it in things)}: {script.locate(cabinet)}", *things)
        script.do(close(cabinet))
    if draft.level >= 3:
        script.remark("No sign of it. That's in the wrong place, while I'm here.")
        script.carry(wanted[0], homes[-1])
        script.do(close(homes[-1]), close(homes[0]))

    openings = asked + draft.by_level(1, 0, 0, 0, 0)
    draft.wearer.allows(
        openings, map(open_, cabinets), "I'm not opening any more. The baby will wake."
    )
    late = wanted[-1] if draft.level >= 2 else None
    told = [words for (words, _, _), it in zip(wishes, wanted, strict=False) if it is not late]
    more = "I may think of one more thing" if late else "Nothing else goes there"
    script.ask(
        f"Never mind the hammer. I need {listed(told)} on the dining table. {more}. "
        "These doors squeak and the baby's asleep, so I'll open a cabinet only "
        f"{NUMBERS[openings]} times in all, and none may be left open."
    )
    for (words, _, twin), thing in zip(wishes, wanted, strict=False):
        if thing is late:
            draft.wearer.interjects(f"Oh, and I need {words} as well.")
        place = script.place_of(thing)
        assert place
        script.explore(place, thing, why="I saw one of them earlier.")
        script.move(thing, table)
        script.guide(f"Close {script.name(place)}.", close(place))
        marks.ends_up(thing, table, "memory", words)
        draft.choice(thing, [thing, made[twin]])
        draft.choice(cabinet, cabinets)
    used = [act for act in script.oracle if act.verb == "Close"]
    for act in dice.sample(used, draft.by_level(1, 1, 1, 2, 2)):
        draft.wearer.skips(act)
    marks.keep_out([it for it in made.values() if it not in wanted], table, "objects")
    marks.keep(
        "Every cabinet is shut at the end.",
        "error_detection",
        *(is_(it, "closed") for it in cabinets),
    )
    draft.twist("the look-alike", {wanted[-1]: made[wishes[asked - 1][2]]})
