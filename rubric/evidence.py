"""InteractiveWorld's evidence files: an episode's validity, native outcome and criteria."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from rubric.entries import Rubric, TaskRubric
from rubric.scoring import Value, check_values, unjudged, value_problem
from taskpacks.errors import InputError
from taskpacks.json_files import (
    FieldPath,
    Sha256,
    field_name,
    parse_json,
    pretty_json,
    problems_error,
    read_limited,
    validate,
)

SCHEMA_VERSION = "interactiveworld-evidence/1.1"
# InteractiveWorld passes over these in a folder of evidence.
_NOT_EVIDENCE = ("aggregate.json", "index.json", "report.json", "summary.json")


class _Exact(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Validity(_Exact):
    scene_setup_ok: bool | None
    runtime_complete: bool | None
    trace_complete: bool | None
    frames_usable: bool | None
    assistant_transport_ok: bool | None
    human_executor_ok: bool | None
    simulator_ok: bool | None
    no_material_human_leakage: bool | None


class _Native(_Exact):
    contract_world_success: bool | None
    process_requirements_met: bool | None
    verification_points_met: bool | None
    assistant_declared_done: bool | None
    requires_assistant_done: bool | None
    reported_goal_met: bool | None = None


VALIDITY_CHECKS = tuple(_Validity.model_fields)
NATIVE_FIELDS = tuple(name for name, field in _Native.model_fields.items() if field.is_required())


class _Adjudication(BaseModel):
    # The extra fields are the result maps, which depend on the task's protocol.
    model_config = ConfigDict(strict=True, extra="allow")

    rubric_version: str
    evidence_mode: Literal["trace_adjudicated"]
    adjudication_required: bool
    adjudication_status: Literal["PENDING", "COMPLETE"]


class _Version(BaseModel):
    evidence_schema_version: Literal["interactiveworld-evidence/1.1"]


class _File(_Exact, _Version):
    task_id: str
    taskpack_sha256: Sha256 | None
    run_evidence_sha256: Sha256
    validity: _Validity
    native_taskpack: _Native
    release: _Adjudication


@dataclass(frozen=True)
class Evidence:
    entry: TaskRubric
    taskpack_sha256: str | None
    run_evidence_sha256: str
    validity: Mapping[str, bool | None]
    native: Mapping[str, bool | None]
    rubric_version: str
    complete: bool
    values: Mapping[str, Value]
    """By `Criterion.key`."""
    source: str = ""
    """The file that it came from, for messages."""

    @property
    def task_id(self) -> str:
        return self.entry.task_id

    def filled(self, values: Mapping[str, Value]) -> "Evidence":
        """With these values, and complete if they leave no required criterion unjudged."""
        check_values(self.entry, values)
        merged = {**self.values, **values}
        return replace(self, values=merged, complete=not unjudged(self.entry, merged))

    def to_json(self) -> dict[str, Any]:
        results = {
            section.results: {
                row.id: self.values.get(row.key)
                for row in self.entry.criteria
                if row.section == section.name
            }
            for section in self.entry.rules.sections
        }
        return {
            "evidence_schema_version": SCHEMA_VERSION,
            "task_id": self.task_id,
            "taskpack_sha256": self.taskpack_sha256,
            "run_evidence_sha256": self.run_evidence_sha256,
            "validity": dict(self.validity),
            "native_taskpack": dict(self.native),
            "release": {
                "rubric_version": self.rubric_version,
                "evidence_mode": "trace_adjudicated",
                "adjudication_required": True,
                "adjudication_status": "COMPLETE" if self.complete else "PENDING",
                **results,
            },
        }

    def to_bytes(self) -> bytes:
        return pretty_json(self.to_json())


def prepare_evidence(
    entry: TaskRubric,
    *,
    run_evidence_sha256: str,
    validity: Mapping[str, bool | None],
    native: Mapping[str, object],
) -> Evidence:
    """Pending evidence for an episode. Of `native`, it keeps InteractiveWorld's five fields."""
    outcome = {name: native.get(name) for name in NATIVE_FIELDS}
    return Evidence(
        entry=entry,
        taskpack_sha256=entry.expected_taskpack_sha256,
        run_evidence_sha256=run_evidence_sha256,
        validity={name: validity.get(name) for name in VALIDITY_CHECKS},
        native=validate(_Native, outcome, source=entry.task_id).model_dump(exclude_unset=True),
        rubric_version=entry.rubric_version,
        complete=False,
        values=dict.fromkeys(criterion.key for criterion in entry.criteria),
    )


