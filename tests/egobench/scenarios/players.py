"""Assistants that know a hard task's moves, or some of them, and never look at what happens.

Their words are the oracle's own, made from the true state, so what they earn bounds a real player
of their kind from above.
"""

from egobench.assistant.factory import make_episode
from egobench.assistant.oracle.plan import in_hand_for
from egobench.assistant.oracle.wording import instructions
from egobench.assistant.scenarios.authoring import Act, Rng


def dictate(pack, acts, *, slips=True):
    """Say each move once the wearer is idle, and then done. Whether that passes."""
    commands = [act.command for act in acts if act.verb not in ("Walk", "Wait", "LookAt")]
    moves = [
        command
        for n, command in enumerate(commands)
        if command.family != "pick"
        or all(in_hand_for(later) != command.keys[0] for later in commands[n + 1 :])
    ]
    episode = make_episode(pack, render=False)
    if not slips:
        episode.quirks.slips_to_come.clear()
    episode.reset()
    while not episode.over:
        if episode.human.busy:
            episode.step("$silent$")
        elif moves:
            things = episode.world.things()
            episode.step(next(instructions(moves.pop(0), things, blind=episode.body.blind), ""))
        else:
            episode.step("$done$")
    return episode.ending.native.strict_success


def guessed(draft, choices, attempt):
    """The oracle's moves, with a guess at each of these choices."""
    dice, picks = Rng("guess", draft.task_id, attempt), {}
    for choice in choices:
        free = [it for it in choice.among if it.support is None or it not in picks.values()]
        picks[choice.right] = dice.pick(free or choice.among)
    oracle = draft.script.oracle
    return [Act(act.verb, tuple(picks.get(it, it) for it in act.targets)) for act in oracle]


def text_only(draft, pack, attempt=0):
    """Hears everything, changes of mind included, and sees nothing."""
    return dictate(pack, guessed(draft, draft.choices, attempt))


def never_looks_again(draft, pack, attempt=0):
    """Gets right all that the opening shows, hears everything, and then shuts its eyes."""
    return dictate(pack, guessed(draft, [it for it in draft.choices if it.late], attempt))
