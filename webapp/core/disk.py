"""The last of the disk is the database's: files stop short of it, so that work is still saved."""

import errno
import shutil
from pathlib import Path

from django.conf import settings

RESERVE_BYTES = 512 << 20
RESERVE_SHARE = 0.05
"""On a small disk, the reserve is this share of it."""


def spare_bytes(folder: Path | None = None) -> int:
    """How much may be written to this folder's disk, by default the data folder's."""
    folder = (folder or settings.DATA_DIR).absolute()
    usage = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists()))
    return max(0, usage.free - min(RESERVE_BYTES, int(usage.total * RESERVE_SHARE)))


def require_room(size: int = 1, folder: Path | None = None) -> None:
    """Fail as a full disk does, but before the write, if `size` bytes would touch the reserve."""
    if size > spare_bytes(folder):
        raise OSError(errno.ENOSPC, "The disk is full, but for the database's reserve")
