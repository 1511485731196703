"""Where a release keeps its files, and what reading them gives."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from taskpacks.json_files import digest_of, sha256_of
from taskpacks.pack import OPENINGS_FILE, TaskPack

RELEASE_MANIFEST = "release_manifest.json"
RUBRIC = "benchmark/evaluation/rubric.json"
TASKS = "benchmark/tasks"
TASK_MANIFEST = f"{TASKS}/manifest.json"
OPENINGS = f"{TASKS}/{OPENINGS_FILE}"
ASSET_MANIFEST = f"{TASKS}/assets/manifest.json"
LABELS = f"{TASKS}/assets/labels"


@dataclass(frozen=True)
class ReleaseTask:
    task_id: str
    category: str
    family: str
    sha256: str
    """The pinned hash of its TaskPack file."""
    pack: TaskPack | None = None
    """None when only the rubric knows the task: it can be reviewed, but not played."""
    label_images: dict[str, Path] = field(default_factory=dict)
    """The files of those of `pack.image_names` that are present."""

    @property
    def opening(self) -> dict[str, Any] | None:
        return self.pack.opening if self.pack else None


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
    def labels_dir(self) -> Path | None:
        return self.root / LABELS if self.label_hashes else None

    @property
    def identity(self) -> str:
        """A hash of all that was read: two releases that share it play and score alike."""
        present = {task.task_id: [task.sha256, task.opening] for task in self.tasks if task.pack}
        return digest_of(
            {"rubric": self.rubric_sha256, "tasks": present, "labels": self.label_hashes}
        )
