"""TaskPacks as InteractiveWorld's API presents them, singly and by catalog."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from egoworld.api.errors import TaskCatalogError, TaskNotFoundError, TaskValidationError
from taskpacks import InputError, TaskPack, load_taskpack, parse_taskpack, pretty_json
from taskpacks.release import read_release

RELEASE_VARIABLE = "EGOBOARD_RELEASE_DIR"


@dataclass(frozen=True)
class TaskSpec:
    pack: TaskPack
    labels_dir: Path | None = None
    source: str = "the TaskPack"

    @classmethod
    def load(
        cls,
        path: Path | str,
        *,
        expected_sha256: str | None = None,
        expected_task_id: str | None = None,
    ) -> Self:
        """Label images are looked for where InteractiveWorld keeps them, relative to the pack."""
        try:
            pack = load_taskpack(path)
        except InputError as error:
            raise TaskValidationError(str(error)) from error
        if (
            expected_sha256
            and pack.sha256 != f"sha256:{expected_sha256.lower().removeprefix('sha256:')}"
        ):
            raise TaskValidationError(f"{path}: has {pack.sha256}, not {expected_sha256}")
        if expected_task_id and pack.task_id != expected_task_id:
            raise TaskValidationError(f"{path}: task_id: is {pack.task_id}, not {expected_task_id}")
        nearby = (folder / "assets" / "labels" for folder in Path(path).resolve().parents[:3])
        return cls(pack, next(filter(Path.is_dir, nearby), None), str(path))

    @classmethod
    def from_mapping(cls, taskpack: Mapping[str, Any]) -> Self:
        try:
            return cls(parse_taskpack(pretty_json(dict(taskpack)), source=cls.source))
        except ValueError as error:
            raise TaskValidationError(str(error)) from error

    @property
    def task_id(self) -> str:
        return self.pack.task_id

    @property
    def scene(self) -> str:
        return self.pack.world.scene

    @property
    def source_sha256(self) -> str:
        return self.pack.sha256

    @property
    def taskpack_digest(self) -> str:
        return self.pack.digest

    @property
    def preparation_mode(self) -> str:
        return self.pack.runtime.public_preparation.mode

    @property
    def taskpack(self) -> dict[str, Any]:
        return self.pack.document()


@dataclass(frozen=True)
class TaskInfo:
    task_id: str
    category: str
    source_family: str
    scene: str


class TaskCatalog:
    """The playable tasks of InteractiveWorld or of a suite, given its folder or its manifest."""

    def __init__(self, manifest_path: Path | str) -> None:
        path = Path(manifest_path).resolve()
        root = path.parent.parent.parent if path.is_file() else path
        try:
            self._release = read_release(root, partial=True)
        except InputError as error:
            raise TaskCatalogError(str(error)) from error

    @classmethod
    def bundled(cls) -> Self:
        """InteractiveWorld's tasks cannot be bundled, so this reads the checkout that you name."""
        if not (folder := os.environ.get(RELEASE_VARIABLE)):
            raise TaskCatalogError(
                f"set {RELEASE_VARIABLE} to a checkout of InteractiveWorld, or to a generated suite"
            )
        return cls(folder)

    def list(
        self, category: str | None = None, source_family: str | None = None
    ) -> tuple[TaskInfo, ...]:
        return tuple(
            TaskInfo(task.task_id, task.category, task.pack.family, task.pack.world.scene)
            for task in self._release.tasks
            if task.pack
            and (category or task.category).lower() == task.category.lower()
            and (source_family or task.pack.family).upper() == task.pack.family
        )

    def get(self, task_id: str) -> TaskSpec:
        for task in self._release.tasks:
            if task.task_id == task_id and task.pack:
                return TaskSpec(task.pack, self._release.labels_dir, task_id)
        raise TaskNotFoundError(f"{self._release.root} has no TaskPack for {task_id!r}")
