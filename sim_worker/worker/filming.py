"""One claimed video, from its lease to object storage."""

import logging
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired

from sim_worker.messages import FILM_FILES, Claim, Failure, FilmJob, FilmReport, Video
from sim_worker.worker import film_process
from sim_worker.worker.attempt import platform_failure
from sim_worker.worker.context import fetch_all
from sim_worker.worker.processes import describe_exit, supervised, tail
from sim_worker.worker.server import PARTING_S, Lease, LeaseLost, Server, ServerError, TokenRefused

WANTED_REPORT_S = 1.0
LONGEST_WAIT_S = 30.0
"""A video that becomes wanted starts again at full priority if it would take longer than this."""

logger = logging.getLogger(__name__)


class _HandBack(Exception):
    pass


class Filming:
    """It has a process of its own, which is why it can have a low priority."""

    def __init__(
        self, server: Server, claim: Claim, environment: Mapping[str, str], scratch: Path | None
    ) -> None:
        assert isinstance(claim.job, FilmJob)
        self.claim = claim
        self._job = claim.job
        self._lease = Lease(server, claim)
        self._environment, self._scratch = environment, scratch
        self._stop = threading.Event()
        self._reported_at = time.monotonic()
        self._wanted = self.has_priority = claim.job.wanted

    def interrupt(self) -> None:
        self._lease.give_up_in(PARTING_S)
        self._stop.set()

    def run(self) -> None:
        label = f"video of {self._job.task_id} ({str(self.claim.attempt)[:8]})"
        try:
            self._lease.report_film(report := self._report())
        except ServerError as error:
            logger.warning("%s: dropped. %s", label, error)
            return
        if report.failure:
            logger.warning("%s: %s\n%s", label, report.failure.message, report.failure.log)
        elif report.video:
            logger.info("%s: finished", label)

    def _report(self) -> FilmReport:
        try:
            with tempfile.TemporaryDirectory(prefix="egoboard-", dir=self._scratch) as folder:
                return self._film(Path(folder))
        except _HandBack:
            return FilmReport()
        except (LeaseLost, TokenRefused):
            raise
        except Exception as error:
            return FilmReport(failure=platform_failure(error))

    def _film(self, folder: Path) -> FilmReport:
        job = self._job
        (folder / film_process.JOB).write_text(job.model_dump_json(), encoding="utf-8")
        fetch_all(job.label_urls, self._download, folder / film_process.LABELS)
        if (code := self._draw(folder)) == film_process.NEEDS_STILLS:
            (stills := folder / film_process.STILLS).mkdir()
            fetch_all(job.still_urls, self._download, stills)
            code = self._draw(folder)
        if code:
            message = f"Filming ended with {describe_exit(code)}."
            log = tail(folder / "film.log")
            return FilmReport(failure=Failure(fault="platform", message=message, log=log))
        for name, url in self._lease.upload_urls(FILM_FILES).items():
            self._lease.upload(url, folder / film_process.OUT / name)
        result = (folder / film_process.RESULT).read_bytes()
        return FilmReport(video=Video.model_validate_json(result))

    def _download(self, url: str) -> bytes:
        self._keep_lease(0)
        return self._lease.download(url)

    def _draw(self, folder: Path) -> int:
        command = [sys.executable, "-P", "-m", film_process.__name__]
        started, done = time.monotonic(), 0.0
        with supervised(
            command, environment=self._environment, work_dir=folder, log=folder / "film.log"
        ) as process:
            while (spent_s := time.monotonic() - started) < self.claim.time_limit_s:
                with suppress(TimeoutExpired):
                    return process.wait(0.25)
                with suppress(FileNotFoundError, ValueError):  # it is being written
                    done = float((folder / film_process.PROGRESS).read_text())
                self._keep_lease(done)
                is_slow = spent_s * (1 - done) > LONGEST_WAIT_S * max(done, 0.25)
                if self._wanted and not self.has_priority and is_slow:
                    raise _HandBack
        raise TimeoutError("Filming passed its time limit.")

    def _keep_lease(self, done: float) -> None:
        if self._stop.is_set():
            raise _HandBack
        every_s = min(self._lease.heartbeat_s, WANTED_REPORT_S if self._wanted else 3)
        if time.monotonic() - self._reported_at >= every_s:
            self._wanted = self._lease.post_progress(done)
            self._reported_at = time.monotonic()
