"""InteractiveWorld's status and score for evidence, task by task and in aggregate."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, Literal

from rubric.entries import Rubric, TaskRubric
from rubric.evidence import Evidence
from rubric.scoring import RubricScore, score_verdicts, unjudged
from taskpacks.errors import InputError

Status = Literal["SCORED", "VOID", "UNSCORABLE"]


@dataclass(frozen=True)
class TaskResult:
    evidence: Evidence
    status: Status
    reason: str = ""
    score: RubricScore | None = None
    native_success: bool | None = None

    @property
    def entry(self) -> TaskRubric:
        return self.evidence.entry

    def to_json(self) -> dict[str, Any]:
        native_status = "VOID" if self.status == "VOID" else "UNSCORABLE"
        return {
            "task_id": self.entry.task_id,
            "run_evidence_sha256": self.evidence.run_evidence_sha256,
            "source_family": self.entry.source_family,
            "assigned_category": self.entry.assigned_category,
            "protocol": self.entry.protocol,
            "status": self.status,
            "reasons": [self.reason] if self.reason else [],
            "native_taskpack": {
                "status": native_status if self.native_success is None else "SCORED",
                "strict_success": self.native_success,
            },
            "release": {
                "status": "SCORED" if self.score else "UNSCORABLE",
                "rubric_version": self.entry.rubric_version,
                "strict_pass": self.score.strict_pass if self.score else None,
                "completion_score": self.score.completion if self.score else None,
                **self._transition_figures(),
            },
        }

    def _transition_figures(self) -> dict[str, Any]:
        """The secondary result of protocols whose gates leave the score alone."""
        section = self.entry.rules.gates
        if self.score is None or section is None or section.required:
            return {}
        gates = [self.evidence.values[row.key] for row in self.entry.criteria if not row.required]
        if None in gates:
            return {"stg_status": "UNSCORABLE", "stg_strict_pass": None}
        return {
            "stg_status": "SCORED" if gates else "NOT_APPLICABLE",
            "stg_strict_pass": self.score.strict_pass and all(gates),
        }


def score_evidence(evidence: Evidence) -> TaskResult:
    entry, validity, native = evidence.entry, evidence.validity, evidence.native
    if evidence.taskpack_sha256 != entry.expected_taskpack_sha256:
        return TaskResult(evidence, "VOID", "taskpack_sha256 is not the one that the rubric pins")
    if failed := [name for name, held in validity.items() if held is False]:
        return TaskResult(evidence, "VOID", f"false in validity: {', '.join(failed)}")
    for block, fields in (("validity", validity), ("native_taskpack", native)):
        if unknown := [name for name, value in fields.items() if value is None]:
            return TaskResult(evidence, "UNSCORABLE", f"null in {block}: {', '.join(unknown)}")

    success = bool(
        native["contract_world_success"]
        and native["process_requirements_met"]
        and native["verification_points_met"]
        and (native["assistant_declared_done"] or not native["requires_assistant_done"])
    )
    if native.get("reported_goal_met", success) != success:
        return TaskResult(evidence, "UNSCORABLE", "reported_goal_met contradicts native_taskpack")
    if reason := _why_unscorable(evidence):
        return TaskResult(evidence, "UNSCORABLE", reason, native_success=success)
    score = score_verdicts(entry, evidence.values)
    return TaskResult(evidence, "SCORED", score=score, native_success=success)


def _why_unscorable(evidence: Evidence) -> str | None:
    if evidence.rubric_version != evidence.entry.rubric_version:
        return f"rubric_version should be {evidence.entry.rubric_version}"
    if not evidence.complete:
        return "adjudication_status is PENDING"
    if missing := unjudged(evidence.entry, evidence.values):
        return f"null criteria: {', '.join(criterion.id for criterion in missing)}"
    return None


@dataclass(frozen=True)
class Rates:
    """Unweighted means over scored tasks. None when there are none."""

    scored_tasks: int
    strict_pass_rate: float | None
    mean_completion_rate: float | None

    @classmethod
    def of(cls, scores: Sequence[RubricScore]) -> "Rates":
        if not scores:
            return cls(0, None, None)
        passes = fmean(score.strict_pass for score in scores)
        return cls(len(scores), passes, fmean(score.completion for score in scores))


@dataclass(frozen=True)
class Aggregate:
    status: Literal["SCORED", "PARTIAL", "UNSCORABLE"]
    overall: Rates
    categories: dict[str, Rates]
    status_counts: dict[str, int]
    missing_task_ids: list[str]
    non_scored_task_ids: list[str]

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        overall = fields.pop("overall")
        return {"status": self.status, "complete": self.status == "SCORED", **overall, **fields}


def aggregate(
    results: Sequence[TaskResult], rubric: Rubric, *, allow_partial: bool = False
) -> Aggregate:
    """As in InteractiveWorld, rates wait until every task is scored, unless `allow_partial`."""
    counts = Counter(result.entry.task_id for result in results)
    if repeated := [task_id for task_id, count in counts.items() if count > 1]:
        raise InputError(f"{repeated[0]} has more than one result")
    missing = sorted(rubric.entries.keys() - counts.keys())
    unscored = sorted(result.entry.task_id for result in results if result.score is None)
    whole = not missing and not unscored
    shown = whole or allow_partial

    def rates(categories: Sequence[str]) -> Rates:
        scores = [
            result.score
            for result in results
            if result.score and result.entry.assigned_category in categories
        ]
        return Rates.of(scores) if shown else Rates(len(scores), None, None)

    return Aggregate(
        status="SCORED" if whole else "PARTIAL" if allow_partial else "UNSCORABLE",
        overall=rates(rubric.categories),
        categories={category: rates([category]) for category in rubric.categories},
        status_counts=dict(Counter(result.status for result in results)),
        missing_task_ids=missing,
        non_scored_task_ids=unscored,
    )
