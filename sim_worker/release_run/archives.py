"""Unpack a zip or tar file that anyone may have sent."""

import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from sim_worker.release_run.files import is_desktop_litter
from taskpacks.errors import InputError

_MAX_TAR_HEADER_BYTES = 2**20
_MAX_DEPTH = 32
_BLOCK_BYTES = 4096
"""What a file or a folder takes on disk, however little it holds."""
_MAX_EXPANSION = 200
_EXPANSION_ALLOWANCE = 64 * 2**20
"""Frames don't compress, so a real run shrinks far less than gigabytes of zeros do."""
_NO_ROOM = "unpacks to more than the disk has room for"
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


@dataclass(frozen=True)
class ArchiveLimits:
    max_bytes: int = 200 * 2**30
    """Unpacked, with each hard link counted as a file, since each is read."""
    max_entries: int = 1_000_000
    room: Callable[[Path], int] = lambda folder: shutil.disk_usage(folder).free
    """How much may still be written to a folder."""


_DEFAULT_LIMITS = ArchiveLimits()


def unpack(
    archive: Path,
    into: Path,
    limits: ArchiveLimits = _DEFAULT_LIMITS,
    *,
    name: str = "",
    on_progress: Callable[[float], None] = lambda share: None,
) -> None:
    """Unpack plain files, folders and hard links into an empty folder, or leave no folder at all.

    `name` is the archive's name in messages.
    """
    name = name or str(archive)
    if into.exists() and any(into.iterdir()):
        raise FileExistsError(f"{into} is not empty")
    into.mkdir(parents=True, exist_ok=True)
    try:
        with archive.open("rb") as file:
            size = max(1, os.fstat(file.fileno()).st_size)
            target = _Target(into, limits, size, lambda: on_progress(file.tell() / size))
            # By its first bytes: `is_zipfile` also says yes to a tar that ends in a zip.
            is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
            file.seek(0)
            (_unpack_zip if is_zip else _unpack_tar)(file, target)
    except (*_DAMAGE, OSError, NotImplementedError) as error:
        shutil.rmtree(into)
        cause = error.strerror if isinstance(error, OSError) else None
        if not isinstance(error, InputError):
            cause = cause or "is not a whole zip or tar file"
        raise InputError(f"{name}: {cause or error}") from None


class _Target:
    def __init__(
        self, root: Path, limits: ArchiveLimits, packed_bytes: int, on_file: Callable[[], None]
    ) -> None:
        self._root, self._limits, self._on_file = root, limits, on_file
        self._entries = self._bytes = self._disk_bytes = 0
        self._folders = {root, *root.parents}
        self._room = limits.room(root)
        self._plausible_bytes = _EXPANSION_ALLOWANCE + _MAX_EXPANSION * packed_bytes

    def admit(self, name: str, size: int, *, is_link: bool = False) -> Path | None:
        """Count an entry against the limits. Returns where it goes, or None to pass it over."""
        path = self.path(name)
        folders = set(takewhile(lambda folder: folder not in self._folders, path.parents))
        self._folders |= folders
        self._entries += 1
        self._bytes += size
        self._disk_bytes += _BLOCK_BYTES * len(folders) + (0 if is_link else size + _BLOCK_BYTES)
        if self._entries > self._limits.max_entries:
            raise InputError(f"holds more than the limit of {self._limits.max_entries:,} files")
        if self._bytes > self._limits.max_bytes:
            limit = self._limits.max_bytes / 2**30
            raise InputError(f"unpacks to more than the limit of {limit:.3g} GB")
        if self._disk_bytes > self._plausible_bytes:
            raise InputError(f"unpacks to more than the limit of {_MAX_EXPANSION} times its size")
        if self._disk_bytes > self._room:
            raise InputError(_NO_ROOM)
        return None if any(map(is_desktop_litter, path.relative_to(self._root).parts)) else path

    def path(self, name: str) -> Path:
        parts = PurePosixPath(name.replace("\\", "/")).parts
        if PureWindowsPath(name).anchor or ".." in parts:
            raise InputError(f"the path {name[:200]!r} leads outside the archive")
        if len(parts) > _MAX_DEPTH:
            raise InputError(f"the path {name[:200]!r} is over {_MAX_DEPTH} folders deep")
        return self._root.joinpath(*parts)

    def write(self, path: Path, content: IO[bytes], size: int) -> None:
        if size > self._limits.room(self._root):  # others write to this disk meanwhile
            raise InputError(_NO_ROOM)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._refuse_twice(path)
        with content, path.open("xb") as file:
            shutil.copyfileobj(content, file)
        self._on_file()

    def link(self, path: Path, original: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._refuse_twice(path)
        path.hardlink_to(original)

    def _refuse_twice(self, path: Path) -> None:
        if path.exists():
            raise InputError(f"holds {path.relative_to(self._root).as_posix()!r} twice")


def _unpack_zip(file: IO[bytes], target: _Target) -> None:
    with zipfile.ZipFile(file) as archive:
        # The directory gives every name and size, so a refusal comes before any unpacking.
        paths = [target.admit(entry.filename, entry.file_size) for entry in archive.infolist()]
        for entry in archive.infolist():
            if stat.S_ISLNK(entry.external_attr >> 16):
                raise InputError(f"{entry.filename!r} is a symbolic link")
            if entry.flag_bits & 1:
                raise InputError("is protected by a password")
        for entry, path in zip(archive.infolist(), paths, strict=True):
            if path and not entry.filename.endswith(("/", "\\")):
                target.write(path, archive.open(entry), entry.file_size)


class _BoundedHeader(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        # tarfile reads a long name or an extended header whole, whatever size it claims.
        extended = (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK, *(b"x", b"g", b"X"))
        if self.size < 0 or (self.type in extended and self.size > _MAX_TAR_HEADER_BYTES):
            raise tarfile.ReadError("a header is too large")
        return super()._proc_member(archive)  # type: ignore[misc,no-any-return]


def _unpack_tar(file: IO[bytes], target: _Target) -> None:
    with tarfile.open(fileobj=file, tarinfo=_BoundedHeader) as archive:
        for entry in archive:
            if entry.issym():
                raise InputError(f"{entry.name!r} is a symbolic link")
            if entry.islnk():
                original = target.path(entry.linkname)
                if not original.is_file():
                    raise InputError(f"{entry.name!r} links to {entry.linkname!r}, which is absent")
                if path := target.admit(entry.name, original.stat().st_size, is_link=True):
                    target.link(path, original)
            elif entry.isdir():
                target.admit(entry.name, 0)
            elif not entry.isfile():
                raise InputError(f"{entry.name!r} is not a plain file")
            elif (path := target.admit(entry.name, entry.size)) and (
                content := archive.extractfile(entry)
            ):
                target.write(path, content, entry.size)
