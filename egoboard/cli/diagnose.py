"""`egoboard diagnose`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def diagnose(
    run_dir: Annotated[Path, typer.Argument(help="A folder that egoboard evaluate wrote.")],
    jobs: Annotated[int | None, typer.Option(min=1, help="Default: one for each core.")] = None,
) -> None:
    """Diagnose an evaluation again, without the model. This updates its reports."""
    from egoboard.evaluation.console import print_diagnosis, progress_bar
    from egoboard.evaluation.records import PAGE, REPORT
    from egoboard.evaluation.stored import diagnose_again

    with progress_bar("Diagnosing") as advance:
        report = diagnose_again(run_dir.expanduser(), jobs, advance)
    print_diagnosis(report)
    typer.echo(f"Report: {run_dir / REPORT}\nEpisodes: {run_dir / PAGE}")
