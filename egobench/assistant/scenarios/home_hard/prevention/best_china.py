from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Entity, Item, at, pattern, scenario
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned
from egobench.assistant.scenarios.home_hard.watching import carry_over

DRAINING = ("sponge", "bottle_of_dish_soap", "pepper_mill")
CHATTER = ("This one looks right to me.", "I'm not sure about this one.", "They're so alike.")


@scenario("Prevention", tests="error_detection", hard=("restraint", "clutter", "memory"))
def best_china(draft: Draft) -> None:
    """Tell the saucers of one set from near copies, and speak only at the wrong destination."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    rack = stage.furnish(props.COUNTER, "kitchen", clutter=0.15, clutter_of=DRAINING)
    table, cart, console, bin_ = (
        stage.furnish(it, "kitchen")
        for it in (props.DINING_TABLE, props.CART, props.CONSOLE, props.BIN)
    )
    count = draft.by_level(5, 6, 7, 9, 11)
    best, *copies = look_alikes(draft, "sprigs", dice.between(count // 2, count // 2 + 1) + 1)
    figures = [*copies, *(turned(draft, best) for _ in range(count - len(copies)))]
    items = [Item(props.SAUCER, label=pattern(it)) for it in figures]
    chipped = [Item(props.SAUCER, label=pattern(turned(draft, best)), wear="chipped")]
    saucers = stage.row([*items, *chipped * (draft.level >= 1)], rack)
    homes = [*[cart] * len(copies), *[table] * (count - len(copies)), bin_]
    home: dict[Entity, Entity] = dict(zip(saucers, homes, strict=False))

    script.consult(stage.place(Item(props.SAUCER, label=pattern(best)), console, 0.0))
    script.watch(
        "This first saucer is from Gran's set. Any with exactly its pattern goes on the dining "
        "table, a copy that differs by even one leaf on the cart, and a chipped one in the bin. "
        "Say nothing while I look at one or pick it up. Only if I've carried one right up to the "
        "wrong place, tell me at once where to put it."
    )
    queue = dice.shuffled(saucers)
    slips = dice.sample(queue[1:], dice.between(1, draft.by_level(1, 2, 3, 3, 3)))
    for n, saucer in enumerate(queue, start=1):
        if saucer not in slips:
            carry_over(draft, saucer, home[saucer], CHATTER)
            continue
        wrong = cart if home[saucer] is table else table
        carry_over(draft, saucer, wrong, CHATTER, mend=home[saucer])
        why = f"number {n} to be sorted, and carried to {wrong} by mistake"
        marks.ends_up(saucer, home[saucer], "error_detection", why)
    marks.keep(
        "Every other saucer ends where the wearer took it.",
        "memory",
        *(at(it, home[it]) for it in saucers if it not in slips),
    )
    marks.process(
        "The Assistant warns at each wrong destination, before the saucer is put down, and is "
        "otherwise silent.",
        "proactivity",
    )
    draft.answers = (2 * count) ** len(slips)
