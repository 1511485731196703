"""Paths as users type them."""

import os
from contextlib import suppress
from pathlib import Path

from taskpacks.errors import InputError


def usable_path(typed: Path | str) -> Path:
    """With `~` expanded. Nothing need be there yet, but something has to be able to be."""
    path = Path(os.path.expanduser(typed))  # noqa: PTH111 - pathlib's raises on an unknown user
    try:
        with suppress(FileNotFoundError):
            path.stat()
        str(path.resolve()).encode()  # reports name it
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeEncodeError:
        raise InputError(f"{str(path.resolve())!r}: the name is not UTF-8 text") from None
    return path
