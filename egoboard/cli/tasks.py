"""`egoboard tasks`: check TaskPacks, and generate suites."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from egoboard.cli.output import EXIT_BAD_INPUT, print_json
from egoboard.cli.paths import usable_path
from taskpacks.errors import InputError

if TYPE_CHECKING:
    from taskpacks import TaskPack

app = typer.Typer(help="Check TaskPacks, and generate suites.", no_args_is_help=True)

MOST_TASKS = 1000


@dataclass(frozen=True)
class ValidationReport:
    file: str
    task_id: str | None
    errors: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    unfair: tuple[str, ...] = ()
    """Why the built-in engine cannot show a model all that the task needs."""


@app.command()
def generate(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    suite: Annotated[str, typer.Option(help="A generated suite.")] = "home",
    seed: Annotated[
        int | None, typer.Option(help="Any whole number. Leave it out for the public draw.")
    ] = None,
    scenarios: Annotated[
        list[str] | None, typer.Option("--scenario", help="Only this one. May be repeated.")
    ] = None,
    levels: Annotated[
        list[int] | None, typer.Option("--level", help="Only this one, from 1. May be repeated.")
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_TASKS, help="How many tasks.", show_default="one a slot"),
    ] = None,
) -> None:
    """Write TaskPacks and their rubric, in InteractiveWorld's layout."""
    from egobench.assistant.scenarios.suites import write_drafts
    from egoboard.draws import generate_drafts

    out = usable_path(out)
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out}: exists already. Give --out a new or empty folder")
    drafts = generate_drafts(suite, seed, scenarios or (), levels or (), count)
    write_drafts(out, suite, drafts)
    typer.echo(f"Wrote {len(drafts)} {'task' if len(drafts) == 1 else 'tasks'} to {out}")


@app.command()
def validate(
    files: Annotated[list[Path], typer.Argument(help="TaskPacks, or folders that hold some.")],
    openings: Annotated[
        Path | None, typer.Option(help="interaction_openings.json, if it is not near the pack.")
    ] = None,
    labels_dir: Annotated[
        Path | None, typer.Option(help="The label images, if they are not near the pack.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The episode seed to build with.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reports as JSON.")] = False,
) -> None:
    """Check that each pack parses, builds, can be solved and is fair."""
    openings, labels_dir = (path and usable_path(path) for path in (openings, labels_dir))
    if labels_dir and not labels_dir.is_dir():
        raise InputError(f"{labels_dir}: is not a folder")
    reports = []
    for path in [pack for file in files for pack in _packs_in(usable_path(file))]:
        reports.append(_report(path, openings, labels_dir or _nearby_labels(path), seed))
        if not as_json:
            _print(reports[-1])
    if as_json:
        print_json([asdict(report) for report in reports])
    if any(report.errors for report in reports):
        raise typer.Exit(EXIT_BAD_INPUT)


def _packs_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if packs := sorted(path.rglob("*.taskpack.json")):
        return packs
    raise InputError(f"{path}: holds no *.taskpack.json files")


def _nearby_labels(pack: Path) -> Path | None:
    folders = (folder / "assets" / "labels" for folder in pack.resolve().parents[:3])
    return next((folder for folder in folders if folder.is_dir()), None)


def _report(
    path: Path, openings: Path | None, labels_dir: Path | None, seed: int
) -> ValidationReport:
    from egobench.assistant.scenarios.validation import check_task
    from egoworld.fairness import assess
    from taskpacks import load_taskpack

    try:
        pack = load_taskpack(path, openings=openings)
    except InputError as error:
        return ValidationReport(str(path), None, (str(error).removeprefix(f"{path}: "),))
    found, fairness = check_task(pack, seed=seed, labels_dir=labels_dir), assess(pack, labels_dir)
    errors, warnings = list(found.errors), [*found.warnings, *map(str, fairness.notes)]
    # The goal is only part of passing: the contract and the guidance have to work too.
    if not pack.has_opening:
        warnings.append("story.interaction.opening: is absent, so no episode can run")
    elif not errors:
        if unmet := _unmet(pack, "scripted", seed):
            errors.append(f"story.interaction.completion_contract: the oracle fails it: {unmet}")
        elif unmet := _unmet(pack, "literal", seed):
            warnings.append(f"runtime.dialogue: the literal Human fails on this guidance: {unmet}")
    unfair = tuple(map(str, fairness.problems))
    return ValidationReport(str(path), pack.task_id, tuple(errors), tuple(warnings), unfair)


def _unmet(pack: "TaskPack", human: Literal["scripted", "literal"], seed: int) -> str | None:
    """What keeps the pack's own guidance from a strict pass, if anything does."""
    from egobench.assistant.validity import InvalidEpisode
    from sim_worker.builtin import rehearse

    try:
        played = rehearse(pack, "oracle-verbal", human=human, seed=seed)
    except InvalidEpisode as error:
        return str(error)
    if played.result.native.strict_success:
        return None
    unmet = "; ".join(dict.fromkeys(goal.text for goal in played.result.goals if not goal.ok))
    unmet = unmet or "runtime.tick_budget runs out before the Assistant can declare done"
    if human == "literal" and (stuck := played.sticking_point):
        return f'{unmet}. To "{stuck[0]}" it answered "{stuck[1]}"'
    return unmet


def _print(report: ValidationReport) -> None:
    if report.errors:
        for error in report.errors:
            typer.echo(f"error: {report.file}: {error}", err=True)
    else:
        fairness = "not fair" if report.unfair else "fair"
        typer.echo(
            f"{report.file}: {report.task_id} is valid, and {fairness} on the built-in engine"
        )
    for kind, lines in (("unfair", report.unfair), ("warning", report.warnings)):
        for line in lines:
            typer.echo(f"  {kind}: {line}", err=bool(report.errors))
