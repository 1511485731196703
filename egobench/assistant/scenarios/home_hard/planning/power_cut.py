from collections.abc import Mapping, Sequence
from itertools import combinations
from string import ascii_uppercase

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Rng,
    handwriting,
    illustration,
    scenario,
)
from egobench.assistant.scenarios.home_hard.figures import tangle

APPLIANCES = ("Freezer", "Fridge", "Router", "Heater", "Lamp", "Fish tank", "Laptop", "Boiler")


@scenario("Planning", tests="planning", hard=("planning", "looking", "clutter", "fallible"))
def power_cut(draft: Draft) -> None:
    """Choose what a small generator will run, and trace each tangled lead to its plug."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "utility_room"
    counter, table = stage.furnish(props.COUNTER, room), stage.furnish(props.DINING_TABLE, room)
    tray = stage.place(props.TRAY, stage.furnish(props.BENCH, room), 0.0)
    names = dice.sample(APPLIANCES, draft.by_level(5, 6, 7, 8, 8))
    numbers = dice.shuffled(range(1, len(names) + 1))
    plugs = dict(zip(names, stage.row(list(map(props.plug, numbers)), counter), strict=True))
    watts, limit, first_must, late_must = _loads(dice, names)
    rows = [f"{at}: {it}, {watts[it]} W" for at, it in zip(ascii_uppercase, names, strict=False)]
    key, photo = stage.row(
        [
            Item(props.PAPER, label=handwriting("Leads", rows)),
            Item(props.PAPER, label=illustration(tangle(draft, numbers))),
        ],
        table,
    )

    script.consult(key)
    script.ask(
        f"The power's off, and the generator gives {limit} watts. The {first_must.lower()} must "
        "run. With it, run whatever uses the most of that power without going over. The other "
        "paper here is a photo of the leads, and the numbered plugs are on the counter. Put the "
        "plugs to be used on the tray on the bench. A wrong one, even for a moment, blows the fuse."
    )
    script.examine(photo)
    script.explore(counter, *plugs.values())
    (before,) = _best(watts, limit, [first_must])
    (after,) = _best(watts, limit, [first_must, late_must])
    for name in before:
        script.move(plugs[name], tray, f"Now for the {name.lower()}.")
    as_first_asked = list(script.oracle)
    draft.wearer.interjects(
        f"Oh, the {late_must.lower()} has to run as well. Work it out again by the same rule, and "
        "put back on the counter what has to come off."
    )
    for name in (it for it in before if it not in after):
        script.move(plugs[name], counter, f"We'll do without the {name.lower()}.")
    for name in (it for it in after if it not in before):
        script.move(plugs[name], tray, f"Now for the {name.lower()}.")
    for name in after:
        marks.ends_up(plugs[name], tray, "planning", f"the {name.lower()}'s")
        draft.choice(plugs[name], list(plugs.values()), late=True)
    marks.keep_out([plugs[it] for it in before if it not in after], tray, "planning")
    idle = [plugs[it] for it in names if it not in (*before, *after)]
    marks.first_try(idle, [tray], "spatial")
    draft.wearer.takes_neighbours([plugs[it] for it in before], draft.by_level(0, 1, 1, 1, 2), dice)
    draft.twist("the change of mind", as_first_asked)


def _loads(dice: Rng, names: Sequence[str]) -> tuple[dict[str, int], int, str, str]:
    """Each wish has one best answer, and the second undoes part of the first."""
    while True:
        watts = dict(zip(names, dice.sample(range(115, 700, 5), len(names)), strict=True))
        limit = sum(watts.values()) * 55 // 10_000 * 100
        first, late = dice.sample(names, 2)
        before, after = _best(watts, limit, [first]), _best(watts, limit, [first, late])
        if len(before) != 1 or len(after) != 1 or late in before[0]:
            continue
        if len(before[0]) >= 3 and len({*before[0], *after[0]}) < len(names):
            return watts, limit, first, late


def _best(watts: Mapping[str, int], limit: int, musts: Sequence[str]) -> list[tuple[str, ...]]:
    sets = (it for size in range(1, len(watts)) for it in combinations(watts, size))
    loads = {it: sum(watts[name] for name in it) for it in sets if set(musts) <= set(it)}
    most = max((load for load in loads.values() if load <= limit), default=None)
    return [it for it, load in loads.items() if load == most]
