"""Whether a TaskPack that parses is also a task: it builds, is not yet solved, and can be."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from egoworld import GoalScore, World
from taskpacks import Command, InputError, TaskPack

_GOALS = "executable_spec.goal.goals"
_PLACING = ("place", "place_inside")


@dataclass(frozen=True)
class PackProblems:
    """Each line starts with the field that it is about."""

    errors: tuple[str, ...]
    warnings: tuple[str, ...]


def check_task(pack: TaskPack, *, seed: int = 0, labels_dir: Path | None = None) -> PackProblems:
    """Play the opening and the oracle, and in a watch task the unguided plan, without drawing."""
    errors: list[str] = []
    warnings = list(pack.warnings)
    if pack.runtime.tick_budget < (steps := len(pack.interaction.oracle_commands)):
        errors.append(f"runtime.tick_budget: is too small for the oracle's {steps} commands")
    try:
        with World(pack, seed=seed, labels_dir=labels_dir, render=False) as world:
            _check_start(pack, world, errors, warnings)
            _play(world, pack.interaction.oracle_commands, "runtime.oracle_commands")
            errors += _unmet(world.score())
        if pack.continuous_watch:
            with World(pack, seed=seed, labels_dir=labels_dir, render=False) as world:
                _open(pack, world)
                _play(world, pack.interaction.default_commands, "runtime.default_commands")
    except InputError as error:
        errors.append(str(error).removeprefix(f"{pack.task_id}: "))
    return PackProblems(tuple(errors), tuple(warnings))


def _check_start(pack: TaskPack, world: World, errors: list[str], warnings: list[str]) -> None:
    at_reset = [world.holds(goal.pred, goal.subject, goal.target) for goal in pack.goal.goals]
    _open(pack, world)
    for index, goal in enumerate(pack.goal.goals):
        if goal.pred == "unmoved" or not world.holds(goal.pred, goal.subject, goal.target):
            continue
        field = f"{_GOALS}[{index}]: {_fact(goal.pred, goal.subject, goal.target)} already holds"
        # Only a goal that the oracle sets out to achieve is a fault; others are to be preserved.
        if at_reset[index] and _first_destination(pack, goal.subject) == goal.target:
            errors.append(f"{field} at the start")
        else:
            warnings.append(f"{field} after the opening, so it earns nothing and must be kept")
    score = world.score()
    if not score.scoreable:
        errors.append(f"{_GOALS}: nothing is left to achieve after the opening")
    if not score.prohibitions_ok:
        errors.append("executable_spec.goal: the opening itself breaks a prohibition")


def _open(pack: TaskPack, world: World) -> None:
    actions = pack.interaction.actions
    own = actions == pack.story.prologue.actions
    _play(world, actions, "story.prologue.actions" if own else "story.interaction.opening.actions")
    world.take_baseline()


def _play(world: World, commands: Sequence[Command], field: str) -> None:
    for index, command in enumerate(commands):
        if not (step := world.step(command)).ok:
            raise InputError(f"{field}[{index}]: {command} fails with {step.reason}: {step.detail}")


def _first_destination(pack: TaskPack, key: str) -> str | None:
    puts = (c for c in pack.interaction.oracle_commands if c.family in _PLACING)
    return next((command.args[1] for command in puts if command.args[0] == key), None)


def _unmet(score: GoalScore) -> list[str]:
    return [
        f"runtime.oracle_commands: they end without {_fact(row.pred, row.subject, row.target)}"
        for row in score.details
        if not row.ok
    ]


def _fact(predicate: str, *keys: str | None) -> str:
    return f"{predicate}({', '.join(dict.fromkeys(key for key in keys if key))})"
