"""An evaluation of a world model: its tasks, and its report in a file, a page and the console."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

from egobench.tracks import WORLD_MODEL
from egobench.world_model.tasks import PUBLIC_SEED, ROLLOUTS, SUITES, Task
from egoboard.evaluation.options import Options
from egoboard.evaluation.page import TEMPLATES
from egoboard.evaluation.records import PAGE, REPORT, Record
from egoboard.evaluation.report import Json
from egoboard.evaluation.tasks import choose
from egoboard.text import printable
from sim_worker.messages import Decision, Failure
from taskpacks import digest_of

_LISTED_PROBLEMS = 5


@dataclass(frozen=True)
class DrawnTask:
    task_id: str
    spec: Task
    opening = labels_dir = None

    @property
    def text(self) -> str:
        return self.spec.model_dump_json()

    @property
    def digest(self) -> str:
        return digest_of(self.text)

    @property
    def tick_budget(self) -> int:
        return self.spec.rules.decisions


def drawn_tasks(options: Options) -> list[DrawnTask]:
    """The public draw, then others that are the same for everybody."""
    public = SUITES[options.suite].draw()
    names = [(task.task_id, task.kind.capitalize()) for task in public]
    chosen = choose(names, options.task_ids, options.categories)
    return [
        DrawnTask(
            task.task_id + (f"-draw-{draw + 1}" if draw else ""), task.drawn(PUBLIC_SEED + draw)
        )
        for draw in range(options.draws)
        for task, wanted in zip(public, chosen, strict=True)
        if wanted
    ]


def suite_report(tasks: Sequence[DrawnTask], records: Sequence[Record], options: Options) -> Json:
    rows = [_task_report(task, record) for task, record in zip(tasks, records, strict=True)]
    return {
        "schema_version": "egoboard-world-model-report/1",
        "track": WORLD_MODEL.name,
        "protocol": WORLD_MODEL.protocol,
        "suite": options.suite,
        "draws": options.draws,
        "model": options.assistant_name,
        "planner": options.human.model or WORLD_MODEL.builtin_partner,
        "rollouts_per_decision": options.rollouts or ROLLOUTS,
        "status": "COMPLETED" if all(row["scores"] for row in rows) else "ERROR",
        "task_count": len(rows),
        "world_model": _figures(rows),
        "categories": {
            name: _figures([row for row in rows if row["category"] == name])
            for name in dict.fromkeys(row["category"] for row in rows)
        },
        "tasks": rows,
    }


def _task_report(task: DrawnTask, record: Record) -> Json:
    result, problem = record.result, None
    if isinstance(record.outcome, Failure):
        problem = record.outcome.message
    elif record.outcome.stop_reason == "bad_reply":
        problem = _decisions(record)[-1].text
    latencies = [call.latency_s for call in record.calls if call.role == "assistant"]
    return {
        "task_id": task.task_id,
        "category": task.spec.kind.capitalize(),
        "scenario": task.spec.scenario,
        "level": task.spec.level,
        "run_status": "COMPLETED" if result else "VOID",
        "stop_reason": result.stop_reason if result else None,
        "error": problem,
        "scores": result.scores if result else {},
        "calls": len(latencies),
        "latency_s": sum(latencies),
    }


def _figures(rows: Sequence[Json]) -> Json:
    """A void task counts as the worst, as it does on a board."""
    metrics = {}
    for metric in WORLD_MODEL.metrics:
        if scored := [row for row in rows if metric.counts_voids or metric.name in row["scores"]]:
            values = [row["scores"].get(metric.name, metric.worst) for row in scored]
            metrics[metric.name] = asdict(metric.estimate(values, [r["scenario"] for r in scored]))
    means = {name: figure["estimate"] for name, figure in metrics.items()}
    calls = sum(row["calls"] for row in rows)
    return {
        "scored_tasks": sum(bool(row["scores"]) for row in rows),
        "gain": metrics.get("gain"),
        "success_rate": means.get("success"),
        **{name: means.get(name) for name in ("spl", "controllability", "rollouts")},
        "mean_latency_s": sum(row["latency_s"] for row in rows) / calls if calls else None,
        "bad_replies": sum(row["stop_reason"] == "bad_reply" for row in rows),
        "metrics": metrics,
    }


def _decisions(record: Record) -> list[Decision]:
    return [event for event in record.events if isinstance(event, Decision)]


def _table(report: Json) -> list[list[str]]:
    """With its headings."""
    metrics, gain = WORLD_MODEL.metrics, WORLD_MODEL.headline
    lines = [["Category", "Scored", gain.title, "95% interval", *(m.title for m in metrics[1:])]]
    for name, row in (*report["categories"].items(), ("All", report["world_model"])):
        found = row["metrics"]
        first, *others = (
            m.show(found[m.name]["estimate"]) if m.name in found else "-" for m in metrics
        )
        ends = [gain.show(row["gain"][end]) for end in ("low", "high")]
        lines.append([name, str(row["scored_tasks"]), first, " to ".join(ends), *others])
    return lines


def render_page(report: Json, records: Sequence[Record], options: Options) -> str:
    return TEMPLATES.get_template("world_model.html").render(
        report=report,
        options=options,
        lines=_table(report),
        episodes=zip(report["tasks"], records, map(_decisions, records), strict=True),
        description=SUITES[options.suite].description,
    )


def print_summary(report: Json, out_dir: Path) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    (first, *headings), *lines = _table(report)
    table = Table(first, *(Column(name, justify="right") for name in headings), box=None)
    for line in lines:
        table.add_row(*line)
    console.width = max(console.width, 100)
    console.print(table)
    problems = [task for task in report["tasks"] if task["error"]]
    for task in problems[:_LISTED_PROBLEMS]:
        console.print(printable(f"{task['task_id']}: {task['error']}"))
    if voids := report["task_count"] - report["world_model"]["scored_tasks"]:
        console.print(f"{voids} not scored, which count as the worst. --resume plays them again.")
    console.print(f"Report: {out_dir / REPORT}\nEpisodes: {out_dir / PAGE}")
