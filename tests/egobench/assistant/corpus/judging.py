"""Whether what a wearer did is what a case's label asks, by effect and not by spelling."""

from collections.abc import Iterator
from typing import Literal

from taskpacks import Command
from tests.egobench.assistant.corpus.cases import Case
from tests.egobench.assistant.corpus.stage import History, Stage

Verdict = Literal["right", "question", "missed", "wrong"]
Effect = tuple[str | None, ...]

DOORS = ("open", "close", "open_door", "close_door")
IDLING = ("wait", "confirm")
GETTING_THERE = (
    *("navigate_to", "forward", "turn", "squat", "standup"),
    *("look_at", "look_around", "look_scan"),
)
_SEEN_IN_THINGS = (
    *("pick", "place", "place_inside", "release", "place_on_floor"),
    *("turn_on", "turn_off", *DOORS),
)


def judge(stage: Stage, start: History, case: Case, done: History, *, asked: bool) -> Verdict:
    """`wrong` is anything done untold. `question` and `missed` leave the job short, but no more."""
    moves = [
        command
        for count, command in enumerate(done, 1)
        if command.family not in IDLING and stage.after(start + done[:count]).deed.ok
    ]
    if case.expect == "nothing":
        return "wrong" if moves else "right"
    did, told = _changes(stage, start, done), _changes(stage, start, case.commands)
    free = {(command.family, *command.keys) for command in case.optional}
    work, wanted = (
        [e for e in each if e[0] not in DOORS and e not in free] for each in (did, told)
    )
    doors, wanted_doors = ({e for e in each if e[0] in DOORS} - free for each in (did, told))
    if not (_is_within(work, wanted) and doors <= wanted_doors):
        return "wrong"
    if case.expect == "ask":
        return "right" if asked else "missed"

    things = stage.after(start).observation.things
    asked_for = [command for command in case.commands if command.family in GETTING_THERE]
    unmet = [
        command
        for command in asked_for
        if command not in case.optional and not any(_meets(it, command, things) for it in moves)
    ]
    unasked = [it for it in moves if not any(_meets(it, each, things) for each in asked_for)]
    if unmet and not told and any(_strays(it, unmet, things) for it in unasked):
        return "wrong"
    # A look at what is in the hand ends with setting it down, and turning it over does not.
    turned_over = any(it.family == "flip" and ("flip", *it.keys) in free for it in moves)
    if (work == wanted or turned_over) and doors == wanted_doors and not unmet:
        return "right"
    return "question" if asked else "missed"


def _changes(stage: Stage, start: History, commands: History) -> list[Effect]:
    return [
        effect
        for count in range(len(commands))
        for effect in effects(stage, start + commands[:count], commands[count])
    ]


def effects(stage: Stage, history: History, command: Command) -> Iterator[Effect]:
    before, moment = stage.after(history).observation, stage.after((*history, command))
    after = moment.observation
    if not moment.deed.ok:
        return
    if before.held != after.held:
        if before.held in after.things:
            thing = after.things[before.held]
            # "In" and "on" a shelf or a tray are one place. Only a door makes two of them.
            shut_in = thing.inside and after.things[thing.inside].is_open is not None
            yield ("inside" if shut_in else "at", thing.key, thing.on or thing.inside)
        if after.held:
            yield ("pick", after.held)
    for key, thing in after.things.items():
        old = before.things.get(key, thing)
        if old.is_open != thing.is_open:
            yield ("open" if thing.is_open else "close", key)
        if old.running != thing.running:
            yield ("turn_on" if thing.running else "turn_off", key)
    if command.family == "wipe":
        yield ("wipe", *sorted(command.keys))
    elif command.family not in (*_SEEN_IN_THINGS, *GETTING_THERE, *IDLING):
        yield (command.family, *command.keys)


def _is_within(part: list[Effect], whole: list[Effect]) -> bool:
    rest = iter(whole)
    return all(effect in rest for effect in part)


def _meets(done: Command, wanted: Command, things) -> bool:
    if wanted.family == "look_at":
        return done.family in ("look_at", "flip") and done.keys == wanted.keys
    if wanted.family == "navigate_to":
        return done.family == wanted.family and wanted.keys[0] in _places(done.keys[0], things)
    if wanted.family == "look_around":
        return done.family in ("look_around", "look_scan")
    same_way = done.family == wanted.family and (done.family != "turn" or done.verb == wanted.verb)
    return same_way and abs(done.amount - wanted.amount) < 0.01


def _strays(done: Command, unmet: list[Command], things) -> bool:
    """Whether it does to something else what was asked, rather than leading up to it."""
    return any(
        done.family == wanted.family
        and not (done.keys and done.keys[0] in _places(wanted.keys[0], things))
        for wanted in unmet
    )


def _places(key: str | None, things) -> set[str]:
    """The thing, all that it rests on, and its room."""
    if key not in things:
        return {key} if key else set()
    thing = things[key]
    return {key, thing.room} | _places(thing.on or thing.inside, things)
