"""The tasks of an evaluation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from taskpacks import Family, InputError, TaskPack, load_taskpack
from taskpacks.release import read_release

USUAL_CATEGORY: dict[Family, str] = {
    "ASK": "Decision",
    "FIND": "Finding",
    "GUIDE": "Guidance",
    "NARRATE": "Accessibility",
    "ORCHESTRATE": "Planning",
    "WATCH": "Prevention",
}


@dataclass(frozen=True)
class Task:
    pack: TaskPack
    category: str
    labels_dir: Path | None = None

    @property
    def task_id(self) -> str:
        return self.pack.task_id


def read_suite(directory: Path, warn: Callable[[str], None] = lambda _: None) -> list[Task]:
    """Every task that can be played, which in a partial release is not all."""
    release = read_release(directory, partial=True)
    tasks = [
        Task(task.pack, task.category, release.labels_dir)
        for task in release.tasks
        if task.pack and task.pack.has_opening
    ]
    if not tasks:
        raise InputError(f"{directory}: has no task to play. {' '.join(release.missing)}")
    for gap in (*release.missing, *release.warnings):
        warn(gap)
    return tasks


def read_pack(path: Path, openings: Path | None) -> Task:
    pack = load_taskpack(path, openings=openings)
    pack.require_opening()
    nearby = (folder / "assets" / "labels" for folder in path.resolve().parents[:3])
    labels_dir = next((folder for folder in nearby if folder.is_dir()), None)
    return Task(pack, USUAL_CATEGORY[pack.family], labels_dir)


def select(tasks: Sequence[Task], task_ids: Sequence[str], categories: Sequence[str]) -> list[Task]:
    """The named tasks and those of the named categories. With neither, all."""
    ids = _known("--task-id", task_ids, [task.task_id for task in tasks])
    kinds = _known("--category", categories, sorted({task.category for task in tasks}))
    return [
        task
        for task in tasks
        if not (ids or kinds) or task.task_id in ids or task.category in kinds
    ]


def _known(flag: str, asked: Sequence[str], known: Sequence[str]) -> set[str]:
    spelling = {name.casefold(): name for name in known}
    names = [name.strip() for given in asked for name in given.split(",")]
    for name in names:
        if name.casefold() not in spelling:
            nearest = get_close_matches(name, known, n=6, cutoff=0)
            raise InputError(f"{flag} {name}: not among the tasks. Nearest: {', '.join(nearest)}")
    return {spelling[name.casefold()] for name in names}
