"""Plays an episode by running the release's launcher, and reading its run directory as it grows."""

from collections import deque
from dataclasses import dataclass
from subprocess import Popen

from sim_worker.gateway import Loopback
from sim_worker.isaac.install import Install
from sim_worker.isaac.launch import prepare_launch
from sim_worker.messages import Engine, EpisodeJob, EpisodeResult, Failure
from sim_worker.release_run import EpisodeFollower, log_tail
from sim_worker.worker.context import AttemptContext
from sim_worker.worker.processes import describe_exit, supervised
from taskpacks import InputError, TaskPack, parse_taskpack

_POLL_S = 0.25
"""Also the pace of live frames, which arrive a turn's worth at a time."""
_MOST_WAITING_FRAMES = 32
_EXITS = {
    0: "The launcher ended without a result.",
    1: "Isaac Sim failed to start, or crashed, before the episode had a result.",
    2: "The launcher refused to start.",
    130: "The launcher was interrupted.",
}


@dataclass(frozen=True)
class IsaacDriver:
    install: Install
    grace_s: float = 20.0
    """After SIGINT the launcher gives Isaac Sim 10 s, and then needs a moment itself."""
    name: Engine = "isaac"

    def play(self, context: AttemptContext, gateway: Loopback) -> EpisodeResult | Failure:
        job, log = context.job, context.work_dir / "launcher.log"
        try:
            pack = _read_pack(job)
            launch = prepare_launch(self.install, context, gateway)
        except InputError as error:
            return Failure(fault="platform", message=str(error)[:2000])
        follower = EpisodeFollower(launch.run_dir, context.out_dir, pack)
        with supervised(
            launch.command,
            environment=launch.environment,
            work_dir=context.work_dir,
            log=log,
            grace_s=self.grace_s,
        ) as launcher:
            _follow(launcher, follower, context)
        if context.stop.is_set():
            message = "The episode was stopped."
        else:
            ending = follower.finish()
            for event in ending.events:
                context.on_event(event)
            # A verified result stands even if the launcher then failed to write its own reports.
            if isinstance(ending.outcome, EpisodeResult):
                return ending.outcome
            if ending.outcome:
                return ending.outcome.model_copy(update={"log": log_tail(launch.run_dir, log)})
            message = _explain(launcher.returncode)
        return Failure(fault="platform", message=message, log=log_tail(launch.run_dir, log))


def _read_pack(job: EpisodeJob) -> TaskPack | None:
    """Isaac Sim plays its own copy of a frozen task. Ours only puts the record into plain words."""
    try:
        return parse_taskpack(job.taskpack.encode(), source=job.task_id, opening=job.opening)
    except InputError:
        if job.frozen:
            return None
        raise


def _follow(launcher: Popen[bytes], follower: EpisodeFollower, context: AttemptContext) -> None:
    frames: deque[bytes] = deque(maxlen=_MOST_WAITING_FRAMES)
    over = False
    while not over:
        over = context.stop.wait(_POLL_S) or launcher.poll() is not None
        for event in follower.poll():
            context.on_event(event)
        frames.extend(follower.new_frames())
        if frames:
            context.on_frame(frames.pop() if over else frames.popleft())


def _explain(code: int) -> str:
    return _EXITS.get(code, f"The launcher ended with {describe_exit(code)}, and no result.")
