"""A run's verdicts as InteractiveWorld's evidence files."""

import io
import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage

from rubric import evidence_files, prepare_evidence
from taskpacks import InputError, pretty_json, sha256_of
from taskpacks.json_files import read_limited
from webapp.accounts.access import Actor, has_role
from webapp.accounts.models import Role
from webapp.catalog.models import Engine
from webapp.core.errors import Refusal
from webapp.runs.access import can_manage
from webapp.runs.models import Run
from webapp.transfers.selectors import rubric_of
from webapp.transfers.services.verdicts import digest_in

ADJUDICATED = "evidence/adjudicated"
BATCH = "evidence/score-batch.json"


@dataclass
class Export:
    files: dict[str, bytes] = field(default_factory=dict)
    raw_runs: dict[str, str] = field(default_factory=dict)
    """The stored tar of each hosted episode's own run directory, by task."""
    digests: set[str] = field(default_factory=set)
    """The `run_evidence_sha256` of each episode."""
    reviewed: int = 0
    pending: int = 0


def export_run(actor: Actor, run: Run) -> Export:
    board = run.board
    if actor is not None and not can_manage(actor, run):
        raise PermissionDenied("Only the run's owner or an admin can download its evidence.")
    if actor is not None and board.suite.hidden and not has_role(actor, Role.CURATOR):
        raise PermissionDenied("A hidden suite's evidence would disclose its tasks.")
    if board.suite.is_release and board.engine != Engine.ISAAC:
        raise Refusal("A rehearsal is not a run of InteractiveWorld, so it has no evidence for it.")

    if not run.track.is_reviewed:
        raise Refusal("This board has no rubric, so its runs have no evidence to judge.")

    export, batch = Export(), []
    episodes = run.episodes.select_related("task", "attempt").defer("task__pack_text")
    for episode in episodes.prefetch_related("scores"):
        if not (attempt := episode.attempt) or not (result := attempt.result):
            continue
        evidence = prepare_evidence(
            episode.task.rubric,
            # The built-in engine writes none of InteractiveWorld's files, so its record stands in.
            run_evidence_sha256=result.run_evidence_sha256
            or sha256_of(attempt.result_text.encode()),
            validity=result.validity,
            native=dict(result.native),
        )
        if episode.rubric_pass is None:
            export.pending += 1
        else:
            evidence = evidence.filled(episode.criteria_values)
            export.files[f"{ADJUDICATED}/{evidence.task_id}.json"] = evidence.to_bytes()
            export.reviewed += 1
        batch.append(evidence.to_json())
        export.digests.add(evidence.run_evidence_sha256)
        if result.raw_archive:
            export.raw_runs[evidence.task_id] = attempt.object_name(result.raw_archive)
    if not batch:
        raise Refusal("This run has no valid episode yet.")
    export.files[BATCH] = pretty_json(batch)
    if not board.suite.is_release:
        export.files["evidence/rubric.json"] = pretty_json(rubric_of(board.suite).to_json())
    return export


def write_export(export: Export, folder: Path, *, overwrite: bool) -> None:
    """Each hosted episode's run directory is unpacked to `runs/<task>/`."""
    from sim_worker.release_run import unpack

    runs = {folder / "runs" / task: name for task, name in export.raw_runs.items()}
    taken = [
        *folder.glob(f"{ADJUDICATED}/*.json"),
        *(folder / name for name in export.files),
        *runs,
    ]
    if not overwrite and (path := next(filter(Path.exists, taken), None)):
        raise InputError(f"{path}: exists. Choose another --output-dir, or add --overwrite")
    for path, digest in _left_in_place(export, folder):
        if digest not in export.digests:
            raise InputError(f"{path}: is from another run. Choose another --output-dir")
    try:
        for name, data in export.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        # A run directory never changes, so one from an earlier export is left as it is.
        for path in (path for path in runs if not path.exists()):
            with default_storage.open(runs[path]) as stored, NamedTemporaryFile(dir=folder) as copy:
                shutil.copyfileobj(stored, copy)
                copy.flush()
                unpack(Path(copy.name), path, name=f"the run directory of {path.name}")
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


def _left_in_place(export: Export, folder: Path) -> Iterator[tuple[Path, str | None]]:
    """The evidence and run directories that this export would not replace, with their digests."""
    from sim_worker.release_run import read_run

    for path in evidence_files(folder / ADJUDICATED):
        replaced = f"{ADJUDICATED}/{path.name}" in export.files
        if not replaced and (digest := digest_in(read_limited(path))):
            yield path, digest
    for task in export.raw_runs:
        if (path := folder / "runs" / task).exists():
            episode = read_run(path).episodes.get(task)
            yield path, episode.row.run_evidence_sha256 if episode else None


class _Outbox(io.RawIOBase):
    """What `zipfile` has written since the last look."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: object, /) -> int:
        self.chunks.append(bytes(data))  # type: ignore[call-overload]
        return len(self.chunks[-1])

    def take(self) -> bytes:
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


def zip_chunks(export: Export) -> Iterator[bytes]:
    """The export as a streamed zip. Run directories stay tar files: a zip has no hard links."""
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        for name, data in export.files.items():
            archive.writestr(name, data, zipfile.ZIP_DEFLATED)
        for task, name in export.raw_runs.items():
            with (
                default_storage.open(name) as stored,
                archive.open(f"runs/{task}.tar", "w", force_zip64=True) as entry,
            ):
                for chunk in stored.chunks(2**20):
                    entry.write(chunk)
                    yield outbox.take()
    yield outbox.take()
