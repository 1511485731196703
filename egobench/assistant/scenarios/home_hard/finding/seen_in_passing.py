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
    pattern,
    scenario,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned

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
    count, clutter = draft.by_level(4, 5, 6, 6, 6), draft.by_level(0.3, 0.4, 0.5, 0.6, 0.7)
    cabinets = [
        stage.furnish(props.CABINET, rooms[n // 2], colour, clutter=clutter, clutter_of=STORED)
        for n, colour in enumerate(dice.sample(props.COLOURS, count))
    ]
    table = stage.furnish(props.DINING_TABLE, rooms[0])
    wishes = dice.sample(WISHES, count)
    asked, lone = 2, draft.by_level(1, 2, 2, 3, 3)
    # The wanted things lie in different cabinets, and no look-alike lies with its twin.
    homes = dice.shuffled(cabinets)
    stock: dict[Entity, list[Item]] = {it: [] for it in cabinets}
    shift = dice.between(1, count - 1)
    for n, (_, right, twin) in enumerate(wishes):
        stock[homes[n]].append(right)
        stock[homes[(n + shift) % count]].append(twin)
    designs = look_alikes(draft, "sprigs", count)
    china = [Item(props.SAUCER, label=pattern(it)) for it in designs]
    for cabinet, piece in zip(dice.shuffled(cabinets), china, strict=True):
        stock[cabinet].append(piece)
    made = {
        item: thing
        for it in cabinets
        for item, thing in zip(stock[it], stage.row(stock[it], it), strict=True)
    }
    wanted = [made[right] for _, right, _ in wishes[:asked]]
    saucers = [made[it] for it in china]
    counter = stage.furnish(props.CONSOLE, rooms[0])
    partners = stage.row(
        [Item(props.SAUCER, label=pattern(turned(draft, it))) for it in designs[:lone]], counter
    )

    script.prelude = "Now where did I put the hammer?"
    script.withhold(*partners)
    for cabinet in cabinets:
        script.do(open_(cabinet), look(cabinet))
        things = script.things_at(cabinet)
        script.shows(f"{listed(it.name for it in things)}: {script.locate(cabinet)}", *things)
        script.read(*(it for it in things if it in saucers))
        script.do(close(cabinet))

    openings = asked + lone + draft.by_level(1, 0, 0, 0, 0)
    draft.wearer.allows(
        openings, map(open_, cabinets), "I'm not opening any more. The baby will wake."
    )
    script.ask(
        f"Never mind the hammer. I need {listed(words for words, _, _ in wishes[:asked])} on the "
        f"dining table, and then {NUMBERS[lone]} more that I'll tell you of. These doors squeak "
        f"and the baby's asleep, so I'll open a cabinet only {NUMBERS[openings]} times in all, and "
        "none may be left open."
    )

    def fetch(thing: Entity, words: str) -> None:
        assert thing.support
        script.explore(thing.support, thing, why="I saw it earlier.")
        script.move(thing, table)
        if thing is wanted[-1]:
            script.meanwhile(appear=partners)
            draft.wearer.interjects(
                f"Now, I've set out some china on {script.name(counter)}. For each saucer there, I "
                "need the one with the very same pattern, on the dining table too."
            )
        script.guide(f"Close {script.name(thing.support)}.", close(thing.support))
        marks.ends_up(thing, table, "memory", words)
        draft.choice(thing.support, cabinets)

    for (words, _, twin), thing in zip(wishes, wanted, strict=False):
        fetch(thing, words)
        draft.choice(thing, [thing, made[twin]])
    script.examine_all(partners)
    for saucer in saucers[:lone]:
        fetch(saucer, f"from {saucer.support}")
        draft.choice(saucer, saucers, late=True)
    wanted += saucers[:lone]
    used = [act for act in script.oracle if act.verb == "Close"]
    # A door that is closed again later would mend itself.
    used = [act for act in used if used.count(act) == 1]
    for act in dice.sample(used, min(len(used), draft.by_level(1, 1, 1, 2, 2))):
        draft.wearer.skips(act)
    marks.keep_out([it for it in made.values() if it not in wanted], table, "objects")
    marks.keep(
        "Every cabinet is shut at the end.",
        "error_detection",
        *(is_(it, "closed") for it in cabinets),
    )
    draft.twist("the look-alike", {wanted[0]: made[wishes[0][2]]})
