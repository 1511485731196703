"""Writes a data set, an episode to a file, so that it can be stopped and taken up again."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel

from egobench.assistant.diagnosis import VERSION
from egoboard.data import assistant, world_model
from egoboard.data.card import CARD, data_card
from egoboard.data.format import ExportRequest, Format
from egoboard.data.parquet import encode
from egoboard.evaluation.records import write_whole
from egoboard.parallel import on_all_cores
from taskpacks import InputError, read_json
from taskpacks.json_files import validate

FORMATS: dict[str, Format[Any]] = {
    "sft": assistant.SFT,
    "preference": assistant.PREFERENCE,
    "rewards": assistant.REWARDS,
    "trajectories": world_model.TRAJECTORIES,
}
DATA, PROGRESS = "data", ".export"
"""`datasets` passes over a hidden folder."""


class Begun(BaseModel):
    request: ExportRequest
    protocol: int
    diagnosis: int


@dataclass(frozen=True)
class Exported:
    episodes: int
    rows: int


def export(
    request: ExportRequest, out: Path, jobs: int | None, on_done: Callable[[int], None]
) -> Exported:
    """Add what `out` lacks. `on_done` gets the number of episodes, as each is written."""
    if request.format not in FORMATS:
        raise InputError(f"--format: should be one of {', '.join(FORMATS)}, not {request.format}")
    if (request.run_dir is None) == (request.suite is None):
        raise InputError("Give either --from RUN_DIR or --suite NAME")
    form = FORMATS[request.format]
    sources = form.sources(request)
    begun = Begun(request=request, protocol=form.protocol, diagnosis=VERSION)
    _check_folder(out, begun, set(sources))
    try:
        for folder in (DATA, PROGRESS):
            (out / folder).mkdir(parents=True, exist_ok=True)
        with FileLock(out / PROGRESS / "lock", blocking=False):
            write_whole(out / PROGRESS / "request.json", begun.model_dump_json().encode())
            (out / CARD).unlink(missing_ok=True)
            todo = [it for it in sources.items() if _rows_in(out, it[0]) is None]
            for _ in on_all_cores(partial(_write, request.format, out), todo, jobs):
                on_done(len(todo))
            done = Exported(len(sources), sum(_rows_in(out, name) or 0 for name in sources))
            if done.rows:
                card = data_card(request, form, done.episodes, done.rows)
                write_whole(out / CARD, card.encode())
            return done
    except Timeout:
        raise InputError(f"{out}: another export is running there") from None
    except (PermissionError, NotADirectoryError) as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


def _check_folder(out: Path, begun: Begun, names: set[str]) -> None:
    file = out / PROGRESS / "request.json"
    if not file.is_file():
        if out.is_file() or any(it.is_file() and PROGRESS not in it.parts for it in out.rglob("*")):
            raise InputError(f"{out}: holds other files. Choose a new or an empty folder")
        return
    earlier = validate(Begun, read_json(file), source=str(file))
    if (earlier.protocol, earlier.diagnosis) != (begun.protocol, begun.diagnosis):
        raise InputError(f"{out}: was begun by another version of Egoboard. Choose another folder")
    # A larger count only adds episodes.
    is_same = earlier.request == begun.request.model_copy(update={"count": earlier.request.count})
    if not is_same or any(it.stem not in names for it in (out / PROGRESS).glob("*.rows")):
        raise InputError(f"{out}: holds an export with other options. Choose another folder")


def _rows_in(out: Path, name: str) -> int | None:
    """None if this episode has yet to be written."""
    count = out / PROGRESS / f"{name}.rows"
    rows = int(count.read_text()) if count.is_file() else None
    return None if rows and not (out / DATA / f"{name}.parquet").is_file() else rows


def _write(format_name: str, out: Path, named: tuple[str, Any]) -> None:
    form, (name, source) = FORMATS[format_name], named
    if rows := form.rows(source):
        columns = {column: feature for column, (feature, _) in form.columns.items()}
        write_whole(out / DATA / f"{name}.parquet", encode(rows, columns))
    write_whole(out / PROGRESS / f"{name}.rows", str(len(rows)).encode())
