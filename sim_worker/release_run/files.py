"""One episode's files in a run directory, and the digest that binds them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from taskpacks.errors import InputError
from taskpacks.json_files import ModelT, canonical_json, parse_json, validate

MAX_FILE_BYTES = 256 * 2**20

_DIGEST_VERSION = b"interactiveworld-run-evidence/1.0"
_REQUIRED = ("dialogue.json", "eval.json", "manifest.json", "taskpack_eval.json")
_OPTIONAL = ("fpv.mp4", "tpv.mp4", "replay.json.gz", "io", "frames", "tpv_frames")


def is_desktop_litter(name: str) -> bool:
    """Whether a file manager, not InteractiveWorld, made a file or folder of this name."""
    return name in (".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX") or name.startswith("._")


@dataclass(frozen=True)
class RunFiles:
    """Reads inside a run directory. Messages give paths from its root, as its owner knows them."""

    root: Path

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def check(self, path: Path) -> None:
        if path.resolve() != self.root.resolve() / self.name(path):
            raise InputError(f"{self.name(path)}: is a symbolic link, which a run may not hold")
        if not path.is_file():
            raise InputError(f"{self.name(path)}: is missing")

    def read(self, path: Path) -> bytes:
        self.check(path)
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{self.name(path)}: larger than {MAX_FILE_BYTES >> 20} MB")
        try:
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"{self.name(path)}: {error.strerror}") from None

    def json(self, path: Path) -> Any:
        return parse_json(self.read(path), source=self.name(path), max_bytes=MAX_FILE_BYTES)

    def model(self, model: type[ModelT], path: Path) -> ModelT:
        return validate(model, self.json(path), source=self.name(path))


@dataclass(frozen=True)
class EpisodeFiles(RunFiles):
    folder: Path
    """The worker's folder, which holds `results.jsonl`."""
    tag: str

    def path(self, ending: str) -> Path:
        return self.folder / f"{self.tag}_{ending}"

    def digest(self) -> str:
        """InteractiveWorld's `run_evidence_sha256`. It shows consistency, not authorship."""
        paths = [self.path(ending) for ending in _REQUIRED]
        for top in map(self.path, _OPTIONAL):
            paths += [
                path
                for path in (top, *top.rglob("*"))
                if (path.is_symlink() or path.is_file()) and not is_desktop_litter(path.name)
            ]
        hasher = hashlib.sha256(_DIGEST_VERSION + b"\0")
        for name, path in sorted(
            (path.relative_to(self.folder).as_posix(), path) for path in paths
        ):
            content = self._hashed_content(path)
            hasher.update(f"{name}\0{len(content)}\0".encode(errors="surrogateescape"))
            hasher.update(content)
        return f"sha256:{hasher.hexdigest()}"

    def _hashed_content(self, path: Path) -> bytes:
        if path.suffix != ".json":
            return self.read(path)
        value = self.json(path)
        if path.name.endswith("_eval.json") and isinstance(value, dict):
            value.pop("run_evidence_sha256", None)
        return canonical_json(value)
