"""The progress bar and the closing table."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from egoboard.evaluation.records import Record
from egoboard.evaluation.report import Json
from egoboard.evaluation.run import Evaluation

LISTED_VOIDS = 5


def run_with_progress(evaluation: Evaluation, jobs: int) -> Json:
    console = Console(stderr=True)
    columns = (
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[passed]} passed"),
    )
    total, passed = len(evaluation.tasks), evaluation.passed
    with Progress(
        *Progress.get_default_columns(), *columns, console=console, disable=not console.is_terminal
    ) as progress:
        bar = progress.add_task(
            "Playing", total=total, completed=total - len(evaluation.pending), passed=passed
        )

        def advance(record: Record) -> None:
            progress.update(bar, advance=1, passed=evaluation.passed)
            # A log file gets a line for each episode, in place of a bar.
            if not console.is_terminal:
                result = record.result
                verdict = ("pass" if result.native.strict_success else "fail") if result else "void"
                console.out(f"{progress.tasks[0].completed:.0f}/{total} {record.task_id} {verdict}")

        return evaluation.run(jobs=jobs, on_record=advance)


def print_summary(report: Json) -> None:
    figures = ("Tasks", "Scored", "Strict pass", "Completion")
    table = Table("Category", *(Column(name, justify="right") for name in figures), box=None)
    for name, row in report["categories"].items():
        table.add_row(name, *_cells(row["task_count"], row, "native_"))
    table.add_row("All", *_cells(report["task_count"], report["native_taskpack"], ""), style="bold")
    console = Console(markup=False, highlight=False, soft_wrap=True)
    console.print(table)

    unscored = [task for task in report["tasks"] if task["run_status"] != "COMPLETED"]
    unscored.sort(key=lambda task: task["run_status"] != "VOID")
    for task in unscored[:LISTED_VOIDS]:
        console.print(f"{task['run_status']} {task['task_id']}: {task['error']}")
    if unscored:
        console.print(f"{len(unscored)} not scored. --resume plays them again.")
    if unfair := [task["task_id"] for task in report["tasks"] if task["unfair"]]:
        console.print(
            f"Counted, but not fair on this engine: {', '.join(unfair)}. The report says why."
        )
    if truncated := sum(task["counters"]["truncated_replies"] for task in report["tasks"]):
        console.print(f"{truncated} replies were cut off by the token cap.")


def _cells(count: int, rates: Json, prefix: str) -> list[str]:
    shares = (rates[f"{prefix}strict_pass_rate"], rates[f"{prefix}mean_completion_score"])
    return [
        str(count),
        str(rates[f"{prefix}scored_tasks"]),
        *("-" if share is None else f"{share:.1%}" for share in shares),
    ]
