"""Frames and actions for training a world model, from the tasks' own rooms and proposals."""

from dataclasses import dataclass

from egobench.world_model import planner
from egobench.world_model.actions import Plan
from egobench.world_model.episode import make_environment
from egobench.world_model.images import Pixels
from egobench.world_model.tasks import LEVELS, ROOMS, Suite, Task

ACTIONS = 24


@dataclass(frozen=True)
class Trajectory:
    actions: Plan
    frames: list[Pixels]
    """The first view, and then one after each action."""


def training_task(suite: Suite, seed: int, number: int) -> Task:
    """Any first few are spread over kinds and rooms. No seed gives a task that is ever scored."""
    rest, kind = divmod(number, len(suite.kinds))
    room, level = ROOMS[rest % len(ROOMS)], LEVELS[rest % len(LEVELS)]
    slot = Task(kind=suite.kinds[kind], room=room, level=level, seed=0)
    return slot.drawn(f"training/{seed}/{number}")


def record(task: Task, side: int) -> Trajectory:
    """What the planner does with no world model, without stopping at the goal."""
    world = make_environment(task, side)
    prefixes = (planner.propose(task, n, 1)[0][: task.rules.executes] for n in range(ACTIONS))
    actions = tuple(action for prefix in prefixes for action in prefix)[:ACTIONS]
    return Trajectory(actions, [world.frame(world.start), *world.rollout(world.start, actions)])
