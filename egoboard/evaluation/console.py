"""The progress bar and the closing table."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from egobench.assistant.diagnosis.profile import title_of
from egoboard.evaluation.records import PAGE, REPORT, Record
from egoboard.evaluation.report import Json, unscored
from egoboard.evaluation.run import Evaluation
from egoboard.evaluation.wording import HEADINGS, counts, figures, void_note
from egoboard.text import printable

LISTED_VOIDS, LISTED_FAILURES, LISTED_REASONS, LISTED_ERRORS = 5, 12, 2, 3


def run_with_progress(evaluation: Evaluation, jobs: int | None, *, log: bool = True) -> Json:
    """With `log`, a file gets a line for each episode in place of the bar."""
    console = Console(stderr=True)
    shows_bar = console.is_terminal or console.is_jupyter
    columns = (MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.fields[note]}"))
    total = len(evaluation.tasks)
    with Progress(
        *Progress.get_default_columns(),
        *columns,
        console=console,
        disable=not shows_bar,
        redirect_stdout=False,  # an agent's output stays where it was sent
    ) as progress:
        bar = progress.add_task(
            "Playing", total=total, completed=total - len(evaluation.pending), note=""
        )

        def advance(record: Record, at_once: int) -> None:
            pace = f", {at_once} calls at once" if record.calls and at_once > 1 else ""
            progress.update(bar, advance=1, note=f"{evaluation.passed} passed{pace}")
            if log and not shows_bar:
                line = (
                    f"{progress.tasks[0].completed:.0f}/{total} {record.task_id} {record.verdict}"
                )
                console.out(f"{line}: {_brief(record.reasons)}" if record.reasons else line)

        return evaluation.run(jobs=jobs, on_record=advance)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int], None]]:
    """Call what it gives, with the total, as each piece of work is done."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task(title, total=None)

        def advance(total: int) -> None:
            progress.update(bar, advance=1, total=total)
            done = int(progress.tasks[0].completed)
            if not console.is_terminal and 10 * done // total > 10 * (done - 1) // total:
                console.out(f"{title}: {done}/{total}", highlight=False)

        yield advance


def print_diagnosis(report: Json) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    profile = report["diagnosis"]
    if levels := [it for it in profile["levels"] if it["mean"] is not None]:
        console.print(f"Diagnosis, from 0 to 1: {profile['score']:.2f}")
        for level in levels:
            console.print(f"  {level['mean']:.2f}  {level['key']} {level['title']}")
    if errors := profile["errors"][:LISTED_ERRORS]:
        counted = (f"{it['title'].lower()} ({len(it['episodes'])})" for it in errors)
        console.print(f"Commonest first errors: {', '.join(counted)}")
    diagnoses = [task["diagnosis"] for task in report["tasks"] if task["diagnosis"]]
    if partial := sum(it["basis"] == "trace" for it in diagnoses):
        console.print(f"{partial} diagnosed from the trace alone. The report says what they lack.")


def print_summary(report: Json, out_dir: Path) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    failed = [it for it in report["tasks"] if it["run_status"] == "COMPLETED"]
    failed = [task for task in failed if task["why_not_passed"]]
    for task in failed[:LISTED_FAILURES]:
        console.print(f"FAIL {task['task_id']}: {_brief(task['why_not_passed'])}")
        if error := task["diagnosis"] and task["diagnosis"]["first_error"]:
            console.print(
                f"     First error, tick {error['tick']}: {title_of(error['kind']).lower()}"
            )
    if len(failed) > LISTED_FAILURES:
        console.print(f"{len(failed) - LISTED_FAILURES} more failed. {PAGE} says why.")

    table = Table("Category", *(Column(name, justify="right") for name in HEADINGS), box=None)
    for name, row in report["categories"].items():
        table.add_row(printable(name), *figures(row))
    table.add_row("All", *figures(report), style="bold")
    console.print(table)
    console.print(counts(report))
    print_diagnosis(report)

    voids = unscored(report["tasks"])
    for task in voids[:LISTED_VOIDS]:
        console.print(printable(f"{task['run_status']} {task['task_id']}: {task['error']}"))
    if voids:
        console.print(void_note(report))
    if unfair := [task["task_id"] for task in report["tasks"] if task["unfair"]]:
        console.print(
            f"Counted, but not fair on this engine: {', '.join(unfair)}. The report says why."
        )
    console.print(f"Report: {out_dir / REPORT}\nEpisodes: {out_dir / PAGE}")


def _brief(reasons: list[str]) -> str:
    more = len(reasons) - LISTED_REASONS
    return printable("; ".join(reasons[:LISTED_REASONS]) + (f"; and {more} more" * (more > 0)))
