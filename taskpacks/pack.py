"""Reading one TaskPack."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from taskpacks.commands import Command
from taskpacks.errors import InputError
from taskpacks.immutable import Immutable
from taskpacks.json_files import (
    digest_of,
    parse_json,
    problems_error,
    read_json,
    read_limited,
    sha256_of,
    validate,
)
from taskpacks.limits import past_limits
from taskpacks.opening import resolve_interaction
from taskpacks.references import check_references
from taskpacks.schema.base import Block, TaskId
from taskpacks.schema.goal import Goal
from taskpacks.schema.interaction import Interaction
from taskpacks.schema.runtime import Runtime
from taskpacks.schema.story import Family, Story
from taskpacks.schema.world import World

MAX_TASKPACK_BYTES = 2 * 2**20
OPENINGS_FILE = "interaction_openings.json"


class _Version(Block):
    taskpack_version: Literal["data-generate-taskpack/1.0"]


class _Program(Block):
    commands: tuple[Command, ...] = Field(min_length=1)


class _ExecutableSpec(Block):
    spec_version: Literal["bts/1.0"]
    task_id: TaskId
    world: World
    goal: Goal
    program: _Program


class _Document(Block):
    task_id: TaskId
    executable_spec: _ExecutableSpec
    story: Story
    runtime: Runtime


class Openings(BaseModel):
    """`interaction_openings.json`: the interaction blocks of packs that hold none."""

    version: Literal["taskpack-interaction-openings/2.1"]
    tasks: dict[str, dict[str, Any]]


class TaskPack(Immutable, BaseModel):
    model_config = ConfigDict(frozen=True)

    task_id: str
    world: World
    goal: Goal
    program: tuple[Command, ...]
    """The reference program: the prologue, then the oracle's commands."""
    story: Story
    runtime: Runtime
    interaction: Interaction
    has_opening: bool
    """False when no interaction block was found. The world still opens, but no episode can run."""
    opening: dict[str, Any] | None = Field(repr=False)
    """The row of the openings file that it uses, if it has no interaction block of its own."""
    warnings: tuple[str, ...]
    """Faults that InteractiveWorld's runner also lets pass."""
    text: str = Field(repr=False)
    """The file exactly: `text.encode()` gives its bytes."""
    sha256: str
    digest: str
    """Of its canonical JSON, so the same however the file was saved."""

    @property
    def family(self) -> Family:
        return self.story.source_contract.family

    @property
    def continuous_watch(self) -> bool:
        mode = self.runtime.public_preparation.mode
        return mode == "continuous_watch" or self.interaction.continuous_watch

    @property
    def image_names(self) -> tuple[str, ...]:
        """The pictures that it shows, as paths under InteractiveWorld's `assets/labels/`."""
        labels = (label.image for label in self.world.labels.values() if label.image)
        return tuple(dict.fromkeys((*labels, *self.runtime.textures)))

    def document(self) -> dict[str, Any]:
        """A fresh copy of the file's JSON."""
        document: dict[str, Any] = json.loads(self.text.encode())
        return document

    def require_opening(self) -> None:
        if not self.has_opening:
            raise InputError(
                f"{self.task_id}: story.interaction.opening is absent, "
                f"so an episode needs this task's row of {OPENINGS_FILE}"
            )


def parse_taskpack(
    data: bytes, *, source: str, opening: Mapping[str, Any] | None = None, limited: bool = True
) -> TaskPack:
    """`source` names the file in errors. `opening` is the task's row of the openings file.

    Without `limited`, a pack that is too large to play can still be read.
    """
    raw = parse_json(data, source=source, max_bytes=MAX_TASKPACK_BYTES)
    pack = _build(data, raw, source, opening)
    return _within_limits(pack, source) if limited else pack


def load_taskpack(path: Path | str, *, openings: Path | str | None = None) -> TaskPack:
    """Read a pack. Without `openings`, look for that file beside it, or where a suite has it."""
    path = Path(path)
    data = read_limited(path, max_bytes=MAX_TASKPACK_BYTES)
    raw = parse_json(data, source=str(path))
    task_id = _checked_document(raw, str(path)).task_id
    if openings is None and _own_interaction(raw) is None:
        nearby = (folder / OPENINGS_FILE for folder in path.resolve().parents[:3])
        openings = next((file for file in nearby if file.is_file()), None)
    rows = read_openings(Path(openings)) if openings else {}
    return _within_limits(_build(data, raw, str(path), rows.get(task_id)), str(path))


def read_openings(path: Path) -> dict[str, dict[str, Any]]:
    return validate(Openings, read_json(path), source=str(path)).tasks


def _within_limits(pack: TaskPack, source: str) -> TaskPack:
    if problems := past_limits(pack):
        raise problems_error(source, problems)
    return pack


def _checked_document(raw: Any, source: str) -> _Document:
    # The version comes first: under another one, every further complaint would be noise.
    validate(_Version, raw, source=source)
    document = validate(_Document, raw, source=source)
    if document.executable_spec.task_id != document.task_id:
        raise InputError(f"{source}: executable_spec.task_id: should be {document.task_id!r}")
    return document


def _own_interaction(raw: dict[str, Any]) -> dict[str, Any] | None:
    block = raw["story"].get("interaction")
    if isinstance(block, dict) and isinstance(block.get("opening"), dict):
        return {**block, **block["opening"]}
    return None


def _build(data: bytes, raw: Any, source: str, opening: Mapping[str, Any] | None) -> TaskPack:
    document = _checked_document(raw, source)
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{source}: is UTF-16 or UTF-32 text. Save it as UTF-8")
    own = _own_interaction(raw)
    borrowed = dict(opening) if own is None and opening is not None else None
    at = ("story", "interaction") if borrowed is None else (OPENINGS_FILE, document.task_id)
    spec, story, runtime = document.executable_spec, document.story, document.runtime
    interaction = resolve_interaction(own or borrowed or {}, story, runtime, source=source, at=at)
    has_opening = own is not None or borrowed is not None
    findings = check_references(
        spec.world,
        spec.goal,
        spec.program.commands,
        story,
        runtime,
        interaction if has_opening else None,
        interaction_field=".".join(at),
    )
    if findings.errors:
        raise problems_error(source, findings.errors)
    return TaskPack(
        task_id=document.task_id,
        world=spec.world,
        goal=spec.goal,
        program=spec.program.commands,
        story=story,
        runtime=runtime,
        interaction=interaction,
        has_opening=has_opening,
        opening=borrowed,
        warnings=tuple(findings.warnings),
        text=text,
        sha256=sha256_of(data),
        digest=digest_of(raw),
    )
