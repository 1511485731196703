"""`report.json`, in the shape that InteractiveWorld's runner gives it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from egobench.assistant import PROTOCOL
from egobench.assistant.diagnosis import Diagnosis
from egobench.assistant.diagnosis.profile import Digest, profile_of
from egobench.assistant.validity import CHECKS, Check, failed_check
from egoboard.evaluation.options import Options
from egoboard.evaluation.records import RECORD, SYSTEM_PROMPT, Record
from egoboard.evaluation.tasks import Task
from egoworld.fairness import assess
from rubric import PROTOCOL_OF_FAMILY
from rubric.statistics import mean_interval
from sim_worker.messages import AssistantTurn, Failure, HumanSpeech

SCHEMA = "interactiveworld-report/1.0"
NEEDS_REVIEWERS = "The rubric is judged by people: submit the model to a board"
ONLY_THE_RUBRIC = (
    "Every task has its native score. Only the rubric score is pending, as it needs reviewers: "
    "submit the model to a board for that"
)
COUNTED = ("replies", "empty_replies", "truncated_replies", "wearer_questions")
Json = dict[str, Any]


def task_report(task: Task, record: Record, folder: Path, options: Options) -> Json:
    result = record.result
    failure = record.outcome if isinstance(record.outcome, Failure) else None
    failed = _failed_check(failure) if failure else None
    status = "COMPLETED" if result else "ERROR" if failed == "runtime_complete" else "VOID"
    error = failure.message if failure else None
    video = result.video if result else None
    video_path = str(folder / video.file) if video else None
    transcript = _transcript(record)
    calls = [call for call in record.calls if call.role == "assistant"]
    return {
        "schema_version": SCHEMA,
        "task_id": task.task_id,
        "run_status": status,
        "error": error,
        "taskpack_sha256": task.pack.sha256,
        "assigned_category": task.category,
        "scenario": task.scenario,
        "level": task.level,
        "draw": task.draw,
        "source_family": task.pack.family,
        "protocol": PROTOCOL_OF_FAMILY[task.pack.family].name,
        "unfair": [str(problem) for problem in assess(task.pack, task.labels_dir).problems],
        "artifact_dir": str(folder),
        "participants": _participants(options),
        "transcript": transcript,
        "dialogue": {
            "status": "AVAILABLE",
            "source": str(folder / RECORD),
            "message_count": len(transcript),
        },
        "run_validity": {
            "status": "VALID" if result else "VOID",
            "checks": result.validity if result else dict.fromkeys(CHECKS) | {failed: False},
            "failed_checks": [failed] if failed else [],
            "reason": error,
        },
        "native_taskpack_outcome": {
            "status": "SCORED" if result else status,
            "strict_success": result.native.strict_success if result else None,
            "completion_score": result.native.completion if result else None,
            **(result.native.model_dump(exclude={"completion"}) if result else {"reason": error}),
        },
        "release_rubric_outcome": {
            "status": "UNSCORABLE",
            "adjudication_status": "PENDING",
            "strict_pass": None,
            "completion_score": None,
            "reason": NEEDS_REVIEWERS,
        },
        "goals": [goal.model_dump() for goal in result.goals] if result else [],
        "why_not_passed": record.reasons,
        "diagnosis": diagnosis_entry(record),
        "counters": {
            "n_ticks": result.ticks if result else None,
            "stop_reason": result.stop_reason if result else None,
            "replies": sum(isinstance(event, AssistantTurn) for event in record.events),
            "empty_replies": sum(call.empty for call in calls),
            "truncated_replies": sum(call.truncated for call in calls),
            "wearer_questions": sum(
                isinstance(event, HumanSpeech) and event.clarification for event in record.events
            ),
            "input_tokens": sum(call.input_tokens or 0 for call in calls),
            "output_tokens": sum(call.output_tokens or 0 for call in calls),
        },
        "artifacts": {
            "dialogue": str(folder / RECORD),
            "system_prompt": str(folder / SYSTEM_PROMPT) if record.system_prompt else None,
            "video": video_path,
        },
        "video": {
            "mode": options.video,
            "status": "CREATED" if video else "SKIPPED",
            "path": video_path,
        },
    }


def suite_report(tasks: Sequence[Json], manifest: Path, options: Options) -> Json:
    statuses = Counter(task["run_status"] for task in tasks)
    complete = set(statuses) == {"COMPLETED"}
    videos = Counter(task["video"]["status"] for task in tasks)
    return {
        "schema_version": SCHEMA,
        "run_id": manifest.parent.name,
        "run_manifest": str(manifest),
        # These scores are not Isaac's, and with no frames a model was asked to work blind.
        "engine": "builtin",
        "rendered": options.render,
        "protocol": PROTOCOL,
        "draws": options.draws,
        "status": "PENDING" if complete else "ERROR",
        "status_reason": ONLY_THE_RUBRIC if complete else "Some tasks have no score",
        "task_count": len(tasks),
        "run_status_counts": dict(statuses),
        "native_taskpack": _rates(tasks, "native_taskpack_outcome") | _headline(tasks),
        "counters": {name: sum(task["counters"][name] for task in tasks) for name in COUNTED},
        "release_rubric": _rates(tasks, "release_rubric_outcome")
        | {"adjudication_status_counts": {"PENDING": len(tasks)}, "reason": NEEDS_REVIEWERS},
        "categories": _grouped(tasks, "assigned_category"),
        "scenarios": _grouped(tasks, "scenario"),
        "diagnosis": diagnosis_profile(tasks),
        "video": {"status_counts": dict(videos), "created": videos["CREATED"], "failed": 0},
        "tasks": list(tasks),
    }


def diagnosis_entry(record: Record) -> Json | None:
    diagnosis = record.result.diagnosis if record.result else None
    return diagnosis.model_dump(mode="json") if diagnosis else None


def diagnosis_profile(tasks: Sequence[Json]) -> Json:
    digests = {
        task["task_id"]: Digest.of(Diagnosis.model_validate(task["diagnosis"]))
        for task in tasks
        if task["diagnosis"]
    }
    return profile_of(digests).model_dump(mode="json")


def unscored(tasks: Sequence[Json]) -> list[Json]:
    """The void ones first, as they are why any others were not played."""
    return [task for status in ("VOID", "ERROR") for task in tasks if task["run_status"] == status]


def _failed_check(failure: Failure) -> Check:
    by_fault: Mapping[str, Check] = {
        "endpoint": "assistant_transport_ok",
        "human": "human_executor_ok",
    }
    return by_fault.get(failure.fault) or failed_check(failure.message) or "runtime_complete"


def _participants(options: Options) -> Json:
    is_model = options.assistant_control == "model"
    backend = "python" if options.agent else options.assistant.provider
    human_is_model = options.chosen_human == "model"
    return {
        "assistant": {
            "model": options.assistant_name,
            "backend": backend if is_model else options.assistant_control,
            "control": options.assistant_control,
        },
        "human": {
            "model": options.human.model or options.chosen_human,
            "backend": options.human.provider if human_is_model else options.chosen_human,
            "policy": options.chosen_human,
        },
    }


def _transcript(record: Record) -> list[Json]:
    video = record.result.video if record.result else None
    starts = {span.step: span.start_s for span in video.timeline} if video else {}
    return [
        {
            "sequence": event.step,
            "turn": event.tick,
            "frame": round(starts[event.step] * video.fps) if video else None,
            "time_s": starts.get(event.step),
            "speaker": event.kind,
            "text": event.text,
        }
        for event in record.events
        if isinstance(event, AssistantTurn | HumanSpeech) and event.text
    ]


def _rates(tasks: Sequence[Json], field: str) -> Json:
    """InteractiveWorld's figures, which leave void tasks out."""
    scored = [task[field] for task in tasks if task[field]["status"] == "SCORED"]
    passed = sum(outcome["strict_success"] for outcome in scored)
    completions = [outcome["completion_score"] for outcome in scored]
    return {
        "scored_tasks": len(scored),
        "passed_tasks": passed,
        "strict_pass_rate": passed / len(scored) if scored else None,
        "mean_completion_score": fmean(completions) if scored else None,
        "status_counts": dict(Counter(task[field]["status"] for task in tasks)),
    }


