"""`egoboard evaluate`: episodes on this machine, with no server."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from egoboard.cli.help import PROVIDERS, SectionedHelp
from egoboard.cli.output import EXIT_FAILED, EXIT_INTERRUPTED, print_error
from egoboard.cli.paths import usable_path
from egoboard.errors import EvaluationFailed
from taskpacks.errors import InputError

if TYPE_CHECKING:
    from egoboard.evaluation.options import Options

app = typer.Typer(no_args_is_help=True)

ROLES = ("assistant", "human")


def _flag(panel: str, text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False)


def _assistant(text: str, name: str) -> Any:
    """Under InteractiveWorld's name for the flag, and under `submit`'s."""
    return _flag("Assistant", text, f"--assistant-{name}", f"--{name}")


def _partner(name: str) -> tuple[str, str]:
    return f"--human-{name}", f"--planner-{name}"


@app.command(cls=SectionedHelp)
def evaluate(
    context: typer.Context,
    output_dir: Annotated[Path, _flag("Output", "Where the report and the episodes go.")],
    suite: Annotated[
        str | None,
        _flag("Tasks", "smoke, home, home-hard, world-model…, or a folder."),
    ] = None,
    taskpack: Annotated[str | None, _flag("Tasks", "One TaskPack file.")] = None,
    openings: Annotated[str | None, _flag("Tasks", "Its interaction_openings.json.")] = None,
    task_ids: Annotated[
        list[str] | None,
        _flag("Tasks", "As in a report, or under Tasks on a site. May be repeated.", "--task-id"),
    ] = None,
    categories: Annotated[
        list[str] | None, _flag("Tasks", "Such as Guidance. May be repeated.", "--category")
    ] = None,
    draws: Annotated[
        int | None, _flag("Tasks", "Pool this many draws of a generated suite. Default 1.")
    ] = None,
    agent: Annotated[
        str | None, _flag("Assistant", "MODULE:FUNCTION, from messages to the reply's text.")
    ] = None,
    assistant_control: Annotated[
        str | None, _flag("Assistant", "model (the default), oracle-verbal or silent.")
    ] = None,
    assistant_provider: Annotated[str | None, _assistant(PROVIDERS, "provider")] = None,
    assistant_model: Annotated[str | None, _assistant("The model's name.", "model")] = None,
    assistant_base_url: Annotated[str | None, _assistant("The API's address.", "base-url")] = None,
    assistant_api_key_env: Annotated[
        str | None, _assistant("The key's variable.", "api-key-env")
    ] = None,
    assistant_timeout_s: Annotated[float | None, _flag("Assistant", "Default 180.")] = None,
    assistant_frame_cap: Annotated[
        int | None, _flag("Assistant", "Images in a request, up to the default of 32.")
    ] = None,
    assistant_tokens: Annotated[int | None, _flag("Assistant", "A reply's cap; 0: none.")] = None,
    assistant_reasoning_effort: Annotated[str | None, _flag("Assistant", "Such as low.")] = None,
    assistant_temperature: Annotated[
        bool | None, _flag("Assistant", "Whether to send a temperature of 0, as is the default.")
    ] = None,
    world_model: Annotated[
        str | None, _flag("World model", "For its suites: none, frozen, engine or a URL.")
    ] = None,
    rollouts: Annotated[
        int | None, _flag("World model", "Plans imagined for each decision. Default 4.")
    ] = None,
    human_policy: Annotated[
        str | None, _flag("Human", "literal (the default), scripted, or model.")
    ] = None,
    human_provider: Annotated[str | None, _flag("Human", PROVIDERS, *_partner("provider"))] = None,
    human_model: Annotated[
        str | None,
        _flag("Human", "Makes the Human, or the planner, this model.", *_partner("model")),
    ] = None,
    human_base_url: Annotated[
        str | None, _flag("Human", "The API's address.", *_partner("base-url"))
    ] = None,
    human_api_key_env: Annotated[
        str | None, _flag("Human", "The key's variable.", *_partner("api-key-env"))
    ] = None,
    human_timeout_s: Annotated[float | None, _flag("Human", "Default 360.")] = None,
    human_frame_cap: Annotated[int | None, _flag("Human", "Images in a request.")] = None,
    human_tokens: Annotated[int | None, _flag("Human", "A reply's cap; 0: none.")] = None,
    human_reasoning_effort: Annotated[str | None, _flag("Human", "Such as low.")] = None,
    human_temperature: Annotated[
        bool | None, _flag("Human", "Whether to send a temperature of 0, as is the default.")
    ] = None,
    seed: Annotated[int | None, _flag("Episodes", "Varies the rooms' layout. Default 0.")] = None,
    max_ticks: Annotated[int | None, _flag("Episodes", "0: each task's own budget.")] = None,
    frame_max_side: Annotated[int | None, _flag("Episodes", "Default 512 pixels.")] = None,
    halt_on_patience: Annotated[
        bool | None, _flag("Episodes", "End an episode where the wearer would have given up.")
    ] = None,
    render: Annotated[
        bool | None, _flag("Episodes", "Without rendering, models get no images.")
    ] = None,
    jobs: Annotated[
        int | None,
        _flag("Episodes", "Model calls at once. Default: as many as the model can take."),
    ] = None,
    video: Annotated[str | None, _flag("Output", "off (the default), failures or all.")] = None,
    io_capture: Annotated[
        str | None, _flag("Output", "auto (the default) keeps the frames that were sent; off.")
    ] = None,
    min_pass_rate: Annotated[
        float | None, _flag("Output", "Exit with 1 below this share, such as 0.6.")
    ] = None,
    resume: Annotated[
        bool, _flag("Output", "Play what is missing or void, with the same flags.", "--resume")
    ] = False,
) -> None:
    """Play a suite or a TaskPack here, with no server."""
    from egoboard.evaluation.agents import import_agent
    from egoboard.evaluation.console import print_summary, run_with_progress
    from egoboard.evaluation.run import Evaluation, stored_options
    from egoboard.evaluation.world_model import print_summary as print_world_model

    if jobs is not None and jobs < 1:
        raise InputError("--jobs: should be 1 or more")
    if min_pass_rate is not None and not 0 <= min_pass_rate <= 1:
        raise InputError("--min-pass-rate: should be a share from 0 to 1, such as 0.6")
    output_dir = usable_path(output_dir)
    options = _options(context.params, stored_options(output_dir) if resume else None)
    if options.agent and not agent:
        # A folder may come from anybody, so it never chooses what code runs.
        raise InputError(f"This run is an agent's. To resume it, add --agent {options.agent}")
    function = import_agent(agent) if agent else None
    evaluation = Evaluation(options, output_dir, agent=function, resume=resume, warn=_warn)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report = run_with_progress(evaluation, jobs)
    except EvaluationFailed as error:
        print_error(str(error))
        raise typer.Exit(EXIT_FAILED) from None
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished episodes are kept: carry on with --resume.", err=True)
        raise typer.Exit(EXIT_INTERRUPTED) from None
    is_world_model = "world_model" in report
    (print_world_model if is_world_model else print_summary)(report, evaluation.out_dir)
    if report["status"] == "ERROR":
        raise typer.Exit(EXIT_FAILED)
    pass_rate = (
        report["world_model"]["success_rate"]
        if is_world_model
        else report["native_taskpack"]["pass_rate"]
    )
    if min_pass_rate is not None and pass_rate < min_pass_rate:
        print_error(f"The pass rate, {pass_rate:.4g}, is below --min-pass-rate {min_pass_rate:g}.")
        raise typer.Exit(EXIT_FAILED)


def _options(flags: dict[str, Any], earlier: "Options | None") -> "Options":
    """The flags that were given, over those of the run that is being resumed."""
    from pydantic import ValidationError

    from egobench.assistant.scenarios import SUITES
    from egobench.tracks import WORLD_MODEL
    from egoboard.evaluation.options import Options

    values = (earlier or Options()).model_dump()
    given = {name: value for name, value in flags.items() if value not in (None, (), [])}
    if given.keys() & {"suite", "taskpack"}:
        values |= {"suite": "", "taskpack": "", "openings": "", "task_ids": (), "categories": ()}
    for name, value in given.items():
        role, _, field = name.partition("_")
        if name in ("taskpack", "openings") or (
            name == "suite" and value not in {*SUITES, *WORLD_MODEL.suites}
        ):
            values[name] = str(usable_path(value).resolve())
        elif name in values:
            values[name] = value
        elif role in ROLES:
            values[role][field] = value
    if (model := given.get("world_model", "")).strip().lower() in WORLD_MODEL.baselines:
        values["assistant_control"] = model.strip().lower()
    elif model:
        if "://" not in model:
            raise InputError(
                "--world-model: should be none, frozen, engine or a URL, with http(s)://"
            )
        name = values["assistant"]["model"] or "world-model"
        values["assistant"] |= {"provider": WORLD_MODEL.provider, "base_url": model, "model": name}
    try:
        options = Options.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = "_".join(map(str, problem["loc"]))
        raise InputError(f"--{name.replace('_', '-')}: {problem['msg']}") from None
    options.check()
    return options


def _warn(text: str) -> None:
    typer.echo(f"warning: {text}", err=True)
