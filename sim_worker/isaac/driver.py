"""Plays episodes by running InteractiveWorld's launcher, and reading its run directory as it grows.

Isaac Sim takes minutes to start, so one launcher is given the run's following tasks too. Each
episode's attempt hands it on to the next, for as long as the server gives this worker that task.
"""

from collections import deque
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from sim_worker.gateway import EpisodeModels, serve
from sim_worker.isaac.install import Install
from sim_worker.isaac.launch import check_job, prepare_launch
from sim_worker.isaac.switchboard import Switchboard
from sim_worker.messages import Engine, EpisodeJob, EpisodeResult, Failure
from sim_worker.release_run import Batch, EpisodeFollower, log_tail, read_run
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

    @cached_property
    def order(self) -> tuple[str, ...]:
        return tuple(self.install.frozen_tasks())

    def play(self, context: AttemptContext, models: EpisodeModels) -> EpisodeResult | Failure:
        try:
            check_job(self.install, context.job)
            launcher = _Launcher(self, context, models)
        except InputError as error:
            return _our_failure(str(error))
        return launcher.play(context, models)


class _Launcher:
    """One start of Isaac Sim. Only one attempt holds it at a time."""

    def __init__(self, driver: IsaacDriver, context: AttemptContext, models: EpisodeModels) -> None:
        self.name, self.order, self._install = driver.name, driver.order, driver.install
        self._tasks = (context.job.task_id, *context.following)
        self.played = 0
        with ExitStack() as held, ExitStack() as running:
            folder = TemporaryDirectory(prefix="egoboard-", ignore_cleanup_errors=True)
            work_dir = Path(held.enter_context(folder))
            self._batch, self._log = Batch(work_dir / "run"), work_dir / "launcher.log"
            self._switchboard = Switchboard(models, self._batch.episodes_ended)
            self._gateway = held.enter_context(serve(self._switchboard))
            held.callback(self._switchboard.close)
            launch = prepare_launch(driver.install, context, self._gateway, self._batch.root)
            self._process = running.enter_context(
                supervised(
                    launch.command,
                    environment=launch.environment,
                    work_dir=work_dir,
                    log=self._log,
                    grace_s=driver.grace_s,
                )
            )
            self._running, self._held = running.pop_all(), held.pop_all()

    @property
    def next_task(self) -> str:
        return self._tasks[self.played]

    def close(self) -> None:
        with self._held:
            self._running.close()

    def play(self, context: AttemptContext, models: EpisodeModels) -> EpisodeResult | Failure:
        handed_on, own_run = False, context.work_dir / "run"
        try:
            check_job(self._install, context.job)
            follower = EpisodeFollower(
                self._batch.root, context.out_dir, _read_pack(context.job), context.job.task_id
            )
            self._switchboard.connect(self.played, models)
            if not self._follow(follower, context):
                return self._without_a_result(follower, context)
            self._batch.move_episode(self.played, own_run)
            self.played += 1
            if _leaves_isaac_sound(own_run, context.job) and self.played < len(self._tasks):
                handed_on = context.hand_on(self)
            log = "" if handed_on else self._stop_and_read_log()
        except InputError as error:
            return _our_failure(str(error), self._stop_and_read_log())
        finally:
            if not handed_on:
                self.close()
        # Meanwhile Isaac Sim is already loading the next scene.
        ending = follower.finish(own_run)
        for event in ending.events:
            context.on_event(event)
        assert ending.outcome is not None, "the episode has its row"
        if isinstance(ending.outcome, Failure) and log:
            return ending.outcome.model_copy(update={"log": log})
        return ending.outcome

    def _follow(self, follower: EpisodeFollower, context: AttemptContext) -> bool:
        """Pass on what happens until the episode is over. True if it has its result row."""
        frames: deque[bytes] = deque(maxlen=_MOST_WAITING_FRAMES)
        over = ended = False
        while not over:
            if context.stop.wait(_POLL_S):
                return False
            gone = self._process.poll() is not None
            ended = self._batch.episodes_ended() > self.played
            over = gone or ended
            for event in follower.poll():
                context.on_event(event)
            frames.extend(follower.new_frames())
            if frames:
                context.on_frame(frames.pop() if over else frames.popleft())
        return ended

    def _without_a_result(self, follower: EpisodeFollower, context: AttemptContext) -> Failure:
        log = self._stop_and_read_log()
        for event in follower.poll(ended=True):
            context.on_event(event)
        if context.stop.is_set():
            return _our_failure("The episode was stopped.", log)
        code = self._process.returncode
        unusual = f"The launcher ended with {describe_exit(code)}, and no result."
        return _our_failure(_EXITS.get(code, unusual), log)

    def _stop_and_read_log(self) -> str:
        self._running.close()
        return log_tail(self._batch.root, self._log).replace(self._gateway.token, "[token]")


def _leaves_isaac_sound(run_dir: Path, job: EpisodeJob) -> bool:
    """After an exception, or a void that the model didn't cause, the next task starts afresh."""
    if (episode := read_run(run_dir).episodes.get(job.task_id)) is None:
        raise InputError(f"The launcher played another task in the place of {job.task_id}.")
    return not episode.row.error and (episode.failure is None or episode.failure.fault == "model")


def _read_pack(job: EpisodeJob) -> TaskPack | None:
    """Isaac Sim plays its own copy of a frozen task. Ours only puts the record into plain words."""
    try:
        return parse_taskpack(job.taskpack.encode(), source=job.task_id, opening=job.opening)
    except InputError:
        if job.frozen:
            return None
        raise


def _our_failure(message: str, log: str = "") -> Failure:
    return Failure(fault="platform", message=message[:2000], log=log)
