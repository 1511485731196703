from dataclasses import replace

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    at,
    listed,
    look,
    pattern,
    scenario,
    walk,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned

NAPKIN = Kind("printed_napkin", "napkin")
STORES = (props.COUNTER, props.CONSOLE)
SUPPLIES = ("toilet_paper", "tissue_box", "box_of_tea", "canister", "paper_towel", "towel")


@scenario("Guidance", tests="objects", hard=("clutter", "memory", "fallible"))
def welcome_trays(draft: Draft) -> None:
    """Copy sample trays that have since been taken away, from a store full of look-alikes."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    clutter = draft.by_level(0.1, 0.1, 0.15, 0.15, 0.2)
    stores = [
        stage.furnish(it, "utility_room", clutter=clutter, clutter_of=SUPPLIES) for it in STORES
    ]
    desk = stage.furnish(props.DESK, "bedroom")
    table = stage.furnish(props.DINING_TABLE, "utility_room")
    blanks = [
        Item(props.TRAY, it) for it in dice.sample(props.BRIGHT, draft.by_level(2, 2, 3, 3, 3))
    ]
    samples, trays = stage.row(blanks, desk), stage.row(blanks, table)

    kinds = _families(dice.below(360), draft.by_level(45, 30, 22, 17, 14))
    left = [dice.shuffled(family) for family in kinds]
    laid: dict[Entity, list[Item]] = {}
    for tray in trays:
        # Each keeps a member back, so that no choice is settled by the others.
        usable = sorted(dice.shuffled(it for it in left if it[1:]), key=lambda it: len(it) < 3)
        families = usable[: draft.by_level(2, 2, 2, 2, 3)]
        laid[tray] = [family.pop() for family in families]
    wanted = [item for items in laid.values() for item in items]
    mugs = [it for it in wanted if it.kind is props.MUG][: draft.by_level(1, 1, 1, 2, 2)]
    chipped = [replace(it, wear=dice.pick(("chipped", "cracked"))) for it in mugs]
    items = [*(item for family in kinds for item in family), *chipped]
    stock = dict(zip(items, stage.spread(items, stores), strict=True))
    prints = look_alikes(draft, "weave", draft.by_level(4, 5, 6, 7, 7))
    linen = [Item(NAPKIN, label=pattern(it)) for it in prints]
    napkins = stage.row(linen, stage.furnish(props.ISLAND, "utility_room"))

    script.prelude = "The manager has laid these to show me how. Have a good look."
    shown = []
    for sample, tray, figure in zip(samples, trays, prints, strict=False):
        model = Item(NAPKIN, label=pattern(turned(draft, figure)))
        things = stage.corners([model, *laid[tray]], sample)
        script.do(look(sample))
        script.shows(f"{listed(it.name for it in things)}: on {sample}", *things)
        script.read(things[0])
        shown += [*things, sample]
    script.do(walk(table))
    script.meanwhile(vanish=shown)
    script.ask(
        "Those have gone up to the guests. Now lay each tray on this dining table exactly like the "
        "one of its colour, down to the napkin's print, from the counter, the console table and "
        "the island. Nothing chipped or cracked, please."
    )
    for store in stores:
        script.explore(store, *script.things_at(store))
    script.examine_all(napkins)
    found = script.as_found(napkins)
    twins = {stock[mug]: stock[twin] for mug, twin in zip(mugs, chipped, strict=True)}
    for (tray, own), napkin in zip(laid.items(), napkins, strict=False):
        script.move(napkin, tray)
        draft.choice(napkin, napkins, late=True)
        for item in own:
            thing = stock[item]
            if thing in twins:
                script.examine(thing, shows=f"{thing.name} is sound")
            script.move(thing, tray)
            family = next(it for it in kinds if item in it)
            draft.choice(thing, [stock[it] for it in family], late=True)
        placed = [napkin, *(stock[item] for item in own)]
        named = [f"the napkin {found[napkin]}", *map(_described, own)]
        marks.result(
            f"{tray} ends up with {listed(named)}, and nothing else.",
            "memory",
            *(at(it, tray) for it in placed),
            *(~at(it, tray) for it in (*napkins, *stock.values()) if it not in placed),
        )
    draft.wearer.puts_elsewhere(trays, draft.by_level(0, 1, 1, 1, 2), dice)
    if twins:
        draft.twist("the damaged twin", twins)


def _families(hue: int, step: int) -> list[list[Item]]:
    """The members of each differ in one respect only."""
    return [
        [Item(props.MUG, hue=hue + n * step) for n in range(4)],
        [Item(props.CANDLE, hue=hue + 150 + n * step) for n in range(4)],
        [Item(props.GLASS, shape=shape) for shape in ("tall", None, "squat")],
        [Item(props.JAR, fill=fill) for fill in (0.1, 0.37, 0.63, 0.9)],
    ]


def _described(item: Item) -> str:
    level = f"{item.fill:.0%} full" if item.fill else None
    sound = "sound" if item.kind is props.MUG else None
    shade = None if item.hue is None else "of the sample's shade"
    return " ".join(filter(None, ("the", sound, item.shape, level, item.kind.noun, shade)))
