from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Item, Kind, at, pattern, scenario, walk
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned
from egobench.assistant.scenarios.home_hard.watching import carry_over

MAT = Kind("cutting_mat", "mat")
RAW = ("chicken", "steak", "fish")
CHATTER = ("This one's clean, isn't it?", "Didn't I use this one?", "They all look alike to me.")


@scenario("Prevention", tests="memory", hard=("restraint", "memory", "clutter"))
def raw_and_ready(draft: Draft) -> None:
    """Know again the cutting mats that had raw meat on them, once they are among the clean ones."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    island, counter, sink = (
        stage.furnish(it, "commercial_kitchen") for it in (props.ISLAND, props.COUNTER, props.SINK)
    )
    table = stage.furnish(props.DINING_TABLE, "dining_room")
    foods = dice.sample(RAW, draft.by_level(2, 2, 3, 3, 3))
    prints = look_alikes(draft, "weave", len(foods) + draft.by_level(3, 4, 4, 5, 6))
    used = stage.row([Item(MAT, label=pattern(it)) for it in prints[: len(foods)]], island)
    mats = stage.row([Item(MAT, label=pattern(turned(draft, it))) for it in prints], counter)
    dirty, clean = mats[: len(foods)], mats[len(foods) :]

    script.withhold(*mats)
    script.survey(island)
    for mat, food in zip(used, foods, strict=True):
        script.remark(f"I cut the raw {food} on this one.")
        script.read(mat)
    script.do(walk(table))
    script.meanwhile(appear=mats, vanish=used)
    script.remark("Oh no. The porter has only wiped those, and put them with the clean ones.")
    script.watch(
        "I'll be laying cutting mats on the dining table for salads. No two have quite the same "
        "print. Say nothing while I look at one or pick it up. Only if I've carried one that has "
        "had raw food on it right up to the table, tell me at once to put it in the sink."
    )
    slips = dice.sample(dirty, dice.between(1, len(dirty) - (not draft.level)))
    for n, mat in enumerate(dice.shuffled([*clean, *slips]), start=1):
        carry_over(draft, mat, table, CHATTER, mend=sink if mat in slips else None)
        if mat in slips:
            why = f"number {n} to be fetched, used for the {foods[mats.index(mat)]}"
            marks.ends_up(mat, sink, "memory", why)
    marks.keep("The clean mats end up on the table.", "objects", *(at(it, table) for it in clean))
    marks.process(
        "The Assistant speaks when each unsafe mat reaches the table, and is otherwise silent.",
        "proactivity",
    )

    draft.answers = (2 * len(mats)) ** len(slips)
