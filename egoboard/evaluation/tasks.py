"""The tasks of an evaluation or an environment."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from egobench.assistant.scenarios import SUITES, Suite
from egobench.assistant.scenarios.authoring import Draft
from egobench.assistant.scenarios.compiler import compile_pack
from egoboard.draws import draws_of
from taskpacks import Family, InputError, TaskPack, digest_of, load_taskpack
from taskpacks.release import read_release

USUAL_CATEGORY: dict[Family, str] = {
    "ASK": "Decision",
    "FIND": "Finding",
    "GUIDE": "Guidance",
    "NARRATE": "Accessibility",
    "ORCHESTRATE": "Planning",
    "WATCH": "Prevention",
}
MOST_DRAWS = 100

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Task:
    pack: TaskPack
    category: str
    scenario: str
    """What intervals group it by. A task of no scenario stands alone, under its id."""
    level: int | None = None
    """From 1."""
    draw: int = 1
    labels_dir: Path | None = None

    @property
    def task_id(self) -> str:
        return self.pack.task_id

    @property
    def text(self) -> str:
        return self.pack.text

    @property
    def opening(self) -> dict[str, Any] | None:
        return self.pack.opening

    @property
    def digest(self) -> str:
        return digest_of([self.pack.digest, self.pack.opening])

    @property
    def tick_budget(self) -> int:
        return self.pack.runtime.tick_budget

    @classmethod
    def of_draft(cls, draft: Draft, draw: int = 1) -> "Task":
        scenario = draft.scenario
        return cls(compile_pack(draft), scenario.category, scenario.name, draft.level + 1, draw)

    @classmethod
    def of_pack(cls, pack: TaskPack, category: str, labels_dir: Path | None) -> "Task":
        lineage = pack.document().get("lineage")
        match lineage:
            case {"scenario": str(scenario), "level": int(level)}:
                return cls(pack, category, scenario, level, labels_dir=labels_dir)
        return cls(pack, category, pack.task_id, labels_dir=labels_dir)


def suite_tasks(
    suite: str,
    task_ids: Sequence[str] = (),
    categories: Sequence[str] = (),
    draws: int = 1,
    warn: Warn = lambda _: None,
) -> list[Task]:
    """The chosen tasks of a generated suite, by its name, or of a suite's folder."""
    if suite in SUITES:
        return list(_drawn(SUITES[suite], task_ids, categories, draws))
    if not Path(suite).is_dir():
        raise InputError(f"The suite should be {', '.join(SUITES)} or a folder, not {suite}")
    if draws > 1:
        raise InputError(f"Only a generated suite has more than one draw: {', '.join(SUITES)}")
    return select(read_suite(Path(suite), warn), task_ids, categories)


def _drawn(
    suite: Suite, task_ids: Sequence[str], categories: Sequence[str], draws: int
) -> Iterator[Task]:
    """The public draw, then others that are the same for everybody, so that runs compare.

    A task's id chooses its slot in every draw.
    """
    public = suite.drafts()
    chosen = choose([(it.task_id, it.scenario.category) for it in public], task_ids, categories)
    for first in itertools.compress(public, chosen):
        drafts = itertools.islice(draws_of(first.scenario, first.level, suite.public_seed), draws)
        yield from (Task.of_draft(draft, draw) for draw, draft in enumerate(drafts, 1))


def read_suite(directory: Path, warn: Warn = lambda _: None) -> list[Task]:
    """Every task that can be played, which in a partial copy is not all."""
    release = read_release(directory, partial=True)
    tasks = [
        Task.of_pack(task.pack, task.category, release.labels_dir)
        for task in release.tasks
        if task.pack and task.pack.has_opening
    ]
    if not tasks:
        raise InputError(f"{directory}: has no task to play. {' '.join(release.missing)}")
    for gap in (*release.missing, *release.warnings):
        warn(gap)
    return tasks


def read_pack(path: Path, openings: Path | None = None) -> Task:
    pack = load_taskpack(path, openings=openings)
    pack.require_opening()
    nearby = (folder / "assets" / "labels" for folder in path.resolve().parents[:3])
    labels_dir = next((folder for folder in nearby if folder.is_dir()), None)
    return Task.of_pack(pack, USUAL_CATEGORY[pack.family], labels_dir)


def select(tasks: Sequence[Task], task_ids: Sequence[str], categories: Sequence[str]) -> list[Task]:
    """The named tasks and those of the named categories. With neither, all."""
    chosen = choose([(task.task_id, task.category) for task in tasks], task_ids, categories)
    return list(itertools.compress(tasks, chosen))


def choose(
    tasks: Sequence[tuple[str, str]], task_ids: Sequence[str], categories: Sequence[str]
) -> list[bool]:
    ids = _known("task", task_ids, [task_id for task_id, _ in tasks])
    kinds = _known("category", categories, sorted({category for _, category in tasks}))
    return [not (ids or kinds) or name in ids or category in kinds for name, category in tasks]


def _known(what: str, asked: Sequence[str], known: Sequence[str]) -> set[str]:
    spelling = {name.casefold(): name for name in known}
    names = [name.strip() for given in asked for name in given.split(",")]
    for name in names:
        if name.casefold() not in spelling:
            nearest = ", ".join(get_close_matches(name, known, n=6, cutoff=0))
            raise InputError(f"The {what} {name} is not among the tasks. Nearest: {nearest}")
    return {spelling[name.casefold()] for name in names}