def parse_evidence(data: bytes, rubric: Rubric, *, source: str) -> list[Evidence]:
    """Read a file that holds one evidence object or an array of them."""
    document = parse_json(data, source=source)
    if not isinstance(document, list):
        return [_read_one(document, rubric, source, ())]
    if not document:
        raise InputError(f"{source}: the array holds no evidence")
    return [_read_one(item, rubric, source, (index,)) for index, item in enumerate(document)]


def read_evidence(paths: Iterable[Path], rubric: Rubric) -> list[Evidence]:
    """Read files, and the `*.json` at the top of folders. Each task may come once."""
    found: dict[str, Evidence] = {}
    for path in paths:
        files = evidence_files(path) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: holds no evidence files (*.json)")
        for file in files:
            for evidence in parse_evidence(read_limited(file), rubric, source=str(file)):
                if earlier := found.get(evidence.task_id):
                    raise InputError(
                        f"{file}: task_id: {evidence.task_id} already has evidence "
                        f"in {earlier.source}"
                    )
                found[evidence.task_id] = evidence
    return list(found.values())


def evidence_files(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.glob("*.json")
        if file.is_file() and file.name not in _NOT_EVIDENCE and file.name[0] not in "_."
    )


def _read_one(value: object, rubric: Rubric, source: str, at: FieldPath) -> Evidence:
    validate(_Version, value, source=source, at=at)
    file = validate(_File, value, source=source, at=at)
    entry = rubric.entries.get(file.task_id)
    if entry is None:
        cause = f"the rubric has no task {file.task_id!r}"
        raise InputError(f"{source}: {field_name((*at, 'task_id'))}: {cause}")

    release, maps = field_name((*at, "release")), file.release.model_extra or {}
    problems = _key_problems(release, maps, [section.results for section in entry.rules.sections])
    if not file.release.adjudication_required:
        problems.append(f"{release}.adjudication_required: should be true")
    values: dict[str, Value] = {}
    for section in entry.rules.sections:
        where, results = f"{release}.{section.results}", maps.get(section.results)
        if not isinstance(results, dict):
            problems += [f"{where}: should be an object"] if section.results in maps else []
            continue
        criteria = [row for row in entry.criteria if row.section == section.name]
        problems += _key_problems(where, results, [row.id for row in criteria])
        for row in criteria:
            values[row.key] = results.get(row.id)
            if problem := value_problem(row, values[row.key]):
                problems.append(f"{where}.{row.id}: {problem}, not {_shown(values[row.key])}")
    if problems:
        raise problems_error(source, problems)
    return Evidence(
        entry=entry,
        taskpack_sha256=file.taskpack_sha256,
        run_evidence_sha256=file.run_evidence_sha256,
        validity=file.validity.model_dump(),
        native=file.native_taskpack.model_dump(exclude_unset=True),
        rubric_version=file.release.rubric_version,
        complete=file.release.adjudication_status == "COMPLETE",
        values=values,
        source=source,
    )


def _key_problems(where: str, found: Mapping[str, object], expected: list[str]) -> list[str]:
    missing = [name for name in expected if name not in found]
    problems = []
    for name in (name for name in found if name not in expected):
        near = get_close_matches(name, missing, n=1)
        missing = [other for other in missing if other not in near]
        hint = f" (did you mean {near[0]}?)" if near else ""
        problems.append(f"{where}.{name}: is not in this task's rubric{hint}")
    return problems + [f"{where}.{name}: is required" for name in missing]


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)[:80]
    return f"{text} in quotes" if isinstance(value, str) else text
