from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    NUMBERS,
    Draft,
    Entity,
    Item,
    Kind,
    close,
    handwriting,
    is_,
    left_to_right,
    look,
    packaging,
    scenario,
)
from egobench.assistant.scenarios.home_hard.afterthought import Afterthought

COOL_BAG = Kind("duffel_bag", "bag", "holder")
CAKE = Item(props.BOX, label=packaging("Cheesecake"), shape="wide")
SHELVES = (
    (props.BOTTLE, ("Milk", "Cream", "Kefir")),
    (props.JAR, ("Pesto", "Mayonnaise", "Yeast")),
    (Kind("tub", "tub"), ("Hummus", "Ricotta", "Custard")),
)


@scenario("Planning", tests="planning", hard=("planning", "looking", "fallible", "memory"))
def power_cut(draft: Draft) -> None:
    """Fill a small cool bag from a dead fridge, by a list and by what is worth saving."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    fridge = stage.furnish(props.FRIDGE, "kitchen")
    counter = stage.furnish(props.COUNTER, "kitchen")
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    ranked = dice.sample([name for _, names in SHELVES for name in names], 8)
    room = draft.by_level(3, 4, 4, 4, 4)
    margin = draft.by_level(0.25, 0.2, 0.17, 0.15, 0.13)
    gone, spent, *others = dice.shuffled(ranked[:room])
    others.append(ranked[room])
    twinned = others[: draft.by_level(1, 2, 3, 3, 3)]
    # What seems to be gone, from the third level, stands behind something.
    is_hidden = draft.level >= 2
    good: dict[str, Entity] = {}
    poor: dict[str, Entity] = {}
    for shelf, (kind, names) in enumerate(dice.shuffled(SHELVES), start=2):
        half = props.HALF_A_BOTTLE if kind is props.BOTTLE else 0.5
        low, high = round(half - margin, 2), round(half + margin, 2)
        stock = [(it, low if it == spent else high) for it in names if it != gone]
        stock += [(it, low) for it in names if it in twinned]
        items = [Item(kind, label=packaging(it, brand="Tamsin"), fill=fill) for it, fill in stock]
        row = stage.row([*items, *[CAKE] * (is_hidden and gone in names)], fridge, shelf)
        for (name, fill), thing in zip(stock, row, strict=False):
            (good if fill == high else poor)[name] = thing
        if row[len(items) :]:
            behind = Item(kind, label=packaging(gone, brand="Tamsin"), fill=high)
            good[gone] = stage.hide(behind, row[-1])
    rows = [f"{n}. {name}" for n, name in enumerate(ranked, 1)]
    note, bag = stage.row(
        [Item(props.PAPER, label=handwriting("Save first", rows)), COOL_BAG], counter
    )
    everything = [*good.values(), *poor.values()]

    afterthought = Afterthought.plant(draft)
    script.consult(note)
    looks = len(everything) + draft.by_level(1, 0, 0, 0, 0)
    draft.wearer.allows(looks, map(look, everything), "The cold's getting out. No more reading.")
    script.ask(
        f"The power's off, and the bag on the counter keeps only {NUMBERS[room]} things cold. Go "
        "down my list, and skip whatever we don't have or is less than half full. I'll take a "
        f"close look at only {looks} things in all. Shut the fridge when we're done."
    )
    script.explore(fridge)
    saved = [name for name in ranked if name in good][:room]
    for thing in sorted(left_to_right(everything), key=lambda it: it.shelf or 0):
        if thing.behind:
            script.move(thing.behind, table, "Something may be behind this.")
        script.examine(thing)
    for name in saved:
        script.move(good[name], bag, f"We'll save the {name.lower()}.")
    as_first_asked = [*script.oracle, close(fridge)]
    tonight = dice.pick(saved[:-1])
    draft.wearer.interjects(
        f"Actually, we'll have the {tonight.lower()} tonight, so that goes on the dining table. "
        "Use the room for the next on the list."
    )
    script.move(good[tonight], table)
    marks.ends_up(good[tonight], table, "memory", f"the fuller {tonight.lower()}")
    saved = [name for name in ranked if name in good and name != tonight][:room]
    script.move(good[saved[-1]], bag, f"That leaves room for the {saved[-1].lower()}.")
    script.guide("Close the fridge.", close(fridge))
    for name in saved:
        marks.ends_up(good[name], bag, "planning", f"the {name.lower()} that is over half full")
        draft.choice(good[name], [it for it in everything if it.kind is good[name].kind], late=True)
    packed = [good[name] for name in saved]
    draft.wearer.takes_neighbours(packed, draft.by_level(0, 1, 1, 2, 3), dice)
    if draft.level >= 2:
        draft.wearer.skips(close(fridge))
    marks.keep_out([it for it in everything if it not in packed], bag, "objects")
    marks.keep("The fridge is shut at the end.", "error_detection", is_(fridge, "closed"))
    fetching = afterthought.ask()
    draft.twist("tonight's supper", [*as_first_asked, *fetching])
    draft.twist("the emptier twin", {good[it]: poor[it] for it in twinned})
    draft.twist("too little left", {packed[-1]: poor[spent]})
