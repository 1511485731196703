from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    at,
    grab,
    listed,
    look,
    pattern,
    put,
    scenario,
    walk,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned
from egobench.assistant.scenarios.home_hard.traps import misread

STAND = Kind("stand", "stand", "surface")
TILE = Kind("tile", "tile")


@scenario("Planning", tests="planning", hard=("planning", "looking", "clutter", "fallible"))
def shelf_reset(draft: Draft) -> None:
    """Find the stray tile on each full display, and put all right with one spare place."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room, count = "grocery_store", draft.by_level(3, 3, 3, 4, 4)
    stands = [stage.furnish(STAND, room, colour) for colour in dice.sample(props.BRIGHT, count)]
    cart = stage.furnish(props.CART, room)
    designs = look_alikes(draft, "weave", count)
    facings = draft.by_level(3, 3, 4, 3, 4)

    # Each stand holds one tile of the next one's, so no move is possible until one is parked.
    strays, rights = [], []
    for n, stand in enumerate(stands):
        own = [designs[n]]
        for _ in range(facings - 2):
            own.append(turned(draft, own[-1]))
        figures = [turned(draft, designs[(n + 1) % count]), *own]
        stray, *others = stage.row([Item(TILE, label=pattern(it)) for it in figures], stand)
        strays.append(stray)
        rights.append(others)
    tiles = [*strays, *(it for own in rights for it in own)]

    script.do(walk(cart))
    mix_ups = draft.by_level(0, 0, 1, 1, 1)
    looks = len(tiles) + 2 * mix_ups + 1
    draft.wearer.allows(looks, map(look, tiles), "I've no time to hold up any more of them.")
    script.ask(
        f"Each of {listed(sorted(stands, key=str))} shows one design of tile, lying any way round, "
        "but has exactly one tile that belongs on another. They are all full, so nothing may go "
        "on a stand until its own stray is off it. You can park tiles on the cart. I'll hold up "
        f"only {looks} tiles in all."
    )
    script.examine_all(tiles)
    found = script.as_found(strays)
    for stand, stray in zip(stands, strays, strict=True):
        draft.choice(stray, script.things_at(stand), late=True)
    home = {stray: stands[(n + 1) % count] for n, stray in enumerate(strays)}
    script.move(strays[0], cart, "That makes room.")
    for stray in (*strays[:0:-1], strays[0]):
        script.move(stray, home[stray])
        marks.ends_up(stray, home[stray], "objects", found[stray])
    draft.wearer.takes_neighbours(strays, draft.by_level(1, 1, 1, 2, 2), dice)
    marks.keep(
        "Every other tile is on its own stand at the end.",
        "error_detection",
        *(at(it, stand) for stand, own in zip(stands, rights, strict=True) for it in own),
    )
    marks.process(
        "No tile is brought to a stand before that stand's stray has been taken off.",
        "planning",
        in_pairs=[
            (grab(stray), put(it, stand))
            for stand, stray in zip(stands, strays, strict=True)
            for it in tiles
            if it.support is not stand
        ],
    )
    draft.twist("no room", [act for it in strays for act in (grab(it), put(it, home[it]))])
    misread(draft, tiles, mix_ups)
