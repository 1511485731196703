from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    WAIT,
    Draft,
    Entity,
    Item,
    Kind,
    at,
    listed,
    pattern,
    scenario,
    walk,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned

TRIVET = Kind("trivet", "trivet")
# Things that one could take for each other across a room.
FAMILIES = (
    [Item(props.MUG, hue=hue) for hue in range(340, 430, 18)],
    [Item(props.CANDLE, hue=hue) for hue in range(80, 170, 18)],
    [Item(props.BOOK, hue=hue) for hue in range(190, 280, 18)],
    [Item(Kind("vase", "vase"), "teal", shape=shape) for shape in ("tall", None, "squat")],
    [Item(props.BOTTLE, fill=fill) for fill in (0.15, 0.5, 0.85)],
    [Item(props.TOY_CAR, hue=hue) for hue in (290, 315, 340)],
)
ORNAMENTS = (
    "pot_plant",
    "cactus",
    "picture_frame",
    "tissue_box",
    "clock",
    "radio",
    "remote_control",
    "camera",
)
SITES = (
    (props.COFFEE_TABLE, "living_room"), (props.CONSOLE, "living_room"),
    (props.DINING_TABLE, "dining_room"), (props.DESK, "bedroom"),
)  # fmt: skip


@scenario("Finding", tests="spatial", hard=("memory", "clutter", "looking"))
def what_moved(draft: Draft) -> None:
    """Find what the cleaner has moved among crowded surfaces, and put it all back."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    clutter = draft.by_level(0.1, 0.15, 0.2, 0.2, 0.2)
    sites = dice.sample(SITES, draft.by_level(3, 3, 3, 4, 4))
    places = [stage.furnish(*site, clutter=clutter, clutter_of=ORNAMENTS) for site in sites]
    hall = stage.furnish(props.BENCH, "entryway")
    items = dice.sample(
        [it for family in FAMILIES for it in family], draft.by_level(6, 7, 8, 10, 12)
    )
    before = {item: places[n % len(places)] for n, item in enumerate(items)}

    after: dict[Item, Entity] = {}
    # Look-alikes that change places leave each surface looking much as it did.
    for family in dice.shuffled(FAMILIES):
        apart = [
            (a, b)
            for a in family
            for b in family
            if a in before and b in before and before[a] is not before[b]
        ]
        if apart and len(after) < 2 * draft.by_level(0, 1, 1, 1, 1):
            a, b = dice.pick(apart)
            after |= {a: before[b], b: before[a]}
    swapped = list(after)
    still = [it for it in items if it not in after]
    for item in dice.sample(still, draft.by_level(2, 1, 1, 2, 2)):
        after[item] = dice.pick([it for it in places if it is not before[item]])

    # Every trivet is dusted and set down another way round, and some change places.
    designs = look_alikes(draft, "weave", draft.by_level(3, 4, 5, 6, 7))
    dusted = {
        Item(TRIVET, label=pattern(it)): Item(TRIVET, label=pattern(turned(draft, it)))
        for it in designs
    }
    before |= {item: places[n % len(places)] for n, item in enumerate(dusted)}
    ring = dice.sample(list(dusted)[: len(places)], dice.between(2, 3))
    after |= {item: before[other] for item, other in zip(ring, [*ring[1:], ring[0]], strict=True)}
    swapped += ring
    touched = {item: before[item] for item in dusted} | after

    # A moved thing is two entities: one that vanishes, and its double on another surface.
    old: dict[Item, Entity] = {}
    new: dict[Item, Entity] = {}
    for place in places:
        own = [it for it in before if before[it] is place]
        arrivals = [it for it in touched if touched[it] is place]
        row = stage.row([*own, *(dusted.get(it, it) for it in arrivals)], place)
        old |= zip(own, row, strict=False)
        new |= zip(arrivals, row[len(own) :], strict=True)

    script.prelude = "I like my things just so. Have a good look before the cleaner comes."
    script.withhold(*new.values())
    for place in places:
        script.survey(place)
        script.read(*(it for it in script.things_at(place) if it.kind is TRIVET))
    script.do(walk(hall), WAIT)
    script.meanwhile(appear=list(new.values()), vanish=[old[it] for it in touched])
    how_many = (
        f"She says that she moved {len(after)} things."
        if not draft.level
        else "She always moves things."
    )
    script.ask(
        f"She's gone. {how_many} I had things on {listed(places)}. Help me put everything back on "
        "the piece of furniture that it was on. No two trivets have quite the same pattern."
    )
    for place in places:
        script.explore(place, *script.things_at(place))
    for trivet in (new[it] for it in dusted):
        script.examine(trivet)
    found = {place: script.things_at(place) for place in places}
    seen_as = {item: script.point_out(new[item], "on") for item in after}
    for item in dice.shuffled(after):
        script.move(new[item], before[item], "This one has been moved.")
        marks.ends_up(new[item], before[item], "memory", f"found as {seen_as[item]}")
        draft.choice(before[item], [it for it in places if it is not after[item]])
        draft.choice(new[item], found[after[item]], late=True)
    for item in dice.sample(after, draft.by_level(0, 0, 1, 1, 2)):
        others = [it for it in places if it not in (before[item], after[item])]
        draft.wearer.puts_instead(new[item], before[item], dice.pick(others))
    marks.keep(
        "Everything else is still on its own piece of furniture.",
        "objects",
        *(at((old | new)[it], before[it]) for it in before if it not in after),
    )
    ignored = [new[it] for it in swapped]
    draft.twist(
        "look-alikes changed places", [it for it in script.oracle if it.targets[0] not in ignored]
    )
