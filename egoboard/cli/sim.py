"""`egoboard sim`: the built-in simulator, with InteractiveWorld's command line."""

import errno
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from egoboard.cli.output import EXIT_FAILED, print_error, print_json
from egoboard.cli.paths import usable_path
from taskpacks.errors import InputError

if TYPE_CHECKING:
    from egoworld import Observation, Simulator, StepResult, TaskSpec
    from taskpacks import Command

app = typer.Typer(no_args_is_help=True, help="Drive the built-in simulator.")
tasks = typer.Typer(no_args_is_help=True, help="The tasks in $EGOBOARD_RELEASE_DIR.")
app.add_typer(tasks, name="tasks")


class ReplayMode(StrEnum):
    ORACLE = "oracle"
    DEFAULT = "default"


class SimProfile(StrEnum):
    AGENT = "agent"
    DEBUG = "debug"


@app.command()
def worlds() -> None:
    """List the scenes that open without a task."""
    from egoworld.catalogue import SCENES

    print_json(list(SCENES))


@app.command()
def capabilities(
    _: Annotated[bool, typer.Option("--all", help="The same: all are available.")] = False,
) -> None:
    """List the 36 action families."""
    from egoworld.api.results import capabilities

    print_json([asdict(capability) for capability in capabilities()])


@tasks.command("list")
def list_tasks(category: str | None = None, source_family: str | None = None) -> None:
    """List the tasks that have a TaskPack."""
    from egoworld import TaskCatalog

    print_json([asdict(task) for task in TaskCatalog.bundled().list(category, source_family)])


@tasks.command()
def show(task_id: str) -> None:
    """Print one TaskPack."""
    from egoworld import TaskCatalog

    print_json(TaskCatalog.bundled().get(task_id).taskpack)


