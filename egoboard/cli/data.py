"""`egoboard data`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from egoboard.cli.output import EXIT_INTERRUPTED, CommandFailed
from egoboard.cli.paths import usable_path

app = typer.Typer(help="Training data.", no_args_is_help=True)
DRAWN = "With --suite"
MOST_EPISODES = 100_000


@app.command()
def export(
    format_name: Annotated[
        str, typer.Option("--format", help="sft, preference, rewards or trajectories.")
    ],
    out: Annotated[Path, typer.Option(help="A new folder, or one to carry on in.")],
    run_dir: Annotated[
        Path | None, typer.Option("--from", help="A folder that egoboard evaluate wrote.")
    ] = None,
    suite: Annotated[str | None, typer.Option(help="Draw fresh tasks of this suite.")] = None,
    seed: Annotated[int, typer.Option(min=0, rich_help_panel=DRAWN)] = 0,
    count: Annotated[
        int | None,
        typer.Option(
            min=1, max=MOST_EPISODES, help="Episodes. Default: one draw.", rich_help_panel=DRAWN
        ),
    ] = None,
    scenario: Annotated[
        list[str] | None, typer.Option(help="Repeatable.", rich_help_panel=DRAWN)
    ] = None,
    level: Annotated[
        list[int] | None, typer.Option(help="From 1. Repeatable.", rich_help_panel=DRAWN)
    ] = None,
    mistakes: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="The share of episodes in which the oracle is made to err once.",
            rich_help_panel=DRAWN,
        ),
    ] = None,
    frame_cap: Annotated[
        int | None, typer.Option(help="Default 32, as on a board.", rich_help_panel=DRAWN)
    ] = None,
    frame_max_side: Annotated[
        int | None, typer.Option(help="Default 512, as on a board.", rich_help_panel=DRAWN)
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Default: one for each core.")] = None,
) -> None:
    """Write a data set that `datasets.load_dataset` opens. It needs the `data` extra."""
    from egoboard.data.export import export as write
    from egoboard.data.format import ExportRequest
    from egoboard.evaluation.console import progress_bar
    from egoworld import GraphicsError

    request = ExportRequest(
        format=format_name,
        run_dir=run_dir and usable_path(run_dir).resolve(),
        suite=suite,
        seed=seed,
        count=count,
        scenarios=tuple(scenario or ()),
        levels=tuple(level or ()),
        mistakes=mistakes,
        frame_cap=frame_cap,
        frame_max_side=frame_max_side,
    )
    out = usable_path(out)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with progress_bar("Exporting") as advance:
            done = write(request, out, jobs, advance)
    except GraphicsError as error:
        raise CommandFailed(str(error)) from None
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished episodes are kept: run this again to carry on.", err=True)
        raise typer.Exit(EXIT_INTERRUPTED) from None
    if not done.rows:
        raise CommandFailed(
            f"None of the {done.episodes} episodes has such a turn, so there is no data set."
        )
    typer.echo(f"{done.rows:,} rows from {done.episodes:,} episodes: {out}")
