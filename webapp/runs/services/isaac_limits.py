"""What InteractiveWorld's runner can't play, refused before a GPU is spent on finding that out."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError

from webapp.catalog.models import Engine, Task
from webapp.runs.models import Run

FEWEST_FRAMES = 4
"""A request must hold all the frames of one action."""


def check_caps(run: Run, tasks: Sequence[Task]) -> None:
    if run.board.engine != Engine.ISAAC:
        return
    if run.frame_cap < FEWEST_FRAMES:
        message = f"InteractiveWorld needs a frame cap of at least {FEWEST_FRAMES}."
        raise ValidationError({"frame_cap": message})
    if run.max_ticks is None or not tasks:
        return
    needed, name = max((_fewest_ticks(task), task.name) for task in tasks)
    if run.max_ticks < needed:
        message = (
            f"InteractiveWorld needs at least {needed} ticks for {name}, so that its Human can "
            "finish unprompted. Raise the tick cap, or leave the watch tasks out."
        )
        raise ValidationError({"max_ticks": message})


def oracle_can_play(task: Task) -> bool:
    """InteractiveWorld's scripted Human acts only when told to, so it never opens a watch task."""
    return task.family != "WATCH"


def _fewest_ticks(task: Task) -> int:
    if task.family != "WATCH" or (pack := task.pack) is None:
        return 0
    script = pack.interaction
    on_the_clock = (script.actions, script.utterances, script.watch_utterances)
    return len(script.default_commands) + pack.continuous_watch * sum(map(len, on_the_clock))
