"""`egoboard evaluate`: episodes on this machine, with no server."""

import os
import signal
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from egoboard.cli.output import EXIT_FAILED, print_error
from egoboard.cli.paths import usable_path
from taskpacks.errors import InputError

if TYPE_CHECKING:
    from egoboard.evaluation import Options, Task

app = typer.Typer(no_args_is_help=True)

EXIT_INTERRUPTED = 130
GENERATED_SUITES = ("smoke", "home")
PROVIDERS = "openai-compatible (the default), openai, anthropic, gemini or http-json."
ROLES = ("assistant", "human")


def _flag(panel: str, text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False)


@app.command()
def evaluate(
    context: typer.Context,
    output_dir: Annotated[Path, _flag("Output", "Where the report and the episodes go.")],
    suite: Annotated[str | None, _flag("Tasks", "smoke, home, or a suite's folder.")] = None,
    taskpack: Annotated[str | None, _flag("Tasks", "One TaskPack file.")] = None,
    openings: Annotated[str | None, _flag("Tasks", "Its interaction_openings.json.")] = None,
    task_ids: Annotated[list[str] | None, _flag("Tasks", "May be repeated.", "--task-id")] = None,
    categories: Annotated[
        list[str] | None, _flag("Tasks", "May be repeated.", "--category")
    ] = None,
    assistant_control: Annotated[
        str | None, _flag("Assistant", "model (the default), oracle-verbal or silent.")
    ] = None,
    assistant_provider: Annotated[str | None, _flag("Assistant", PROVIDERS)] = None,
    assistant_model: Annotated[str | None, _flag("Assistant", "The model's name.")] = None,
    assistant_base_url: Annotated[str | None, _flag("Assistant", "The API's address.")] = None,
    assistant_api_key_env: Annotated[str | None, _flag("Assistant", "The key's variable.")] = None,
    assistant_timeout_s: Annotated[float | None, _flag("Assistant", "Default 180.")] = None,
    assistant_frame_cap: Annotated[
        int | None, _flag("Assistant", "Images in a request, up to the default of 32.")
    ] = None,
    assistant_tokens: Annotated[int | None, _flag("Assistant", "A reply's cap; 0: none.")] = None,
    assistant_reasoning_effort: Annotated[str | None, _flag("Assistant", "Such as low.")] = None,
    assistant_temperature: Annotated[
        bool | None, _flag("Assistant", "Whether to send a temperature of 0, as is the default.")
    ] = None,
    human_policy: Annotated[
        str | None, _flag("Human", "literal (the default), scripted, or model.")
    ] = None,
    human_provider: Annotated[str | None, _flag("Human", PROVIDERS)] = None,
    human_model: Annotated[str | None, _flag("Human", "Makes the Human this model.")] = None,
    human_base_url: Annotated[str | None, _flag("Human", "The API's address.")] = None,
    human_api_key_env: Annotated[str | None, _flag("Human", "The key's variable.")] = None,
    human_timeout_s: Annotated[float | None, _flag("Human", "Default 360.")] = None,
    human_frame_cap: Annotated[int | None, _flag("Human", "Images in a request.")] = None,
    human_tokens: Annotated[int | None, _flag("Human", "A reply's cap; 0: 320.")] = None,
    human_reasoning_effort: Annotated[str | None, _flag("Human", "Such as low.")] = None,
    human_temperature: Annotated[
        bool | None, _flag("Human", "Whether to send a temperature of 0, as is the default.")
    ] = None,
    seed: Annotated[int | None, _flag("Episodes", "Varies the rooms' layout. Default 0.")] = None,
    max_ticks: Annotated[int | None, _flag("Episodes", "0: each task's own budget.")] = None,
    frame_max_side: Annotated[int | None, _flag("Episodes", "Default 512 pixels.")] = None,
    render: Annotated[
        bool | None, _flag("Episodes", "Without rendering, models get no images.")
    ] = None,
    jobs: Annotated[
        int | None, _flag("Episodes", "Episodes at once. Default: one for each core.")
    ] = None,
    video: Annotated[str | None, _flag("Output", "off (the default), failures or all.")] = None,
    io_capture: Annotated[
        str | None, _flag("Output", "auto (the default) keeps the frames that were sent; off.")
    ] = None,
    resume: Annotated[
        bool, _flag("Output", "Play what is missing or void, with the same flags.", "--resume")
    ] = False,
) -> None:
    """Play a suite or a TaskPack on the built-in engine, with no server."""
    from egoboard.evaluation import Evaluation, EvaluationFailed, stored_options
    from egoboard.evaluation.console import print_summary, run_with_progress

    if jobs is not None and jobs < 1:
        raise InputError("--jobs: should be 1 or more")
    output_dir = usable_path(output_dir)
    options = _options(context.params, stored_options(output_dir) if resume else None)
    evaluation = Evaluation(_tasks(options), options, output_dir, resume=resume)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for warning in evaluation.check():
            _warn(warning)
        report = run_with_progress(evaluation, jobs or _cores())
    except EvaluationFailed as error:
        print_error(str(error))
        raise typer.Exit(EXIT_FAILED) from None
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished episodes are kept: carry on with --resume.", err=True)
        raise typer.Exit(EXIT_INTERRUPTED) from None
    print_summary(report)
    typer.echo(f"Report: {evaluation.report_path}")
    if report["status"] == "ERROR":
        raise typer.Exit(EXIT_FAILED)


def _options(flags: dict[str, Any], earlier: "Options | None") -> "Options":
    """The flags that were given, over those of the run that is being resumed."""
    from pydantic import ValidationError

    from egoboard.evaluation import Options

    values = (earlier or Options()).model_dump()
    given = {name: value for name, value in flags.items() if value not in (None, (), [])}
    if given.keys() & {"suite", "taskpack"}:
        values |= {"suite": "", "taskpack": "", "openings": "", "task_ids": (), "categories": ()}
    for name, value in given.items():
        role, _, field = name.partition("_")
        if name in ("suite", "taskpack", "openings") and value not in GENERATED_SUITES:
            values[name] = str(usable_path(value).resolve())
        elif name in values:
            values[name] = value
        elif role in ROLES:
            values[role][field] = value
    try:
        options = Options.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = "_".join(map(str, problem["loc"]))
        raise InputError(f"--{name.replace('_', '-')}: {problem['msg']}") from None
    options.check()
    return options


def _tasks(options: "Options") -> list["Task"]:
    from egobench.assistant import scenarios
    from egoboard.evaluation import read_pack, read_suite

    if options.taskpack:
        openings = Path(options.openings) if options.openings else None
        return [read_pack(Path(options.taskpack), openings)]
    if options.suite not in GENERATED_SUITES:
        if not Path(options.suite).is_dir():
            raise InputError(f"--suite: should be smoke, home or a folder, not {options.suite}")
        return read_suite(Path(options.suite), _warn)
    with tempfile.TemporaryDirectory() as folder:
        if options.suite == "smoke":
            scenarios.SMOKE.write(Path(folder))
        else:
            scenarios.HOME.write(Path(folder))
        return read_suite(Path(folder))


def _warn(text: str) -> None:
    typer.echo(f"warning: {text}", err=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
