"""A backup: a zip file of `egoboard.sqlite3` and `objects/`, whatever the server runs on.

It leaves out the secret key, so the endpoint keys in it can't be read.
"""

import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.core.files.storage import default_storage

from taskpacks.errors import InputError
from webapp.core.disk import require_room
from webapp.core.errors import Refusal
from webapp.core.storage import object_names, prepare_storage
from webapp.operations.databases import database_is_empty, load_database, save_database

DATABASE = "egoboard.sqlite3"
OBJECTS = "objects/"

Track = Callable[[list[str]], Iterable[str]]
"""Goes through the objects' names, and may show progress."""


def back_up(target: Path, track: Track = iter) -> int:
    """Write the whole file or none of it, and give the number of objects."""
    if target.exists():
        raise Refusal(f"{target} already exists.")
    if not target.parent.is_dir():
        raise InputError(f"{target.parent}: no such folder")
    if database_is_empty():
        raise Refusal("This install holds no data. Is --data-dir the server's?")
    with TemporaryDirectory(dir=target.parent) as folder:
        database, partial = Path(folder, DATABASE), Path(folder, "partial")
        # Rows first: every object that they name was stored before them.
        save_database(database)
        names = list(object_names())
        partial.touch(mode=0o600)
        with zipfile.ZipFile(partial, "w") as archive:
            archive.write(database, DATABASE, zipfile.ZIP_DEFLATED)
            for name in track(names):
                # One that was cleared away meanwhile belonged to no result.
                with (
                    suppress(FileNotFoundError),
                    default_storage.open(name) as stored,
                    archive.open(OBJECTS + name, "w", force_zip64=True) as entry,
                ):
                    require_room(stored.size, target.parent)
                    shutil.copyfileobj(stored, entry)
        partial.replace(target)
    return len(names)


def restore(source: Path, track: Track = iter) -> int:
    """Into a new install. The rows go in last, all or none, so a failed try can be repeated."""
    if not source.is_file():
        raise InputError(f"{source}: no such file")
    if not database_is_empty():
        raise Refusal("This install already holds data. Restore into a new one.")
    prepare_storage()
    try:
        with zipfile.ZipFile(source) as archive, TemporaryDirectory() as folder:
            if DATABASE not in archive.namelist():
                raise InputError(f"{source}: not a backup of Egoboard: it has no {DATABASE}")
            database = Path(archive.extract(DATABASE, folder))
            # One that was unpacked and zipped again also lists its folders.
            files = (entry.filename for entry in archive.infolist() if not entry.is_dir())
            names = [name for name in files if name.startswith(OBJECTS)]
            for name in track(names):
                with archive.open(name) as entry:
                    default_storage.save(name.removeprefix(OBJECTS), File(entry))
            load_database(database)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{source}: damaged, or not a backup: {error}") from None
    return len(names)
