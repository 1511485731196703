"""The folder that holds an embedded install: database, objects and secret key."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from taskpacks.errors import InputError

VARIABLE = "EGOBOARD_DATA_DIR"
SECRET_KEY_FILE = "secret-key"
URL_FILE = "url"
"""Where `egoboard up` last served, for the links that other commands print."""


def data_dir() -> Path:
    return Path(os.environ.get(VARIABLE, "egoboard-data")).expanduser().resolve()


def remembered(name: str) -> str:
    file = data_dir() / name
    return file.read_text() if file.exists() else ""


def use_data_dir(path: Path | None = None) -> Path:
    """Point this process and its children at the folder, and create it if it is new."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    folder = path.expanduser().resolve() if path else data_dir()
    os.environ[VARIABLE] = str(folder)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.environ.get("EGOBOARD_SECRET_KEY"):
            _ensure_secret_key(folder / SECRET_KEY_FILE)
    except OSError as error:
        raise InputError(f"Can't use {folder} as the data folder: {error.strerror}.") from error
    return folder


def _ensure_secret_key(file: Path) -> None:
    with FileLock(file.with_suffix(".lock")):
        file.touch(mode=0o600)
        if not file.read_text():
            file.write_text(secrets.token_urlsafe(50))
