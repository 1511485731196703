"""Which task an environment plays next."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from egobench.assistant.scenarios import SUITES, Suite
from egoboard.draws import level_index
from egoboard.evaluation.tasks import Task, read_pack, select, suite_tasks
from taskpacks import InputError

T = TypeVar("T")
OPTIONS = ("task_id", "scenario", "level")


class TaskSampler:
    """Endless fresh tasks of a generated suite, or the tasks of a fixed suite or a file."""

    def __init__(self, suite: str, taskpack: Path | None) -> None:
        self._suite = suite
        self._fixed: list[Task] = []
        if taskpack:
            self._fixed = [read_pack(taskpack)]
        elif suite not in SUITES or SUITES[suite].fixed:
            self._fixed = suite_tasks(suite)

    def draw(self, rng: np.random.Generator, options: Mapping[str, Any]) -> Task:
        for name in options.keys() - OPTIONS:
            raise InputError(f"{name!r} is not an option. They are: {', '.join(OPTIONS)}")
        task_id, scenario, level = map(options.get, OPTIONS)
        if self._fixed:
            tasks = select(self._fixed, [] if task_id is None else [str(task_id)], ())
        elif task_id is not None:
            tasks = suite_tasks(self._suite, [str(task_id)])
        else:
            return _fresh(SUITES[self._suite], rng, scenario, level)
        tasks = [
            it for it in tasks if scenario in (None, it.scenario) and level in (None, it.level)
        ]
        if not tasks:
            raise InputError(f"No task fits {dict(options)}")
        return _pick(rng, tasks)


def _fresh(suite: Suite, rng: np.random.Generator, name: str | None, level: int | None) -> Task:
    scenario = _pick(rng, suite.scenarios) if name is None else suite.scenario(name)
    index = _pick(rng, suite.levels) if level is None else level_index(suite, level)
    public = scenario.draft(suite.public_seed, index)
    while True:
        # Seeds of their own kind, so that no training task is one of an evaluation's draws.
        draft = scenario.draft(f"environment/{rng.bytes(16).hex()}", index)
        if draft.task_id != public.task_id:
            return Task.of_draft(draft)


def _pick(rng: np.random.Generator, items: Sequence[T]) -> T:
    return items[int(rng.integers(len(items)))]