@app.command()
def run(
    scene: Annotated[str | None, typer.Option(help="A scene, without a task.")] = None,
    task: Annotated[str | None, typer.Option(help="A task in $EGOBOARD_RELEASE_DIR.")] = None,
    taskpack: Annotated[Path | None, typer.Option(help="A TaskPack file.")] = None,
    taskpack_sha256: Annotated[str | None, typer.Option(help="The hash it must have.")] = None,
    labels_dir: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="The pack's label images.")
    ] = None,
    action: Annotated[list[str] | None, typer.Option(help="A command. Repeatable.")] = None,
    prepare_task: Annotated[
        bool, typer.Option("--prepare-task", help="Play the prologue first.")
    ] = False,
    replay: Annotated[
        ReplayMode | None, typer.Option(help="Play the prologue, then this plan.")
    ] = None,
    seed: int = 0,
    gpu: Annotated[int, typer.Option(min=0, help="Which NVIDIA GPU draws, if any.")] = 0,
    no_render: Annotated[bool, typer.Option("--no-render", help="Draw nothing.")] = False,
    frames_per_action: int = 4,
    frames_dir: Annotated[
        Path | None, typer.Option(file_okay=False, help="Save the frames as PNGs.")
    ] = None,
    video: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save every frame as an .mp4.")
    ] = None,
    video_fps: Annotated[int, typer.Option(min=1, max=120, help="12 is real time.")] = 12,
    observation_profile: SimProfile = SimProfile.AGENT,
    visibility_gating: Annotated[
        bool, typer.Option("--visibility-gating", help="Act only on what is in view.")
    ] = False,
    strict_acceptance: Annotated[bool, typer.Option("--strict-acceptance", hidden=True)] = False,
    output_dir: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Carry out commands in a scene or a task. It prints what happened as JSON."""
    from egoworld import GraphicsError, Simulator, SimulatorConfig
    from sim_worker.video import VideoError
    from taskpacks import parse_commands

    if sum(source is not None for source in (scene, task, taskpack)) != 1:
        raise InputError("give exactly one of --scene, --task and --taskpack")
    if scene is not None and (replay or prepare_task):
        raise InputError("--replay and --prepare-task need a task, not --scene")
    if taskpack_sha256 is not None and taskpack is None:
        raise InputError("--taskpack-sha256 goes with --taskpack")
    taskpack, frames_dir, video = (
        path and usable_path(path) for path in (taskpack, frames_dir, video)
    )
    if no_render and (video or frames_dir):
        raise InputError("--video and --frames-dir need frames: leave out --no-render")
    if video and video.suffix.lower() != ".mp4":
        raise InputError(f"--video: {video} should end in .mp4")
    commands = [command for text in action or () for command in parse_commands(text)]
    spec = None if scene is not None else _task(task, taskpack, taskpack_sha256, labels_dir)
    config = SimulatorConfig(
        gpu=gpu,
        seed=seed,
        render_observations=not no_render,
        frames_per_action=frames_per_action,
        observation_profile="debug" if observation_profile is SimProfile.DEBUG else "agent",
        visibility_gating=visibility_gating,
    )
    try:
        with (
            Simulator.launch(spec, scene=scene, config=config) as simulator,
            _filming(simulator, video, video_fps),
        ):
            report = _Report(frames_dir)
            report.play(simulator, commands, replay, prepare=prepare_task or replay is not None)
    except (GraphicsError, VideoError) as error:
        print_error(str(error))
        raise typer.Exit(EXIT_FAILED) from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(f"{error.filename}: {error.strerror}") from error
    if spec:
        report.fields["fairness"] = _fairness(spec)
    print_json(report.fields | {"frames": report.frames, "video": video and str(video)})


def _task(
    task_id: str | None, path: Path | None, sha256: str | None, labels_dir: Path | None
) -> "TaskSpec":
    from egoworld import TaskCatalog, TaskSpec

    spec = (
        TaskSpec.load(path, expected_sha256=sha256)
        if path
        else TaskCatalog.bundled().get(task_id or "")
    )
    return replace(spec, labels_dir=labels_dir) if labels_dir else spec


def _fairness(spec: "TaskSpec") -> dict[str, object]:
    from egoworld.fairness import assess

    fairness = assess(spec.pack, spec.labels_dir)
    for problem in fairness.problems:
        typer.echo(f"warning: not fair on this engine: {problem}", err=True)
    return {
        "fair": fairness.fair,
        "problems": list(map(str, fairness.problems)),
        "notes": list(map(str, fairness.notes)),
    }


@contextmanager
def _filming(simulator: "Simulator", path: Path | None, fps: int) -> Iterator[None]:
    if path is None:
        yield
        return
    from egoworld import Clip
    from sim_worker.video import VideoWriter

    path.parent.mkdir(parents=True, exist_ok=True)
    # A run that fails must not cost an earlier video of that name.
    with tempfile.TemporaryDirectory(prefix=".filming-", dir=path.parent) as folder:
        with VideoWriter(Path(folder, path.name), fps=fps) as writer:

            def film(clip: Clip) -> None:
                for frame in clip.frames():
                    writer.add(frame)

            film(simulator.world.still(0.5))
            simulator.on_clip = film
            yield
        writer.path.replace(path)


class _Report:
    """InteractiveWorld's JSON. Frames go to files as they come, and only their paths into it."""

    def __init__(self, frames_dir: Path | None) -> None:
        self._frames_dir = frames_dir
        self.fields: dict[str, Any] = {}
        self.frames: list[str] = []

    def play(
        self,
        simulator: "Simulator",
        commands: list["Command"],
        replay: ReplayMode | None,
        *,
        prepare: bool,
    ) -> None:
        first, pack = simulator.observe(), simulator.world.pack
        self.fields = {
            "scene": first.scene,
            "task_id": first.task_id,
            "initial_observation": self._observation(first),
        }
        if pack and prepare:
            preparation = simulator.prepare_task()
            prologue = zip(pack.story.prologue.actions, preparation.steps, strict=True)
            self.fields["preparation"] = {
                "steps": [self._step(*pair) for pair in prologue],
                "score_baseline": asdict(preparation.score_baseline),
            }
        plans = (
            {
                ReplayMode.ORACLE: pack.runtime.oracle_commands,
                ReplayMode.DEFAULT: pack.runtime.default_commands,
            }
            if pack
            else {}
        )
        # A plan is played to its end, since the goal may hold on the way and then be undone.
        steps = [
            self._step(command, simulator.step(command))
            for command in (plans[replay] if replay else ())
        ]
        for command in commands:
            steps.append(self._step(command, result := simulator.step(command)))
            if result.terminated:
                break
        self.fields |= {"steps": steps, "score": asdict(simulator.score()) if pack else None}

    def _step(self, command: "Command", result: "StepResult") -> dict[str, Any]:
        fields = asdict(result) | {"observation": self._observation(result.observation)}
        return {"action": str(command), "result": fields}

    def _observation(self, observation: "Observation") -> dict[str, Any]:
        if self._frames_dir:
            self._frames_dir.mkdir(parents=True, exist_ok=True)
            for png in observation.frames_png:
                path = self._frames_dir / f"{len(self.frames):05d}.png"
                path.write_bytes(png)
                self.frames.append(str(path))
        fields = asdict(observation)
        del fields["frames_png"]
        return fields | {"frame_count": len(observation.frames_png)}
