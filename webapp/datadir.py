"""The folder that holds an embedded install: database, objects and secret key."""

import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from taskpacks.errors import InputError

VARIABLE = "EGOBOARD_DATA_DIR"
DATABASE_FILE = "egoboard.sqlite3"
BROKER_FILE = "broker.sqlite3"
OBJECTS_FOLDER = "objects"
SECRET_KEY_FILE = "secret-key"
URL_FILE = "url"
"""Where `egoboard up` last served, for the links that other commands print."""

_OWN_FILES = (
    *(f"{DATABASE_FILE}*", f"{BROKER_FILE}*", OBJECTS_FOLDER, f"{SECRET_KEY_FILE}*", URL_FILE),
    *("up.lock", "migrate.lock", "import-*"),
)


def data_dir() -> Path:
    return Path(os.environ.get(VARIABLE, "egoboard-data")).expanduser().resolve()


def remembered(name: str) -> str:
    file = data_dir() / name
    return file.read_text() if file.exists() else ""


def holds_install(folder: Path | None = None) -> bool:
    return os.path.exists((folder or data_dir()).expanduser() / DATABASE_FILE)  # noqa: PTH110 - never raises


def use_data_dir(path: Path | None = None, *, create: bool = True) -> Path:
    """Point this process and its children at the folder, and keep other users out of it.

    Without `create`, a folder that holds no install is refused and left as it is.
    """
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    folder = path.expanduser().resolve() if path else data_dir()
    os.environ[VARIABLE] = str(folder)
    embedded = not os.environ.get("DATABASE_URL")
    try:
        if embedded and not create and not holds_install(folder):
            raise InputError(
                f"There is no Egoboard install in {folder}. Run this where you ran `egoboard up`, "
                "or name its data folder with --data-dir. `egoboard admin migrate --create` makes "
                "a new one."
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if embedded:
            # SQLite gives its journals the mode of their database.
            for name in (DATABASE_FILE, BROKER_FILE):
                _ensure_file(folder / name)
        if not os.environ.get("EGOBOARD_SECRET_KEY"):
            _ensure_secret_key(folder / SECRET_KEY_FILE)
        _make_private(folder)
    except OSError as error:
        raise InputError(f"Can't use {folder} as the data folder: {error.strerror}.") from error
    return folder


def _ensure_file(file: Path) -> None:
    with suppress(FileExistsError):
        file.touch(mode=0o600, exist_ok=False)


def _ensure_secret_key(file: Path) -> None:
    with FileLock(file.with_suffix(".lock")):
        _ensure_file(file)
        if not file.read_text():
            file.write_text(secrets.token_urlsafe(50))


def _make_private(folder: Path) -> None:
    """Our own files always, and the folder unless it holds others, as a home folder would."""
    own = {path for pattern in _OWN_FILES for path in folder.glob(pattern)}
    for path in own | {folder} if own >= set(folder.iterdir()) else own:
        # A journal comes and goes, and a mounted volume may be someone else's.
        with suppress(FileNotFoundError, PermissionError):
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~0o077)
