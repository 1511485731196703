"""Whether this machine is ready to be a worker, and the fix for whatever is not."""

import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from sim_worker.messages import ClaimRequest, Engine, EpisodeJob, Failure
from sim_worker.video import VideoError, VideoWriter
from sim_worker.worker.context import AttemptContext, EngineDriver, play_episode
from sim_worker.worker.server import Server, ServerError
from sim_worker.worker.slots import worker_name

MIN_FREE_GB = 1
TRIAL_TIME_LIMIT_S = 3600.0
"""Isaac Sim's first start compiles its shaders."""


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str = ""
    """What to do if it is not ok."""
    log: str = ""


def check_machine() -> Iterator[Finding]:
    folder = tempfile.gettempdir()
    free_gb = shutil.disk_usage(folder).free / 1e9
    fix = f"Episodes are written there. Free {MIN_FREE_GB} GB, or set TMPDIR."
    yield Finding("disk", free_gb >= MIN_FREE_GB, f"{free_gb:.1f} GB free in {folder}", fix)
    yield _check_ffmpeg()


def check_graphics() -> Finding:
    import egoworld

    graphics = egoworld.check_graphics()
    return Finding("graphics", graphics.ok, graphics.renderer or graphics.detail, graphics.fix)


def check_server(url: str, token: str, engine: Engine) -> Finding:
    """Ask for no kind of job, which tries the URL and the token and takes nothing."""
    with closing(Server(url, token)) as server:
        try:
            server.claim(ClaimRequest(engine=engine, kinds=(), worker=worker_name()))
        except ServerError as error:
            return Finding("server", False, str(error), "Check --server and the worker's token.")
    return Finding("server", True, f"{url} accepts the token")


def check_episode(driver: EngineDriver, job: EpisodeJob) -> Finding:
    """Play a baseline that should pass, just as a worker would."""
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="egoboard-") as folder:
        context = AttemptContext(
            job=job,
            work_dir=Path(folder),
            on_event=lambda event: None,
            on_frame=lambda jpeg: None,
            download=lambda url: b"",
            stop=threading.Event(),
        )
        outcome = play_episode(driver, context, TRIAL_TIME_LIMIT_S)
    if isinstance(outcome, Failure):
        fix = "The end of the engine's log follows." if outcome.log else ""
        return Finding("episode", False, f"{job.task_id}: {outcome.message}", fix, outcome.log)
    passed = outcome.native.strict_success
    detail = (
        f"{job.task_id}: the oracle {'passed' if passed else 'failed'} "
        f"in {outcome.ticks} ticks and {time.monotonic() - started:.0f} s"
    )
    return Finding("episode", passed, detail, "The engine runs. Try another task with --task-id.")


def _check_ffmpeg() -> Finding:
    try:
        with (
            tempfile.TemporaryDirectory() as folder,
            VideoWriter(Path(folder, "test.mp4"), fps=4) as video,
        ):
            video.add(Image.new("RGB", (64, 64)))
    except (VideoError, OSError, RuntimeError) as error:
        fix = "Reinstall imageio-ffmpeg, or name an ffmpeg with libx264 in IMAGEIO_FFMPEG_EXE."
        return Finding("ffmpeg", False, str(error), fix)
    return Finding("ffmpeg", True, "encodes H.264")
