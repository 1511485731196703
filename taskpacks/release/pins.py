"""Reading a suite's files against the hashes that pin them."""

import codecs
from dataclasses import dataclass, field
from pathlib import Path

from taskpacks.errors import InputError
from taskpacks.json_files import read_limited, sha256_of
from taskpacks.schema.world import is_inner_path

MAX_FILE_BYTES = 32 * 2**20


class IncompleteRelease(InputError):
    def __init__(self, gap: str) -> None:
        super().__init__(f"{gap}. To load an incomplete release, use --partial")
        self.gap = gap


@dataclass
class PinnedFiles:
    root: Path
    partial: bool
    missing: list[str] = field(default_factory=list)

    def read(self, name: str) -> bytes | None:
        """A file's bytes, or None if it is absent."""
        path = self.root / name
        if not is_inner_path(name) or not path.resolve().is_relative_to(self.root.resolve()):
            raise InputError(f"{name}: leads outside the suite's folder")
        return read_limited(path, max_bytes=MAX_FILE_BYTES, source=name) if path.is_file() else None

    def lacks(self, what: str) -> None:
        if not self.partial:
            raise IncompleteRelease(what)
        if what not in self.missing:
            self.missing.append(what)


def verify(name: str, data: bytes, pin: str | None, *, pinned_by: str) -> None:
    if pin is None or sha256_of(data) == pin:
        return
    cause = resaving_cause(data, pin) or f"expected {pin}, found {sha256_of(data)}"
    raise InputError(f"{name}: does not match its hash in {pinned_by}: {cause}")


def resaving_cause(data: bytes, pin: str) -> str | None:
    """Say so if an editor or Git changed the bytes and nothing else did."""
    unmarked = data.removeprefix(codecs.BOM_UTF8)
    if sha256_of(unmarked) == pin:
        return "an editor added a byte-order mark. Restore the original file"
    unix = unmarked.replace(b"\r\n", b"\n")
    if pin in (sha256_of(unix), sha256_of(unix.replace(b"\n", b"\r\n"))):
        return "its line ends were changed. Clone again with `git -c core.autocrlf=false clone`"
    return None
