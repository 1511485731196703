"""Mistakes for the oracle to make, so that there is something to recover from."""

from egobench.assistant.episode import Episode
from egobench.assistant.oracle.plan import PLACING, Plan
from egobench.assistant.oracle.wording import instructions
from egobench.assistant.replies import SILENT, SPEAK, WARN
from egobench.assistant.scenarios.authoring import Rng
from taskpacks import Command

UNHELPFUL = (
    SILENT,
    f"{SPEAK}Pick up the right one and put it where it belongs.",
    f"{SPEAK}Carry on with the next step.",
)


def mistaken_reply(episode: Episode, dice: Rng) -> str:
    """What to say in place of the oracle's next instruction."""
    if episode.watch:
        return dice.pick((SILENT, f"{WARN}Careful, something is wrong."))
    plan, things = Plan(episode), episode.world.things()
    move = next((it.command for it in plan.pending if it.command.family in PLACING), None)
    if move is None or episode.world.held or not dice.below(4):
        return dice.pick(UNHELPFUL)
    right, place = things[move.keys[0]], move.keys[1]
    puts = [it.command for it in plan.steps if it.command.family in PLACING]
    wrong = [
        Command(move.verb, (key, place))
        for key, it in things.items()
        if (it.on, it.inside, it.kind) == (right.on, right.inside, "object")
        and not (it.absent or key == place or (key, place) in (put.keys for put in puts))
    ]
    wrong += [Command(it.verb, (right.key, it.keys[1])) for it in puts if it.keys[1] != place]
    words = instructions(dice.pick(wrong), things, blind=episode.body.blind) if wrong else iter(())
    return next((SPEAK + say for say in words), dice.pick(UNHELPFUL))
