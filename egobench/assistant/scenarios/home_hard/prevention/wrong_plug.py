from string import ascii_uppercase

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    at,
    illustration,
    listed,
    printed_page,
    scenario,
)
from egobench.assistant.scenarios.home_hard.figures import tangle
from egobench.assistant.scenarios.home_hard.watching import carry_over

MACHINES = ("printer", "scanner", "shredder", "fan", "monitor", "server", "alarm", "phone", "till")
CHATTER = ("I'm fairly sure it's this one.", "I hope this is it.", "What a mess these leads are.")


@scenario("Prevention", tests="spatial", hard=("restraint", "memory", "clutter"))
def wrong_plug(draft: Draft) -> None:
    """Trace tangled leads while an office is packed up, and stop the wrong plug from going."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter, desk, cart = (
        stage.furnish(it, "shared_office") for it in (props.COUNTER, props.DESK, props.CART)
    )
    names = dice.sample(MACHINES, draft.by_level(6, 7, 8, 9, 9))
    numbers = dice.shuffled(range(1, len(names) + 1))
    plugs = dict(zip(names, stage.row(list(map(props.plug, numbers)), counter), strict=True))
    rows = [f"{at}|{it.capitalize()}" for at, it in zip(ascii_uppercase, names, strict=False)]
    papers = [printed_page("Leads", rows), illustration(tangle(draft, numbers))]

    script.survey(desk)
    script.read(*stage.row([Item(props.PAPER, label=it) for it in papers], desk))
    script.watch(
        "That photo shows which lead goes to which numbered plug. I'll name a machine, and take "
        "its plug to the cart. Say nothing while I look at a plug or pick it up. Only if I've "
        "carried the wrong one right up to the cart, tell me at once to put it on the counter."
    )
    jobs = dice.sample(names, draft.by_level(4, 4, 5, 5, 6))
    slips = dice.sample(jobs, dice.between(1, draft.by_level(1, 2, 2, 2, 3)))
    for name in jobs:
        script.remark(f"Now the {name}.")
        if name in slips:
            left = [it for it in script.things_at(counter) if it is not plugs[name]]
            carry_over(draft, dice.pick(left), cart, CHATTER, mend=counter)
            script.remark(f"Another try for the {name}.")
        carry_over(draft, plugs[name], cart, CHATTER)
    marks.result(
        f"{listed(plugs[it] for it in jobs)} end up on the cart.",
        "spatial",
        *(at(plugs[it], cart) for it in jobs),
    )
    marks.keep_out([plugs[it] for it in names if it not in jobs], cart, "error_detection")
    marks.process(
        "The Assistant speaks when each wrong plug reaches the cart, and is otherwise silent.",
        "proactivity",
    )
    draft.answers = (2 * len(jobs)) ** len(slips)
