"""A rubric, its entry for each task, and their criteria."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from rubric.protocols import PROTOCOL_OF_FAMILY, PROTOCOLS, SECTION_NAMES, Protocol
from taskpacks.json_files import Sha256, parse_json, read_limited, validate
from taskpacks.schema.base import Block, TaskId, Text


class Check(Block):
    """How the machine decides a criterion: it holds when all these verification points do."""

    points: tuple[Text, ...] = ()
    process: bool = False
    """The process requirements must hold too."""

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.points and not self.process:
            raise ValueError("checks nothing: name points, or set process")
        return self


@dataclass(frozen=True)
class Criterion:
    key: str
    """`section.id`, unique within the task."""
    id: str
    section: str
    description: str
    graded: bool
    """Takes a number from 0 to 1, not true or false."""
    required: bool
    """False for transition gates, which leave the score alone and may stay unjudged."""
    capability: str | None = None
    check: Check | None = None
    weight: float | None = None


class _Row(Block):
    id: Text
    description: Text
    weight: float | None = Field(default=None, gt=0)
    capability: str | None = None
    check: Check | None = None


class _ScoreSpec(Block):
    kind: Text
    groups: tuple[_Row, ...] = ()
    bundles: tuple[_Row, ...] = ()
    terminal_groups: tuple[_Row, ...] = ()
    atoms: tuple[_Row, ...] = ()
    conditions: tuple[_Row, ...] = ()
    checks: tuple[_Row, ...] = ()
    gates: tuple[_Row, ...] = ()
    transition_gates: tuple[_Row, ...] = ()


class TaskRubric(Block):
    task_id: TaskId
    source_family: Text
    assigned_category: Text
    protocol: str
    rubric_version: Text
    expected_taskpack_sha256: Sha256
    task_summary: str = ""
    strict_success_criterion: str = ""
    score_spec: _ScoreSpec
    criteria_count: int | None = None

    @property
    def rules(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    @cached_property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(
            Criterion(
                key=f"{section.name}.{row.id}",
                id=row.id,
                section=section.name,
                description=row.description,
                graded=section.graded,
                required=section.required,
                capability=row.capability,
                check=row.check,
                weight=row.weight,
            )
            for section in self.rules.sections
            for row in getattr(self.score_spec, section.name)
        )

    @classmethod
    def from_json(cls, value: object, *, source: str = "rubric entry") -> Self:
        return validate(cls, value, source=source)

    def to_json(self) -> dict[str, Any]:
        """The entry as InteractiveWorld's rubric holds it."""
        return self.model_dump(mode="json", exclude_unset=True)

    @classmethod
    def build(
        cls,
        *,
        task_id: str,
        family: str,
        category: str,
        taskpack_sha256: str,
        rubric_version: str,
        criteria: Sequence[Mapping[str, Any]],
        gates: Sequence[Mapping[str, Any]] = (),
        summary: str = "",
        success_criterion: str = "",
    ) -> Self:
        """An entry under the family's protocol. Groups that have no weight share it equally."""
        rules = PROTOCOL_OF_FAMILY[family]
        weight = {"weight": 1 / len(criteria)} if rules.main.graded and criteria else {}
        spec = {"kind": rules.kind, rules.main.name: [{**weight, **row} for row in criteria]}
        if rules.gates or gates:
            spec[rules.gates.name if rules.gates else "gates"] = [dict(row) for row in gates]
        entry = {
            "task_id": task_id,
            "source_family": family,
            "assigned_category": category,
            "protocol": rules.name,
            "rubric_version": rubric_version,
            "expected_taskpack_sha256": taskpack_sha256,
            "task_summary": summary,
            "strict_success_criterion": success_criterion,
            "score_spec": spec,
            "criteria_count": len(criteria) + len(gates),
        }
        return cls.from_json(entry, source=task_id)

    @field_validator("protocol")
    @classmethod
    def _is_known(cls, protocol: str) -> str:
        if protocol not in PROTOCOLS:
            raise ValueError(f"unknown protocol {protocol!r}: use one of {', '.join(PROTOCOLS)}")
        return protocol

    @model_validator(mode="after")
    def _fits_its_protocol(self) -> Self:
        main = getattr(self.score_spec, self.rules.main.name)
        if not main:
            raise ValueError(f"{self.protocol} needs criteria in score_spec.{self.rules.main.name}")
        for name in SECTION_NAMES - {section.name for section in self.rules.sections}:
            if getattr(self.score_spec, name):
                raise ValueError(f"{self.protocol} has no use for score_spec.{name}")
        if repeated := _repeated(criterion.key for criterion in self.criteria):
            raise ValueError(f"score_spec.{repeated} is listed twice")
        if self.criteria_count not in (None, len(self.criteria)):
            raise ValueError(f"criteria_count should be {len(self.criteria)}")
        weights = [row.weight or math.nan for row in main]
        if self.rules.main.graded and not math.isclose(sum(weights), 1, abs_tol=1e-6):
            raise ValueError("every group needs a weight, and the weights must add up to 1")
        return self


class Rubric(Block):
    schema_version: Literal["interactiveworld-balanced120-rubric/1.0"]
    benchmark_id: Text
    tasks: tuple[TaskRubric, ...] = Field(min_length=1)

    @cached_property
    def entries(self) -> dict[str, TaskRubric]:
        return {entry.task_id: entry for entry in self.tasks}

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(entry.assigned_category for entry in self.tasks))

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True)

    @classmethod
    def build(cls, benchmark_id: str, entries: Iterable[TaskRubric]) -> Self:
        tasks = tuple(entries)
        rubric = {
            "schema_version": "interactiveworld-balanced120-rubric/1.0",
            "benchmark_id": benchmark_id,
            "task_count": len(tasks),
            "assigned_category_counts": dict(Counter(task.assigned_category for task in tasks)),
            "source_family_counts": dict(Counter(task.source_family for task in tasks)),
            "tasks": tasks,
        }
        return validate(cls, rubric, source=benchmark_id)

    @field_validator("tasks")
    @classmethod
    def _each_task_once(cls, tasks: tuple[TaskRubric, ...]) -> tuple[TaskRubric, ...]:
        if repeated := _repeated(entry.task_id for entry in tasks):
            raise ValueError(f"{repeated} is listed twice")
        return tasks


def parse_rubric(data: bytes, *, source: str = "rubric") -> Rubric:
    return validate(Rubric, parse_json(data, source=source), source=source)


def load_rubric(path: Path) -> Rubric:
    return parse_rubric(read_limited(path), source=str(path))


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
