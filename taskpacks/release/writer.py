"""Write a suite in InteractiveWorld's layout."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from taskpacks.errors import InputError
from taskpacks.json_files import parse_json, pretty_json, sha256_of, validate
from taskpacks.pack import OPENINGS_FILE, TaskPack
from taskpacks.release import layout
from taskpacks.release.manifests import RubricPins
from taskpacks.schema.world import is_inner_path


def write_release(
    directory: Path,
    *,
    rubric: bytes,
    packs: Iterable[TaskPack],
    label_images: Mapping[str, bytes] | None = None,
    version: str = "",
) -> None:
    """Write packs, their openings and the manifests that pin them. The rubric gives categories."""
    pins = validate(RubricPins, parse_json(rubric, source="rubric"), source="rubric")
    entries = {entry.task_id: entry for entry in pins.tasks}
    files: dict[str, bytes] = {}
    rows, openings = [], {}
    for pack in packs:
        entry = entries.get(pack.task_id)
        if entry is None or entry.expected_taskpack_sha256 != pack.sha256:
            raise InputError(f"{pack.task_id}: the rubric does not pin this TaskPack")
        path = f"taskpacks/{entry.assigned_category.lower()}/{pack.task_id}.taskpack.json"
        files[f"{layout.TASKS}/{path}"] = pack.text.encode()
        rows.append(
            {
                "task_id": pack.task_id,
                "assigned_family": entry.assigned_category,
                "source_family": pack.family,
                "taskpack_path": path,
                "taskpack_sha256": pack.sha256,
            }
        )
        if pack.opening is not None:
            openings[pack.task_id] = pack.opening

    images = sorted((label_images or {}).items())
    files |= {f"{layout.LABELS}/{name}": data for name, data in images}
    assets = [
        {"path": name, "sha256": sha256_of(data), "size_bytes": len(data)} for name, data in images
    ]
    pinned = {
        layout.RUBRIC: rubric,
        layout.ASSET_MANIFEST: pretty_json({"asset_root": "labels", "files": assets}),
        layout.OPENINGS: pretty_json(
            {"version": "taskpack-interaction-openings/2.1", "tasks": openings}
        ),
    }
    pinned[layout.TASK_MANIFEST] = pretty_json(_task_manifest(pins.benchmark_id, rows, pinned))
    files |= pinned
    files[layout.RELEASE_MANIFEST] = pretty_json(
        _release_manifest(pins.benchmark_id, version, pinned)
    )
    if outside := [name for name in files if not is_inner_path(name)]:
        raise InputError(f"{outside[0]}: leads outside the suite's folder")
    try:
        for name, data in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


def _task_manifest(
    name: str, rows: list[dict[str, str]], pinned: Mapping[str, bytes]
) -> dict[str, Any]:
    return {
        "manifest_version": "interactive-world-task-manifest/1.0",
        "release_id": name,
        "task_count": len(rows),
        "assigned_family_counts": Counter(row["assigned_family"] for row in rows),
        "source_family_counts": Counter(row["source_family"] for row in rows),
        "tasks": rows,
        "interaction_openings": {
            "path": OPENINGS_FILE,
            "sha256": sha256_of(pinned[layout.OPENINGS]),
        },
        "assets": {
            "manifest_path": "assets/manifest.json",
            "manifest_sha256": sha256_of(pinned[layout.ASSET_MANIFEST]),
        },
    }


def _release_manifest(name: str, version: str, pinned: Mapping[str, bytes]) -> dict[str, Any]:
    artifacts = {
        "task_manifest": layout.TASK_MANIFEST,
        "interaction_openings": layout.OPENINGS,
        "task_assets": layout.ASSET_MANIFEST,
        "evaluation_rubric": layout.RUBRIC,
    }
    return {
        "schema_version": "interactiveworld-release/1.0",
        "release_id": name,
        "release_version": version,
        "frozen_artifacts": {
            key: {"path": path, "sha256": sha256_of(pinned[path])}
            for key, path in artifacts.items()
        },
    }
