"""Where InteractiveWorld keeps its files, and what reading them gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from taskpacks.json_files import digest_of, sha256_of
from taskpacks.pack import OPENINGS_FILE, TaskPack

INTERACTIVEWORLD = "InteractiveWorld-Balanced120"
"""The `benchmark_id` of the tasks that Isaac Sim plays by id."""

RELEASE_MANIFEST = "release_manifest.json"
RUBRIC = "benchmark/evaluation/rubric.json"
TASKS = "benchmark/tasks"
TASK_MANIFEST = f"{TASKS}/manifest.json"
OPENINGS = f"{TASKS}/{OPENINGS_FILE}"
ASSET_MANIFEST = f"{TASKS}/assets/manifest.json"
LABELS = f"{TASKS}/assets/labels"


@dataclass(frozen=True)
class UnreadPack:
    """One of InteractiveWorld's own packs that matches its pin, and that our schema refuses."""

    text: str = field(repr=False)
    opening: dict[str, Any] | None = field(repr=False)
    problem: str


@dataclass(frozen=True)
class ReleaseTask:
    task_id: str
    category: str
    family: str
    sha256: str
    """The pinned hash of its TaskPack file."""
    pack: TaskPack | None = None
    """None when its file is absent or `unread`. Such a task can still be reviewed."""
    label_images: dict[str, Path] = field(default_factory=dict)
    """The files of those of `pack.image_names` that are present."""
    unread: UnreadPack | None = None

    @property
    def opening(self) -> dict[str, Any] | None:
        file = self.pack or self.unread
        return file.opening if file else None


@dataclass(frozen=True)
class Release:
    root: Path
    name: str
    """The rubric's `benchmark_id`."""
    version: str
    """As `release_manifest.json` gives it, or empty. Different releases may share one."""
    tasks: tuple[ReleaseTask, ...]
    rubric: bytes = field(repr=False)
    label_hashes: dict[str, str] = field(repr=False)
    missing: tuple[str, ...] = ()
    """What a partial release lacks, a sentence each."""

    @property
    def rubric_sha256(self) -> str:
        return sha256_of(self.rubric)

    @property
    def complete(self) -> bool:
        return not self.missing

    @property
    def warnings(self) -> list[str]:
        return [
            f"{task.task_id} can't be played on the built-in engine: {task.unread.problem}"
            for task in self.tasks
            if task.unread
        ]

    @property
    def labels_dir(self) -> Path | None:
        return self.root / LABELS if self.label_hashes else None

    @property
    def identity(self) -> str:
        """A hash of all that was read: two releases that share it play and score alike."""
        present = {
            task.task_id: [task.sha256, task.opening]
            for task in self.tasks
            if task.pack or task.unread
        }
        return digest_of(
            {"rubric": self.rubric_sha256, "tasks": present, "labels": self.label_hashes}
        )
