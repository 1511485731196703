"""Read a suite in InteractiveWorld's layout, whole or partial."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from taskpacks.errors import InputError
from taskpacks.json_files import ModelT, parse_json, sha256_of, validate
from taskpacks.pack import Openings, parse_taskpack
from taskpacks.release import layout
from taskpacks.release.layout import Release, ReleaseTask, UnreadPack
from taskpacks.release.manifests import (
    AssetManifest,
    ManifestTask,
    ReleaseManifest,
    RubricPins,
    RubricTask,
    TaskManifest,
)
from taskpacks.release.pins import PinnedFiles, resaving_cause, verify


def read_release(directory: Path | str, *, partial: bool = False, name: str = "") -> Release:
    """`partial` tolerates absent files and a cut openings file, but never a wrong TaskPack.

    `name` is the folder's name in messages.
    """
    files = PinnedFiles(_find_root(Path(directory), name or str(directory)), partial)
    rubric_bytes = files.read(layout.RUBRIC) or b""
    frozen = _parse(ReleaseManifest, files.read(layout.RELEASE_MANIFEST), layout.RELEASE_MANIFEST)
    if frozen:
        _verify_frozen(files, frozen)
    rubric = validate(
        RubricPins, parse_json(rubric_bytes, source=layout.RUBRIC), source=layout.RUBRIC
    )
    manifest = _parse(TaskManifest, files.read(layout.TASK_MANIFEST), layout.TASK_MANIFEST)
    if manifest is None:
        files.lacks(f"{layout.TASK_MANIFEST} is missing")
    rows = _manifest_rows(manifest, rubric)
    openings = _read_openings(files, manifest, rubric)
    label_hashes = _read_labels(files, manifest, rubric)
    by_id = rubric.benchmark_id == layout.INTERACTIVEWORLD
    tasks = tuple(
        _read_task(files, entry, rows.get(entry.task_id), openings, label_hashes, by_id=by_id)
        for entry in rubric.tasks
    )
    _note_gaps(files, tasks)
    return Release(
        root=files.root,
        name=rubric.benchmark_id,
        version=frozen.release_version if frozen else "",
        tasks=tasks,
        rubric=rubric_bytes,
        label_hashes=label_hashes,
        missing=tuple(files.missing),
    )


def _find_root(directory: Path, name: str) -> Path:
    """An unpacked archive usually wraps the suite in one folder."""
    if not directory.is_dir():
        raise InputError(f"{name}: no such folder")
    if (directory / layout.RUBRIC).is_file():
        return directory
    match list(directory.glob(f"*/{layout.RUBRIC}")):
        case [rubric]:
            return rubric.parents[2]
    raise InputError(f"{name}: not a suite in InteractiveWorld's layout: it has no {layout.RUBRIC}")


def _parse(model: type[ModelT], data: bytes | None, name: str) -> ModelT | None:
    return None if data is None else validate(model, parse_json(data, source=name), source=name)


def _verify_frozen(files: PinnedFiles, frozen: ReleaseManifest) -> None:
    for pin in frozen.frozen_artifacts.values():
        data = files.read(pin.path)
        if data is None:
            files.lacks(f"{pin.path} is missing")
        elif pin.path in (layout.OPENINGS, layout.TASK_MANIFEST):
            _verify_unless_cut(files, pin.path, data, pin.sha256, layout.RELEASE_MANIFEST)
        else:
            verify(pin.path, data, pin.sha256, pinned_by=layout.RELEASE_MANIFEST)


def _verify_unless_cut(
    files: PinnedFiles, name: str, data: bytes, pin: str | None, pinned_by: str
) -> None:
    if pin is None or sha256_of(data) == pin:
        return
    if resaving_cause(data, pin):
        verify(name, data, pin, pinned_by=pinned_by)
    files.lacks(f"{name} is cut or changed: it does not match its hash in {pinned_by}")


def _manifest_rows(manifest: TaskManifest | None, rubric: RubricPins) -> dict[str, ManifestTask]:
    rows = manifest.tasks if manifest else ()
    for name, ids in (
        (layout.RUBRIC, [entry.task_id for entry in rubric.tasks]),
        (layout.TASK_MANIFEST, [row.task_id for row in rows]),
    ):
        if repeated := [task_id for task_id, count in Counter(ids).items() if count > 1]:
            raise InputError(f"{name}: tasks: {repeated[0]} is listed twice")
    pinned = {entry.task_id for entry in rubric.tasks}
    if unknown := [row.task_id for row in rows if row.task_id not in pinned]:
        raise InputError(f"{layout.RUBRIC}: has no entry for {_some(unknown)}")
    return {row.task_id: row for row in rows}


def _read_openings(
    files: PinnedFiles, manifest: TaskManifest | None, rubric: RubricPins
) -> dict[str, dict[str, Any]]:
    pin = manifest.interaction_openings if manifest else None
    pins = {
        layout.TASK_MANIFEST: pin.sha256 if pin else None,
        layout.RUBRIC: rubric.provenance.runtime_identity.interaction_openings_sha256,
    }
    data = files.read(layout.OPENINGS)
    if data is None and any(pins.values()):
        files.lacks(f"{layout.OPENINGS} is missing")
    for pinned_by, sha256 in pins.items() if data is not None else ():
        _verify_unless_cut(files, layout.OPENINGS, data or b"", sha256, pinned_by)
    openings = _parse(Openings, data, layout.OPENINGS)
    return openings.tasks if openings else {}


def _read_labels(
    files: PinnedFiles, manifest: TaskManifest | None, rubric: RubricPins
) -> dict[str, str]:
    """The hash of each label image that is present, by its name under the labels folder."""
    pins = {
        layout.TASK_MANIFEST: manifest.assets.manifest_sha256
        if manifest and manifest.assets
        else None,
        layout.RUBRIC: rubric.provenance.runtime_identity.asset_manifest_sha256,
    }
    data = files.read(layout.ASSET_MANIFEST)
    if data is None:
        if any(pins.values()):
            files.lacks(f"{layout.ASSET_MANIFEST} is missing")
        return {}
    for pinned_by, sha256 in pins.items():
        verify(layout.ASSET_MANIFEST, data, sha256, pinned_by=pinned_by)
    name = layout.ASSET_MANIFEST
    hashes, absent = {}, []
    for pin in validate(AssetManifest, parse_json(data, source=name), source=name).files:
        path = f"{layout.LABELS}/{pin.path}"
        if (image := files.read(path)) is None:
            absent.append(path)
            continue
        verify(path, image, pin.sha256, pinned_by=name)
        hashes[pin.path] = pin.sha256
    if absent:
        files.lacks(f"Missing label images: {_some(absent)}")
    return hashes


def _read_task(
    files: PinnedFiles,
    entry: RubricTask,
    row: ManifestTask | None,
    openings: dict[str, dict[str, Any]],
    label_hashes: dict[str, str],
    *,
    by_id: bool,
) -> ReleaseTask:
    """`by_id` says that Isaac Sim plays its own copy, so we need not be able to read the pack."""
    task_id, category, pin = entry.task_id, entry.assigned_category, entry.expected_taskpack_sha256
    usual_path = f"taskpacks/{category.lower()}/{task_id}.taskpack.json"
    name = f"{layout.TASKS}/{row.taskpack_path if row else usual_path}"
    data = files.read(name)
    if data is not None:
        verify(name, data, pin, pinned_by=layout.RUBRIC)
    if row and row.taskpack_sha256 != pin:
        raise InputError(f"{name}: {layout.TASK_MANIFEST} and {layout.RUBRIC} pin different hashes")
    if data is None:
        return ReleaseTask(task_id, category, entry.source_family, pin)
    try:
        pack = parse_taskpack(data, source=name, opening=openings.get(task_id))
    except InputError as error:
        if not by_id:
            raise
        problem = str(error).splitlines()[0].removeprefix(f"{name}: ")
        unread = UnreadPack(data.decode(errors="replace"), openings.get(task_id), problem)
        return ReleaseTask(task_id, category, entry.source_family, pin, unread=unread)
    if (pack.task_id, pack.family) != (task_id, entry.source_family):
        raise InputError(
            f"{name}: is the {pack.family} task {pack.task_id}, "
            f"but the rubric lists the {entry.source_family} task {task_id}"
        )
    images = {
        image: files.root / layout.LABELS / image
        for image in pack.image_names
        if image in label_hashes
    }
    return ReleaseTask(task_id, category, entry.source_family, pin, pack, images)


def _note_gaps(files: PinnedFiles, tasks: Sequence[ReleaseTask]) -> None:
    if packless := [task.task_id for task in tasks if not (task.pack or task.unread)]:
        files.lacks(f"{len(packless)} of {len(tasks)} TaskPacks are missing: {_some(packless)}")
    if unopened := [task.task_id for task in tasks if task.pack and not task.pack.has_opening]:
        files.lacks(f"Openings are missing for {_some(unopened)}")
    if unlabelled := [task.task_id for task in tasks if _lacks_images(task)]:
        files.lacks(f"Label images are missing for {_some(unlabelled)}")


def _lacks_images(task: ReleaseTask) -> bool:
    return task.pack is not None and len(task.label_images) < len(task.pack.image_names)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more
