"""`egoboard score`: InteractiveWorld's statuses and scores for evidence files."""

from pathlib import Path
from typing import Annotated

import typer

from egoboard.cli.output import print_json

app = typer.Typer(no_args_is_help=True)


@app.command()
def score(
    evidence: Annotated[
        list[Path],
        typer.Argument(help="Files of one evidence object or an array, or folders of such files."),
    ],
    rubric_file: Annotated[Path, typer.Option("--rubric", help="The suite's rubric.json.")],
    allow_partial: Annotated[
        bool,
        typer.Option(
            "--allow-partial", help="Give aggregate rates though some tasks are unscored."
        ),
    ] = False,
) -> None:
    """Score adjudicated evidence against a rubric."""
    from rubric import aggregate, load_rubric, read_evidence, score_evidence

    rubric = load_rubric(rubric_file)
    results = [score_evidence(item) for item in read_evidence(evidence, rubric)]
    total = aggregate(results, rubric, allow_partial=allow_partial)
    print_json({"results": [result.to_json() for result in results], "aggregate": total.to_json()})
    if total.status == "UNSCORABLE":
        typer.echo(
            f"{total.overall.scored_tasks} of {len(rubric.tasks)} tasks are scored. "
            "For rates over those alone, add --allow-partial.",
            err=True,
        )
