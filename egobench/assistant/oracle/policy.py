"""Chooses the oracle's reply. With the literal Human it tries its words on a fork first."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from egobench.assistant.episode import Episode
from egobench.assistant.humans.literal import LiteralHuman
from egobench.assistant.oracle.plan import PLACING, Plan, PlannedCommand, in_hand_for
from egobench.assistant.oracle.rules import broken_for_good
from egobench.assistant.oracle.wording import instructions
from egobench.assistant.replies import DONE, SILENT, SPEAK, WARN
from egobench.assistant.watch import Watch
from taskpacks import Command, DialogueLine

_LONGEST_JOB = 24
_HARMLESS = (
    *("navigate_to", "forward", "turn", "squat", "standup", "wait", "confirm"),
    *("look_around", "look_scan", "open", "pick"),
)
"""What a wearer may add on the way to what was asked."""


def oracle_reply(episode: Episode) -> str:
    """The best reply to the present update, whoever has spoken so far. A lost task gets done."""
    return Oracle()(episode)


def can_be_saved(episode: Episode) -> bool:
    """Whether the oracle passes, when it takes over a fork from here."""
    fork, oracle = deepcopy(episode), Oracle()
    while not fork.over:
        if broken_for_good(fork):
            return False
        fork.step(oracle(fork))
    return fork.ending is not None and fork.ending.native.strict_success


class Oracle:
    """A policy. It remembers only which job it has checked, to save checking it on every tick."""

    def __init__(self) -> None:
        self._checked: tuple[int, int, int] | None = None

    def __call__(self, episode: Episode) -> str:
        if broken_for_good(episode):
            return SILENT if episode.human.busy else DONE
        reply = self._watch(episode, episode.watch) if episode.watch else self._guide(episode)
        self._checked = _moment(episode, spoken=reply not in (SILENT, DONE))
        return reply

    def _guide(self, episode: Episode) -> str:
        if episode.human.busy:
            if self._checked == _moment(episode) or _is_on_course(episode):
                return SILENT
        elif _has_succeeded(episode):
            return DONE
        plan = Plan(episode)
        step = plan.next_step()
        if step is None:
            return f"{WARN}Stop there." if episode.human.busy else DONE
        if episode.quirks.refusal(step.command):
            # It may not speak of what it could not ask to see.
            return SILENT if episode.human.busy else DONE
        return _first_that_works(episode, _options(episode, plan, step))

    def _watch(self, episode: Episode, watch: Watch) -> str:
        window, rest = watch.due, watch.recovery
        if window and rest is None:
            return WARN + window.assistant_say
        if episode.human.busy:
            return SILENT
        if window and (todo := [it for it in rest or () if it.family not in _HARMLESS] or rest):
            options = ((WARN + say, todo[:1]) for say in _instructions(episode, todo[0]))
            return _first_that_works(episode, options)
        return DONE if watch.finished else SILENT


def _moment(episode: Episode, *, spoken: bool = False) -> tuple[int, int, int]:
    """Changes whenever a job under way may have stopped being right."""
    speeches = sum(reply.mode == "speech" for reply in episode.conversation.replies) + spoken
    return speeches, len(episode.quirks.slips_made), len(episode.quirks.interjected)


def _has_succeeded(episode: Episode) -> bool:
    return episode.checker.check(declared_done=True).native.strict_success


def _options(
    episode: Episode, plan: Plan, step: PlannedCommand
) -> Iterator[tuple[str, list[Command]]]:
    """Replies, each with the commands that it should bring about: the pack's own line first."""
    line, stretch = _line_for(episode, plan, step)
    said = [reply.text for reply in episode.conversation.replies]
    is_new = line is not None and not any((line.reason or line.say) in text for text in said)
    tries_first = isinstance(episode.human, LiteralHuman)
    fits = tries_first or (is_new and not episode.quirks.slips_made)
    own = [(SPEAK + line.say, stretch)] if line and stretch and fits else []
    is_stale = line is not None and _asks_for_what_is_held(episode, line, step)
    if not is_stale:
        yield from own
    opener = SPEAK
    if step.index is None and _was_a_mistake(episode, step):
        opener = f"{WARN}That's the wrong one. "
    elif step.command.gist in (slip.meant.gist for slip in episode.quirks.slips_made):
        opener = f"{WARN}That isn't done yet. "
    elif line and line.reason and is_new:
        yield from (
            (f"{SPEAK}{line.reason} {say}", [step.command])
            for say in _instructions(episode, step.command)
        )
    yield from ((opener + say, [step.command]) for say in _instructions(episode, step.command))
    if is_stale:
        yield from own


