"""`egoboard.evaluate`, and the report that it gives."""

import json
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pydantic import ValidationError

from egobench.assistant.baselines import Baseline
from egobench.assistant.scenarios import SUITES
from egoboard.errors import EvaluationFailed
from egoboard.evaluation.agents import Agent, name_of
from egoboard.evaluation.console import run_with_progress
from egoboard.evaluation.options import Options
from egoboard.evaluation.records import REPORT
from egoboard.evaluation.report import unscored
from egoboard.evaluation.run import Evaluation
from taskpacks import InputError

AnyPath = str | os.PathLike[str]


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class EvaluationReport:
    """An evaluation's native scores. A void task counts as failed, as on a board."""

    pass_rate: float
    """The share of tasks that passed strictly."""
    interval: Interval | None
    """Its 95% interval, with scenarios as clusters. None in a folder from 0.1.0."""
    completion: float
    """The mean share of goals that held at the end."""
    void: int
    """How many tasks have no score."""
    scored_pass_rate: float | None
    """InteractiveWorld's figure, which leaves those out. None if no task was scored."""
    protocol: int
    """Scores compare only within one protocol version."""
    output_dir: Path
    tasks: list[dict[str, Any]] = field(repr=False)
    """Each task's entry in `report.json`."""


def evaluate(
    agent: Agent | str,
    *,
    suite: AnyPath = "home",
    output_dir: AnyPath,
    task_ids: Iterable[str] | None = None,
    categories: Iterable[str] | None = None,
    draws: int = 1,
    render: bool = True,
    jobs: int | None = None,
    resume: bool = False,
) -> EvaluationReport:
    """Play a suite with an agent that runs in this process, and score it.

    Args:
        agent: A function, plain or async, from OpenAI-style `messages` to the reply's text. Or a
            baseline's name: "oracle-verbal" or "silent".
        suite: A generated suite's name, or a folder in InteractiveWorld's layout.
        output_dir: Where `report.json`, `report.html` and the episodes go.
        task_ids: Play these tasks, and those of `categories`. With neither, all.
        categories: Such as "Finding".
        draws: How many draws of a generated suite to pool. The first is the public one.
        render: Without it, the messages hold no images.
        jobs: The most calls to the agent at once. By default a plain function is called on this
            thread, for one episode after another, and an async one as often at once as helps.
        resume: Play only what `output_dir` lacks or has as void.

    Returns:
        The report. An episode in which the agent raises is void, with a warning.

    Raises:
        InputError: An argument is wrong. Nothing has been written.
        EvaluationFailed: Nothing could be scored, or the agent failed in three episodes in a row.
            The agent's exception is its cause, and finished episodes are kept.
    """
    baselines = get_args(Baseline)
    if not (callable(agent) or agent in baselines):
        raise InputError(f"agent: should be a function, {' or '.join(baselines)}, not {agent!r}")
    if jobs is not None and jobs < 1:
        raise InputError("jobs: should be 1 or more")
    function = agent if callable(agent) else None
    options = _options(
        suite=suite if suite in SUITES else str(Path(suite).expanduser().resolve()),
        task_ids=_names("task_ids", task_ids),
        categories=_names("categories", categories),
        draws=draws,
        render=render,
        **({"agent": name_of(function)} if function else {"assistant_control": agent}),
    )
    folder = Path(output_dir).expanduser()
    evaluation = Evaluation(options, folder, agent=function, resume=resume, warn=warnings.warn)
    report = _report(run_with_progress(evaluation, jobs, log=False), evaluation.out_dir)
    if report.void:
        first = unscored(report.tasks)[0]
        problem = (
            f"{report.void} of {len(report.tasks)} tasks have no score. {first['task_id']}: "
            f"{first['error']}. Finished episodes are kept in {folder}: resume=True plays the rest"
        )
        if evaluation.stopped_early or report.void == len(report.tasks):
            raise EvaluationFailed(problem) from evaluation.agent_error
        warnings.warn(problem, RuntimeWarning, stacklevel=2)
    return report


def read_report(output_dir: AnyPath) -> EvaluationReport:
    """Open a finished evaluation of an Assistant.

    Args:
        output_dir: The folder that `evaluate` wrote, in this version or an earlier one.

    Returns:
        Its report, as it was scored then.

    Raises:
        InputError: The folder holds no report.
    """
    path = Path(output_dir).expanduser().resolve() / REPORT
    try:
        return _report(json.loads(path.read_bytes()), path.parent)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: is not the report of an Assistant's evaluation") from None


def _report(report: dict[str, Any], folder: Path) -> EvaluationReport:
    native, total = report["native_taskpack"], report["task_count"]
    return EvaluationReport(
        pass_rate=native["passed_tasks"] / total,
        interval=Interval(**native["interval"]) if native.get("interval") else None,
        completion=(native["mean_completion_score"] or 0) * native["scored_tasks"] / total,
        void=total - native["scored_tasks"],
        scored_pass_rate=native["strict_pass_rate"],
        protocol=report.get("protocol", 1),
        output_dir=folder,
        tasks=report["tasks"],
    )


def _options(**values: object) -> Options:
    try:
        return Options.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{problem['loc'][0]}: {problem['msg']}") from None


def _names(argument: str, given: Iterable[str] | None) -> tuple[str, ...]:
    if given is None:
        return ()
    names = (given,) if isinstance(given, str) else tuple(given)
    if not names:
        raise InputError(f"{argument}: is empty. To play every task, leave it out")
    return names
