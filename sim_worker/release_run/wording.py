"""Commands and goals in plain words, for tasks whose pack we may not have."""

from contextlib import suppress

from egoworld.statements import state_fact
from egoworld.words import narrate
from sim_worker.messages import GoalResult
from sim_worker.release_run.records import GoalRow, TaskGoal
from taskpacks import Command, CommandError, TaskPack, parse_command


def read_command(text: str) -> Command | None:
    with suppress(CommandError):
        return parse_command(text)
    return None


def command_in_words(pack: TaskPack | None, text: str) -> str:
    command = read_command(text)
    return narrate(pack, command) if command else "Try something that is not an action"


def goal_results(pack: TaskPack | None, goal: TaskGoal) -> tuple[GoalResult, ...]:
    goals = [
        GoalResult(kind="goal", text=_in_words(pack, row), ok=row.ok) for row in goal.sub_goals
    ]
    points = [
        GoalResult(kind="point", id=row.id or "", text=_in_words(pack, row), ok=row.ok)
        for row in goal.verification_points
    ]
    return (*goals, *points)


def _in_words(pack: TaskPack | None, row: GoalRow) -> str:
    if row.description:
        return row.description
    if row.command:
        return command_in_words(pack, row.command)
    if not (row.pred and row.subject):
        return (row.label or row.id or row.kind or "goal").replace("_", " ").capitalize()
    negated = row.kind == "world_state_not"
    return state_fact(pack, row.pred.lower(), row.subject, row.target, negated=negated)
