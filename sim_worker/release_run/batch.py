"""A run directory in which one launcher plays several tasks, split into one for each as it ends."""

import json
import shutil
import threading
from pathlib import Path
from typing import Any

from sim_worker.release_run.directory import worker_folders
from sim_worker.release_run.files import MAX_FILE_BYTES, RunFiles
from sim_worker.release_run.records import ResultRow
from taskpacks import InputError, pretty_json, sha256_of
from taskpacks.json_files import parse_json, validate

_MANIFEST, _RESULTS, _LOG = "run_manifest.json", "results.jsonl", "runner.log"
_NOT_FINGERPRINTED = ("resume", "dry_run", "adjudication", "video")


class Batch:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._row_ends = [0]
        self._log_taken = 0
        self._lock = threading.Lock()

    def episodes_ended(self) -> int:
        """Each appends its row before the next one starts, so this is also the one in play."""
        with self._lock:
            if folder := self._folder():
                with (folder / _RESULTS).open("rb") as results:
                    results.seek(self._row_ends[-1])
                    for row in results:
                        if row.endswith(b"\n"):
                            self._row_ends.append(self._row_ends[-1] + len(row))
            return len(self._row_ends) - 1

    def move_episode(self, index: int, into: Path) -> None:
        """Give an ended episode a run directory of its own, which `--resume` accepts by itself."""
        folder = self._folder()
        assert folder is not None, "an episode has ended"
        line = _read(folder / _RESULTS, *self._row_ends[index : index + 2])
        document = parse_json(line, source=_RESULTS, max_bytes=MAX_FILE_BYTES)
        row = validate(ResultRow, document, source=_RESULTS)
        (own := into / folder.relative_to(self.root)).mkdir(parents=True)
        (own / _RESULTS).write_bytes(line)
        for path in list(folder.glob(f"{row.tag}_*")):
            shutil.move(path, own)
        if (folder / _LOG).exists():
            self._log_taken += (own / _LOG).write_bytes(_read(folder / _LOG, self._log_taken))
        if (manifest := self.root / _MANIFEST).exists():
            narrowed = _narrowed(RunFiles(self.root).json(manifest), row.task_id)
            (into / _MANIFEST).write_bytes(pretty_json(narrowed))

    def _folder(self) -> Path | None:
        return next(
            (each for each in worker_folders(self.root) if (each / _RESULTS).exists()), None
        )


def _read(path: Path, start: int, end: int | None = None) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(-1 if end is None else end - start)


def _narrowed(manifest: dict[str, Any], task_id: str) -> dict[str, Any]:
    """The manifest with only this task selected, or `--resume` would play all the others.

    Its `attempts` still list the whole batch. No evidence digest covers a manifest.
    """
    try:
        configuration = manifest["configuration"] | {"tasks": {"ids": [task_id], "categories": []}}
        identity = manifest["execution_identity"]
        identity |= {"tasks": [task for task in identity["tasks"] if task["task_id"] == task_id]}
    except (KeyError, TypeError):
        raise InputError(f"{_MANIFEST}: does not list its tasks and settings") from None
    settings = {key: value for key, value in configuration.items() if key not in _NOT_FINGERPRINTED}
    plan = {"configuration": settings, "execution_identity": identity}
    return manifest | {
        "status": "COMPLETED",
        "task_count": 1,
        "pending_task_count": 0,
        "selection": {"task_ids": [task_id], "completed_task_ids": [task_id]},
        "configuration": configuration,
        "execution_identity": identity,
        "execution_fingerprint": sha256_of(
            json.dumps(plan, sort_keys=True, separators=(",", ":")).encode()
        ),
    }
