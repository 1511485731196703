"""Process requirements: what had to be done, left undone, or done in order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from egobench.assistant.outcome import GoalResult
from egoworld.statements import state_forbidden, state_required
from taskpacks import Command, TaskPack


def fulfils(done: Command, wanted: Command, *, watch: bool) -> bool:
    """Whether a command that ran counts as the one that a contract names."""
    if _verb(done) != _verb(wanted):
        return False
    if wanted.family == "wipe":
        return sorted(done.args) == sorted(wanted.args)
    if wanted.family not in ("place", "place_inside"):
        return (done.args, done.amount) == (wanted.args, wanted.amount) or (
            wanted.family == "wait" and wanted.scalar is None
        )
    may_omit = watch == (wanted.family == "place_inside")
    return done.keys == wanted.keys and all(
        asked is None or given == asked or (given is None and may_omit)
        for given, asked in ((done.space, wanted.space), (done.place_spot, wanted.place_spot))
    )


def _verb(command: Command) -> str:
    return "PutOn" if command.verb == "Put" else command.verb


def process_results(pack: TaskPack, history: Sequence[Command]) -> Iterator[GoalResult]:
    """`history` holds the episode's successful commands, without a prologue's."""
    contract = pack.interaction.completion_contract
    watch = pack.family == "WATCH"

    def times(wanted: Command) -> list[int]:
        return [n for n, done in enumerate(history) if fulfils(done, wanted, watch=watch)]

    def result(text: str, ok: bool) -> GoalResult:
        return GoalResult(kind="process", text=text, ok=ok)

    required = (replace(each, verb=_verb(each)) for each in contract.required_successful_commands)
    for wanted, count in Counter(required).items():
        repeats = f" ({count} times)" if count > 1 else ""
        yield result(state_required(pack, wanted) + repeats, len(times(wanted)) >= count)
    for banned in contract.forbidden_successful_commands:
        yield result(state_forbidden(pack, banned), not times(banned))
    for sequence in contract.required_command_sequences:
        rest = iter(history)
        in_order = all(any(fulfils(done, step, watch=watch) for done in rest) for step in sequence)
        yield result(state_required(pack, *sequence), in_order)
    for rule in contract.forbidden_before:
        early, needed = times(rule.command), times(rule.prerequisite)
        yield result(
            state_forbidden(pack, rule.command, until=rule.prerequisite),
            not early or (bool(needed) and needed[0] < early[0]),
        )


def broken_rules(pack: TaskPack, history: Sequence[Command]) -> Iterator[str]:
    """The prohibitions that have been broken, which nothing later can undo."""
    contract = pack.interaction.completion_contract
    watch = pack.family == "WATCH"
    for number, done in enumerate(history):
        if any(fulfils(done, it, watch=watch) for it in contract.forbidden_successful_commands):
            yield state_forbidden(pack, done)
        for rule in contract.forbidden_before:
            if fulfils(done, rule.command, watch=watch) and not any(
                fulfils(earlier, rule.prerequisite, watch=watch) for earlier in history[:number]
            ):
                yield state_forbidden(pack, done, until=rule.prerequisite)