def _headline(tasks: Sequence[Json], cluster: str = "scenario") -> Json:
    """A board's figures: a void task counts as failed, and a scenario's tasks as one cluster."""
    outcomes = [task["native_taskpack_outcome"] for task in tasks]
    passes = [bool(outcome["strict_success"]) for outcome in outcomes]
    return {
        "pass_rate": fmean(passes),
        "interval": asdict(mean_interval(passes, clusters=[task[cluster] for task in tasks])),
        "completion": fmean(outcome["completion_score"] or 0 for outcome in outcomes),
    }


def _grouped(tasks: Sequence[Json], field: str) -> Json:
    # A scenario's own rate is a claim about its tasks, and not about other scenarios.
    cluster = "task_id" if field == "scenario" else "scenario"
    return {
        name: _group([task for task in tasks if task[field] == name], cluster)
        for name in sorted({task[field] for task in tasks})
    }


def _group(tasks: Sequence[Json], cluster: str) -> Json:
    row: Json = {"task_count": len(tasks)}
    row |= {f"native_{name}": value for name, value in _headline(tasks, cluster).items()}
    for prefix, field in (
        ("native", "native_taskpack_outcome"),
        ("release", "release_rubric_outcome"),
    ):
        rates = _rates(tasks, field)
        for name in ("scored_tasks", "strict_pass_rate", "mean_completion_score"):
            row[f"{prefix}_{name}"] = rates[name]
    return row
