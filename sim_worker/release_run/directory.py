"""A run directory: its settings, and the result that counts for each task."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sim_worker.messages import Failure
from sim_worker.release_run.blame import failure_of
from sim_worker.release_run.files import MAX_FILE_BYTES, EpisodeFiles, RunFiles, is_desktop_litter
from sim_worker.release_run.records import EpisodeEvaluation, HumanRow, ResultRow, RunManifest
from taskpacks.errors import InputError
from taskpacks.json_files import parse_json, validate

MAX_WRAPPING_FOLDERS = 8
LOG_TAIL_CHARS = 20_000
LOG_LINE_BYTES = 1000

# Equal in a result row and its evaluation file.
_BOUND_FIELDS = (
    *("task_id", "tag", "taskpack_file_sha256", "taskpack_digest", "builder_spec_digest", "seed"),
    *("arm", "assistant_control", "assistant_backend", "assistant_model"),
    *("assistant_output_protocol", "human_backend", "human_model", "human_policy"),
    *("human_object_interface", "find_human_control", "ask_human_control"),
    *("watch_human_turn_guard", "native_taskpack_outcome", "validity_evidence"),
    "run_evidence_sha256",
)


@dataclass(frozen=True)
class RecordedEpisode:
    row: ResultRow
    files: EpisodeFiles
    bound: Mapping[str, Any]
    source: str
    """The row's file and line."""

    @property
    def task_id(self) -> str:
        return self.row.task_id

    @cached_property
    def failure(self) -> Failure | None:
        """Why the episode is void, if it is."""
        return failure_of(self.row, self._transcript)

    def _transcript(self) -> list[HumanRow]:
        try:
            return self.verify().transcript
        except InputError:  # a resumed run keeps the row, and replaces its files
            return []

    def verify(self) -> EpisodeEvaluation:
        """Check the files against the row and its digest, and return the evaluation."""
        files = self.files
        if files.digest() != self.row.run_evidence_sha256:
            raise InputError(
                f"{self.task_id}: the files {files.name(files.path('*'))} do not match "
                f"run_evidence_sha256 in {self.source}. One was changed, added or lost after "
                "the run: copy the directory again, with its hard links"
            )
        for path in (files.path("eval.json"), files.path("taskpack_eval.json")):
            document = files.json(path)
            evaluation = validate(EpisodeEvaluation, document, source=files.name(path))
            differing = [name for name in _BOUND_FIELDS if document.get(name) != self.bound[name]]
            differing += ["progress"] * (evaluation.task_goal.progress != self.row.progress)
            if differing:
                raise InputError(f"{self.source}: {differing[0]}: differs from {files.name(path)}")
        return evaluation


@dataclass(frozen=True)
class RunDirectory:
    root: Path
    manifest: RunManifest | None
    """None for the flat folder that `run_taskpack.sh` writes."""
    episodes: dict[str, RecordedEpisode]
    """By task id. Their files are not yet verified."""
    second_tries: frozenset[str] = frozenset()
    """Tasks that were played again after the model had failed them. The failure is what counts."""


def read_run(directory: Path) -> RunDirectory:
    """Only relative paths are followed, so the directory may come from another machine."""
    files = RunFiles(directory)
    episodes: dict[str, RecordedEpisode] = {}
    failed: dict[str, RecordedEpisode] = {}
    for results in _results_files(directory):
        last_rows = {}
        for episode in _read_rows(files, results):
            last_rows[episode.task_id] = episode
            if episode.failure and episode.failure.fault == "model":
                failed.setdefault(episode.task_id, episode)
        for task_id, episode in last_rows.items():
            episodes[task_id] = _the_one_that_counts(episodes.get(task_id), episode)
    path = directory / "run_manifest.json"
    manifest = files.model(RunManifest, path) if path.exists() else None
    second_tries = frozenset(task for task in failed if episodes[task] is not failed[task])
    return RunDirectory(directory, manifest, episodes | failed, second_tries)


def find_run(folder: Path, *, name: str) -> Path | None:
    """The one run directory with results at or under a folder, such as an unpacked archive."""
    level = [folder]
    for _ in range(MAX_WRAPPING_FOLDERS):
        runs = [path for path in level if _results_files(path)]
        if len(runs) > 1:
            names = ", ".join(path.relative_to(folder).as_posix() for path in runs[:5])
            raise InputError(f"{name}: holds {len(runs)} runs ({names}). Import one at a time")
        if runs:
            return runs[0]
        level = [
            path
            for parent in level
            for path in sorted(parent.glob("*/"))
            if not path.is_symlink() and not is_desktop_litter(path.name)
        ]
    return None


def worker_folders(directory: Path) -> list[Path]:
    return [directory, *sorted(directory.glob("workers/*/"))]


def log_tail(directory: Path, *other_logs: Path) -> str:
    """Long lines are cut: InteractiveWorld prints its whole result row after any traceback."""
    paths = [*sorted(directory.glob("workers/*/runner.log")), *other_logs]
    tails = []
    for path in paths:
        with path.open("rb") as log:
            lines = deque(map(_shortened, log), maxlen=500)
        text = b"\n".join(lines).decode(errors="replace").replace("\0", "")
        tails.append(text[-(LOG_TAIL_CHARS // len(paths) - 1) :])
    return "\n".join(tails).strip()


def _shortened(line: bytes) -> bytes:
    line, half = line.rstrip(), LOG_LINE_BYTES // 2
    return line if len(line) <= LOG_LINE_BYTES else b"%s ... %s" % (line[:half], line[-half:])


def _results_files(directory: Path) -> list[Path]:
    paths = (folder / "results.jsonl" for folder in worker_folders(directory))
    return [path for path in paths if path.is_file()]


def _read_rows(files: RunFiles, path: Path) -> Iterator[RecordedEpisode]:
    files.check(path)
    with path.open("rb") as results:
        # Rows are large, and may hold characters that `str.splitlines` takes for line ends.
        lines = iter(lambda: results.readline(MAX_FILE_BYTES + 1), b"")
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            source = f"{files.name(path)} line {number}"
            try:
                document = parse_json(line, source=source, max_bytes=MAX_FILE_BYTES)
            except InputError:
                # A job killed in mid-write leaves half a row, which InteractiveWorld skips too.
                if line.endswith(b"\n") or b"\r" in line or len(line) > MAX_FILE_BYTES:
                    raise
                return
            row = validate(ResultRow, document, source=source)
            episode = EpisodeFiles(files.root, path.parent, row.tag or row.task_id)
            bound = {name: document.get(name) for name in _BOUND_FIELDS}
            yield RecordedEpisode(row, episode, bound, source)


def _the_one_that_counts(first: RecordedEpisode | None, second: RecordedEpisode) -> RecordedEpisode:
    """A resumed run may have played a task again on another GPU, and deleted the old files."""
    if first is None:
        return second
    valid = [episode for episode in (first, second) if episode.failure is None]
    intact = [episode for episode in valid if _is_intact(episode)] if len(valid) > 1 else valid
    if len({episode.row.run_evidence_sha256 for episode in intact}) > 1:
        raise InputError(
            f"{first.task_id}: has two valid episodes, in {first.source} and {second.source}"
        )
    return (intact or valid or [second])[0]


def _is_intact(episode: RecordedEpisode) -> bool:
    try:
        episode.verify()
    except InputError:
        return False
    return True
