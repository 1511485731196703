"""A run's episodes as a command line for InteractiveWorld."""

from dataclasses import dataclass
from pathlib import Path

from sim_worker.gateway import Loopback
from sim_worker.isaac.install import Install
from sim_worker.messages import EpisodeJob
from sim_worker.worker.context import AttemptContext
from taskpacks import InputError, sha256_of

TOKEN_VARIABLE = "EGOBOARD_GATEWAY_TOKEN"
RUN_ID = "egoboard"


@dataclass(frozen=True)
class Launch:
    command: list[str]
    environment: dict[str, str]


def check_job(install: Install, job: EpisodeJob) -> None:
    """Raises `InputError` for a job that InteractiveWorld can't play as the board defines it."""
    _check_cast(job)
    (_check_frozen if job.frozen else _check_custom)(install, job)


def prepare_launch(
    install: Install, context: AttemptContext, gateway: Loopback, run_dir: Path
) -> Launch:
    """For the context's job and those that follow it. Scratch files go beside `run_dir`."""
    job, scratch = context.job, run_dir.with_name("tmp")
    scratch.mkdir()
    environment = install.environment() | {
        TOKEN_VARIABLE: gateway.token,
        # By default all episodes on a machine share these, and nothing ever empties them.
        "TMPDIR": str(scratch),
        "INTERACTIVEWORLD_GENERATED_LABEL_CACHE": str(scratch / "labels"),
    }
    flags: dict[str, object]
    if job.frozen:
        launcher, tasks = "interactiveworld.sh", [job.task_id, *context.following]
        flags = {"run-id": RUN_ID, "gpus": install.gpu, "assistant-control": job.control}
    else:
        launcher, tasks, file = "run_taskpack.sh", [], scratch / "task.taskpack.json"
        file.write_bytes(pack := job.taskpack.encode())
        flags = {"taskpack": file, "taskpack-sha256": sha256_of(pack), "tag-prefix": RUN_ID}
        flags |= {"active-gpu": install.gpu, "assistant": job.control}
        if labels := context.fetch_labels():
            environment["INTERACTIVEWORLD_LABEL_ASSET_ROOT"] = str(labels)
    flags |= {"output-dir": run_dir, **_episode_flags(job, gateway)}
    # With "=", a model's name that starts with a dash is still a value.
    arguments = [f"--{name}={value}" for name, value in flags.items()]
    arguments += [f"--task-id={task}" for task in tasks]
    return Launch([str(install.launcher(launcher)), *arguments], environment)


def _episode_flags(job: EpisodeJob, gateway: Loopback) -> dict[str, object]:
    settings = job.settings
    flags: dict[str, object] = {
        "seed": settings.seed,
        "max-ticks": settings.max_ticks or 0,
        "frame-max-side": settings.frame_max_side,
        "assistant-frame-cap": settings.frame_cap,
    }
    for speaker, endpoint in (("assistant", job.assistant), ("human", job.human)):
        if endpoint:
            # No token cap goes here: the gateway applies it, and leaves the probes recognisable.
            flags |= {
                f"{speaker}-provider": "http-json",
                f"{speaker}-model": "".join(filter(str.isprintable, endpoint.model))[:200] or "-",
                f"{speaker}-base-url": f"{gateway.origin}/{speaker}",
                f"{speaker}-api-key-env": TOKEN_VARIABLE,
                f"{speaker}-timeout-s": gateway.patience_s,
            }
    return flags


def _check_cast(job: EpisodeJob) -> None:
    # Without an endpoint, InteractiveWorld would call whatever listens on its default port.
    if job.control == "model" and not job.assistant:
        raise InputError("The job names no endpoint for the Assistant.")
    if job.control != "oracle-verbal" and not (job.human_policy == "model" and job.human):
        raise InputError("On Isaac Sim the Human is a model, and this board gives it no endpoint.")


def _check_frozen(install: Install, job: EpisodeJob) -> None:
    local = install.frozen_tasks().get(job.task_id)
    if local is None or local.taskpack_sha256 != sha256_of(job.taskpack.encode()):
        raise InputError(
            f"This worker's checkout does not hold the board's version of {job.task_id}. "
            "Check out the commit of InteractiveWorld that the server imported."
        )


def _check_custom(install: Install, job: EpisodeJob) -> None:
    if job.opening is not None and job.task_id not in install.frozen_tasks():
        raise InputError(
            f"{job.task_id} keeps its opening in a separate file, and InteractiveWorld reads only "
            "its own. Put the opening in the TaskPack, under story.interaction."
        )