def _asks_for_what_is_held(episode: Episode, line: DialogueLine, step: PlannedCommand) -> bool:
    before = episode.pack.interaction.oracle_commands[line.oracle_index : step.index]
    return any(it.family == "pick" and it.keys[0] == episode.world.held for it in before)


def _line_for(
    episode: Episode, plan: Plan, step: PlannedCommand
) -> tuple[DialogueLine | None, list[Command]]:
    """The pack's line that covers a step, and its steps if none of them has been done yet."""
    lines = [it for it in episode.pack.interaction.dialogue if it.oracle_index is not None]
    starts = [it.oracle_index or 0 for it in lines]
    begun = [n for n, start in enumerate(starts) if step.index is not None and start <= step.index]
    if not begun:
        return None, []
    first, later = starts[begun[-1]], starts[begun[-1] + 1 :]
    last = later[0] if later else len(episode.pack.interaction.oracle_commands)
    stretch = [it for it in plan.steps if first <= (it.index or 0) < last]
    return lines[begun[-1]], [it.command for it in stretch] if stretch[0] == step else []


def _was_a_mistake(episode: Episode, step: PlannedCommand) -> bool:
    """Whether a repair concerns the thing that the wearer last picked up."""
    picks = (it for it in reversed(episode.world.history) if it.family == "pick")
    last = next(picks, None)
    return last is not None and last.keys[0] == in_hand_for(step.command)


def _instructions(episode: Episode, command: Command) -> Iterator[str]:
    return instructions(command, episode.world.things(), blind=episode.body.blind)


def _first_that_works(episode: Episode, options: Iterator[tuple[str, Sequence[Command]]]) -> str:
    """Failing that, the first that does no harm."""
    harmless = None
    for reply, expected in options:
        if not isinstance(episode.human, LiteralHuman):
            return reply
        effects = _effects(_outcome(episode, reply)[1], expected)
        if effects == (wanted := _effects(expected, expected)):
            return reply
        if harmless is None and effects == wanted[: len(effects)]:
            harmless = reply
    return harmless or DONE


def _effects(commands: Sequence[Command], expected: Sequence[Command]) -> list[object]:
    """What matters of some commands, given what was asked for."""
    asked = {it.gist for it in expected if it.family != "open" or len(expected) == 1}
    return [
        ("put", it.keys) if it.family in PLACING else it.gist
        for it in commands
        if it.family not in _HARMLESS or it.gist in asked
    ]


def _outcome(episode: Episode, reply: str) -> tuple[Episode, list[Command]]:
    """A fork in which the wearer has finished their job with no new slip, and their moves."""
    fork = deepcopy(episode)
    fork.quirks.slips_to_come.clear()
    fork.budget += _LONGEST_JOB
    for _ in range(_LONGEST_JOB):
        fork.step(reply)
        reply = SILENT
        if fork.over or not fork.human.busy:
            break
    return fork, list(fork.world.history[len(episode.world.history) :])


def _is_on_course(episode: Episode) -> bool:
    """Whether the job under way does nothing but steps that are still to do."""
    if not isinstance(episode.human, LiteralHuman):
        held, step = episode.world.held, Plan(episode).next_step()
        return not (held and step and step.index is None)
    fork, moves = _outcome(episode, SILENT)
    steps = [step.command for step in Plan(episode).steps]
    repair = Plan(episode).next_step()
    wanted = _effects([*steps, *([repair.command] if repair else ())], ())
    return not broken_for_good(fork) and all(move in wanted for move in _effects(moves, ()))
