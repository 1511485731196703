"""The corpus on disk: each writer's dialogues, with the packs that they are set in."""

import hashlib
import json
import lzma
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from taskpacks import Command, InputError, TaskPack, load_taskpack, parse_taskpack

ROOT = Path(__file__).parent
SPLITS = ("tuning", "validation", "held_out")
SUMS = "SHA256SUMS"


class Case(BaseModel):
    """One reply of the Assistant's, and what a literal listener does about it."""

    kind: str
    reply: str = ""
    """Empty if the writer passed. The wearer then does the commands unasked, and unscored."""
    expect: Literal["act", "nothing", "ask"] = "act"
    commands: tuple[Command, ...] = ()
    optional: tuple[Command, ...] = ()
    """What a literal listener may fairly do as well."""
    interrupted: bool = False
    """The next reply comes as soon as `commands` are done, with more of this one left to do."""
    oracle: bool = False
    """The advice is the oracle's. Otherwise it is merely possible."""
    cues: tuple[str, ...] = ()
    """How the writer was asked to pick things out."""
    deeds: tuple[Command, ...] = ()
    """What a watched wearer does of their own accord before the reply."""
    intended: tuple[Command, ...] = ()


class Dialogue(BaseModel):
    pack: str
    voice: str
    layout: str
    """A fingerprint of the rooms as the writer was told of them."""
    cases: list[Case]


class Sheet(BaseModel):
    writer: int
    held_out: bool = False
    provenance: str = "model-written replies to generated intents"
    dialogues: list[Dialogue]


def save(sheet: Sheet, packs: dict[str, str], folder: Path, *, sealed: bool = False) -> list[Path]:
    """A sealed sheet is compressed, so that no search of the repository shows its replies."""
    folder.mkdir(parents=True, exist_ok=True)
    text = (sheet.model_dump_json(indent=1, exclude=_defaults(sheet)) + "\n").encode()
    name = f"writer-{sheet.writer}"
    files = {
        folder / f"{name}.json{'.xz' * sealed}": lzma.compress(text) if sealed else text,
        folder / f"{name}.packs.xz": lzma.compress(json.dumps(packs, sort_keys=True).encode()),
    }
    for path, data in files.items():
        if sealed and path.exists() and lzma.decompress(path.read_bytes()) != lzma.decompress(data):
            raise InputError(f"{path} is frozen: give new replies a new writer's number")
    for path, data in files.items():
        if not (sealed and path.exists()):
            path.write_bytes(data)
    return list(files)


def _defaults(sheet: Sheet) -> dict:
    def unset(case):
        return {name for name, it in Case.model_fields.items() if getattr(case, name) == it.default}

    return {
        "dialogues": {
            number: {"cases": dict(enumerate(map(unset, dialogue.cases)))}
            for number, dialogue in enumerate(sheet.dialogues)
        }
    }


def load(path: Path) -> tuple[Sheet, dict[str, str]]:
    """A sheet, and the text of our own packs by task id."""
    data = path.read_bytes()
    sheet = Sheet.model_validate_json(lzma.decompress(data) if path.suffix == ".xz" else data)
    packs = path.with_name(f"writer-{sheet.writer}.packs.xz")
    return sheet, json.loads(lzma.decompress(packs.read_bytes()))


def sheets_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("writer-*.json*"))


def find_pack(task_id: str, stored: dict[str, str]) -> TaskPack | None:
    """InteractiveWorld's packs are not stored: they are read from the user's checkout, if any."""
    if task_id in stored:
        return parse_taskpack(stored[task_id].encode(), source=task_id)
    checkout = os.getenv("EGOBOARD_RELEASE_DIR")
    found = Path(checkout).rglob(f"{task_id}.taskpack.json") if checkout else ()
    return next(map(load_taskpack, found), None)


def freeze(files: list[Path]) -> None:
    sums = files[0].with_name(SUMS)
    lines = set(sums.read_text().splitlines()) if sums.exists() else set()
    sums.write_text("".join(f"{line}\n" for line in sorted(lines | set(map(_sum, files)))))


def check_frozen(folder: Path) -> None:
    sums = folder / SUMS
    pinned = set(sums.read_text().splitlines()) if sums.exists() else set()
    if changed := pinned ^ set(map(_sum, folder.glob("writer-*"))):
        names = ", ".join(sorted({line.split()[1] for line in changed}))
        raise InputError(f"The held-out split differs from {SUMS}: {names}")


def _sum(path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}"
