"""The fields of a suite's manifests, and of its rubric, that pin other files."""

from typing import Literal

from pydantic import Field

from taskpacks.json_files import Sha256
from taskpacks.schema.base import Block, TaskId, Text


class Pin(Block):
    path: Text
    sha256: Sha256


class ReleaseManifest(Block):
    release_version: str = ""
    frozen_artifacts: dict[str, Pin] = {}


class ManifestTask(Block):
    task_id: TaskId
    assigned_family: Text
    taskpack_path: Text
    taskpack_sha256: Sha256


class AssetsPin(Block):
    manifest_sha256: Sha256


class TaskManifest(Block):
    manifest_version: Literal["interactive-world-task-manifest/1.0"]
    tasks: tuple[ManifestTask, ...]
    interaction_openings: Pin | None = None
    assets: AssetsPin | None = None


class AssetManifest(Block):
    files: tuple[Pin, ...]


class RubricTask(Block):
    task_id: TaskId
    source_family: Text
    assigned_category: Text
    expected_taskpack_sha256: Sha256


class RuntimeIdentity(Block):
    interaction_openings_sha256: Sha256 | None = None
    asset_manifest_sha256: Sha256 | None = None


class Provenance(Block):
    runtime_identity: RuntimeIdentity = RuntimeIdentity()


class RubricPins(Block):
    benchmark_id: Text
    tasks: tuple[RubricTask, ...] = Field(min_length=1)
    provenance: Provenance = Provenance()
