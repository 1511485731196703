"""`egoboard runs`: run directories of InteractiveWorld in, and their evidence out."""

from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from egoboard.cli.server import DataDir, open_server
from taskpacks.errors import InputError

app = typer.Typer(
    help="Import runs of InteractiveWorld, and export evidence.", no_args_is_help=True
)


@app.command("import")
def import_command(
    path: Annotated[
        Path, typer.Argument(help="A run directory, a zip or tar of one, or evidence for one.")
    ],
    name: Annotated[str, typer.Option(help="The run's name.", show_default="its model's")] = "",
    board: Annotated[str, typer.Option(help="A slug.", show_default="by the run's tasks")] = "",
    owner: Annotated[str, typer.Option(help="The user who will own the run.")] = "",
    public: Annotated[bool, typer.Option("--public", help="Publish the run at once.")] = False,
    adjudication: Annotated[
        Path | None,
        typer.Option(help="Filled evidence.", show_default="the run's evidence/adjudicated"),
    ] = None,
    ignore_evidence: Annotated[
        bool, typer.Option("--ignore-evidence", help="Have every episode reviewed here.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Verify a run, and queue it for review as self-reported."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if adjudication and ignore_evidence:
        raise InputError("--adjudication and --ignore-evidence contradict each other")
    open_server(data_dir)
    from rich.console import Console
    from rich.progress import Progress

    from webapp.accounts.models import User
    from webapp.catalog.models import Board
    from webapp.transfers.services.importing import import_run
    from webapp.transfers.services.request import ImportRequest

    request = ImportRequest(
        path=path,
        source_name=str(path),
        owner=User.objects.filter(username__iexact=owner).first(),
        board=Board.objects.filter(slug=board).first(),
        name=name,
        is_public=public,
        adjudication=adjudication,
        use_evidence=not ignore_evidence,
    )
    if owner and not request.owner:
        raise InputError(f"--owner: nobody here is called {owner}")
    if board and not request.board:
        raise InputError(f"--board: there is no board {board}")
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        bar = bars.add_task("Reading", total=1)
        report = import_run(
            None, request, lambda stage, share: bars.update(bar, description=stage, completed=share)
        )
    typer.echo(report)
    typer.echo(f"Run {report.run.pk} is {'public' if report.run.is_public else 'private'}.")


@app.command("export")
def export_command(
    run_id: Annotated[UUID, typer.Argument(metavar="ID", help="As in the run page's address.")],
    output_dir: Annotated[
        Path | None,
        typer.Option(help="May be the run directory itself.", show_default="./evidence-ID"),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace earlier files.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Write a run's verdicts as InteractiveWorld's evidence files."""
    open_server(data_dir)
    from webapp.runs.models import Run
    from webapp.transfers.services.exporting import export_run, write_export

    if not (run := Run.objects.filter(pk=run_id, deleted_at=None).first()):
        raise InputError(f"there is no run {run_id}")
    export, folder = export_run(None, run), output_dir or Path(f"evidence-{run_id}")
    write_export(export, folder, overwrite=overwrite)
    valid = export.reviewed + export.pending
    typer.echo(f"Wrote {folder}: {export.reviewed} of {valid} valid episodes are reviewed.")
    if export.pending:
        typer.echo("InteractiveWorld's --adjudication takes evidence only once all of them are.")
