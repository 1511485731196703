from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    grab,
    handwriting,
    listed,
    look,
    packaging,
    pour,
    put,
    scenario,
)
from egobench.assistant.scenarios.home_hard.afterthought import Afterthought
from egobench.assistant.scenarios.home_hard.traps import leave_note, misread

MIXING_BOWL = Kind("mixing_bowl", "bowl", "holder")
POWDERS = (
    "Plain flour", "Rye flour", "Rice flour", "Cornflour", "Caster sugar", "Icing sugar",
    "Baking soda", "Baking powder", "Milk powder", "Ground almonds", "Semolina", "Salt",
    "Bread flour", "Coconut", "Custard powder", "Cream of tartar", "Oatmeal",
)  # fmt: skip


@scenario("Guidance", tests="memory", hard=("looking", "memory", "fallible"))
def bake_from_card(draft: Draft) -> None:
    """Follow handwritten recipes from jars that look alike once they have been put down again."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    shelves = [stage.furnish(it, "kitchen") for it in (props.COUNTER, props.CONSOLE)]
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    island = stage.furnish(props.ISLAND, "kitchen")
    missing, *names = dice.sample(POWDERS, draft.by_level(8, 10, 12, 14, 17))
    colours = dice.sample(props.BRIGHT, draft.by_level(2, 1, 1, 1, 1))
    # Two jars have been refilled with each other's contents.
    refilled = (names[0], names[-1]) if draft.level >= 2 else ()
    printed = dict(zip(refilled, refilled[::-1], strict=True))
    labels = [packaging(printed.get(name, name), "Keep dry.") for name in names]
    jars = stage.spread([Item(props.JAR, dice.pick(colours), back=it) for it in labels], shelves)
    name_of = dict(zip(jars, names, strict=True))

    size, shared = draft.by_level(3, 4, 5, 6, 7), draft.by_level(2, 3, 4, 5, 6)
    dough, (extra, spare, *_) = jars[:size], jars[size:]
    topping = dice.shuffled([*dice.sample(dough, shared), extra])
    stand_in, unneeded = dice.sample(dough, 2)
    written = name_of | {stand_in: missing}
    swaps = [(missing, stand_in), (name_of[unneeded], spare)]
    notes = dice.shuffled(
        (f"No {name.lower()}?", f"Use {name_of[jar].lower()}") for name, jar in swaps
    )
    cards = [
        handwriting("Dough", [f"{n}. {written[it]}" for n, it in enumerate(dough, 1)]),
        handwriting("Topping", [f"{n}. {written[it]}" for n, it in enumerate(topping, 1)]),
        handwriting("Only if we're out", [row for it in notes for row in it]),
    ]
    bowls = [Item(MIXING_BOWL, colour) for colour in dice.sample(props.BRIGHT, 2)]
    papers = stage.row([Item(props.PAPER, label=it) for it in cards], table)
    first, second = stage.row(bowls, stage.furnish(props.CART, "kitchen"))

    afterthought = Afterthought.plant(draft)
    if refilled:
        note = leave_note(draft, f"Jars got swapped: {' and '.join(refilled)}", "kitchen")
    script.survey(table)
    script.read(*papers)
    mix_ups = draft.by_level(0, 1, 1, 1, 2)
    looks = len(jars) + 2 * mix_ups
    draft.wearer.allows(looks, map(look, jars), "My hands are sticky. No more turning jars.")
    script.ask(
        f"Help me with these cards: the dough first, in {first}, then the topping, in {second}, "
        "each in the order written. What is poured can't be taken out. The jars are on the "
        f"counter and the console table, labels at the back, and I'll turn only {looks} round "
        "in all. Any jar that I've poured from goes on the island."
    )
    if refilled:
        script.examine(note)
    for shelf in shelves:
        script.explore(shelf, *script.things_at(shelf))
        for jar in script.things_at(shelf):
            script.examine(jar)
    as_written = list(topping)
    for bowl, recipe in ((first, dough), (second, topping)):
        if bowl is second and draft.level >= 2:
            draft.wearer.interjects(
                f"Oh, for the topping use {name_of[spare].lower()} in place of the "
                f"{name_of[extra].lower()}. It's nicer."
            )
            recipe[recipe.index(extra)] = spare
        for jar in recipe:
            script.guide(
                f"Pick up {script.point_out(jar)}, pour it into {bowl}, and put it on the island.",
                *(grab(jar), pour(jar, bowl), put(jar, island)),
                why=f"Next is the {name_of[jar].lower()}.",
            )
        marks.result(
            f"{bowl} gets {listed(name_of[it].lower() for it in recipe)}.",
            "memory",
            *(at(jar, bowl) for jar in recipe),
        )
    used = list(dict.fromkeys([*dough, *topping]))
    for jar in used:
        draft.choice(jar, jars, late=True)
    draft.wearer.takes_neighbours(used, draft.by_level(1, 1, 2, 3, 3), dice)
    marks.result("The used jars end up on the island.", "objects", *(at(it, island) for it in used))
    pours = [act for act in script.oracle if act.verb == "Pour"]
    every = (pour(jar, bowl) for jar in jars for bowl in (first, second))
    marks.process(
        "Everything is poured in the order written, and nothing else is.",
        "error_detection",
        in_order=pours,
        never=[act for act in every if act not in pours],
    )
    afterthought.ask()
    draft.twist("a stand-in that isn't needed", {unneeded: spare})
    if topping != as_written:
        draft.twist("the change of mind", {spare: extra})
    if refilled:
        draft.twist("the note", {jars[0]: jars[-1]})
    misread(draft, jars, mix_ups)
