"""One claimed job, from its lease to its outcome."""

import errno
import logging
import tempfile
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from sim_worker.gateway import check_endpoints
from sim_worker.messages import CheckJob, Claim, EpisodeJob, Failure, NextRequest, Outcome
from sim_worker.worker.context import AttemptContext, EngineDriver, WarmEngine, play_episode
from sim_worker.worker.outbox import Outbox
from sim_worker.worker.pacing import CallLimits
from sim_worker.worker.server import PARTING_S, Lease, LeaseLost, Server, ServerError, TokenRefused

_URLS_PER_REQUEST = 200
_PARALLEL_UPLOADS = 4
_SHUT_DOWN = Failure(fault="platform", message="The worker was shut down.")

logger = logging.getLogger(__name__)


class Attempt:
    def __init__(
        self,
        server: Server,
        claim: Claim,
        driver: EngineDriver,
        hand_on: "Callable[[Attempt, WarmEngine], bool]",
        limits: CallLimits,
        scratch: Path | None,
    ) -> None:
        self.claim = claim
        self.is_opening = True
        self._limits, self._scratch = limits, scratch
        self.handed_on = False
        """Its engine has gone on to another attempt, so it takes up no slot while it finishes."""
        self._hand_on = hand_on
        self._driver = driver
        self._lease = Lease(server, claim)
        self._stop = threading.Event()
        self._interrupted = False
        job = claim.job
        what = job.task_id if isinstance(job, EpisodeJob) else "endpoint check"
        self._label = f"{what} ({str(claim.attempt)[:8]})"

    def interrupt(self) -> None:
        """Hand the job back, so that another worker can take it at once."""
        self._interrupted = True
        self._lease.give_up_in(PARTING_S)
        self._stop.set()

    def claim_next(self, engine: WarmEngine) -> Claim | None:
        """The engine's next task, if the server still has it for us."""
        request = NextRequest(task_id=engine.next_task, played=engine.played, order=engine.order)
        with suppress(ServerError):  # reporting this episode will meet the same error
            return self._lease.claim_next(request)
        return None

    def run(self) -> Outcome | None:
        """What the server was told, or None if it could not be."""
        logger.info("%s: started", self._label)
        with Outbox(self._lease, self._lose_contact) as outbox:
            try:
                outcome = self._outcome(outbox)
                self._report(outcome)
            except ServerError as error:
                logger.warning("%s: dropped. %s", self._label, error)
                return None
        if isinstance(outcome, Failure):
            # An endpoint's own words are for its owner, and stay out of the operator's log.
            cause = outcome.message if outcome.fault == "platform" else "the run's page says why"
            logger.warning("%s: %s failure: %s", self._label, outcome.fault, cause)
        else:
            logger.info("%s: finished", self._label)
        return outcome

    def _lose_contact(self, error: ServerError) -> None:
        self._lease.give_up_in(0)
        self._stop.set()

    def _outcome(self, outbox: Outbox) -> Outcome:
        job = self.claim.job
        assert isinstance(job, CheckJob | EpisodeJob)
        try:
            outcome = (
                self._check(job, outbox) if isinstance(job, CheckJob) else self._play(job, outbox)
            )
        except (LeaseLost, TokenRefused):
            raise
        except Exception as error:  # whatever went wrong, the server should hear at once
            outcome = platform_failure(error)
        stopped_by_us = isinstance(outcome, Failure) and (
            outcome.fault == "platform" or isinstance(job, CheckJob)
        )
        return _SHUT_DOWN if self._interrupted and stopped_by_us else outcome

    def _check(self, job: CheckJob, outbox: Outbox) -> Outcome:
        timer = threading.Timer(self.claim.time_limit_s, self._stop.set)
        timer.start()
        try:
            outcome = check_endpoints(
                job, self._driver.name, self._stop, calls_at_once=self.claim.calls_at_once
            )
        finally:
            timer.cancel()
        outbox.flush()  # raises if it was the loss of the lease that stopped the check
        if isinstance(outcome, Failure) and self._stop.is_set():
            limit = f"{self.claim.time_limit_s:.0f} s"
            message = f"The endpoint did not get through the check within {limit}."
            return Failure(fault=outcome.fault, message=message)
        return outcome

    def _play(self, job: EpisodeJob, outbox: Outbox) -> Outcome:
        with tempfile.TemporaryDirectory(
            prefix="egoboard-", dir=self._scratch, ignore_cleanup_errors=True
        ) as folder:
            context = AttemptContext(
                job=job,
                work_dir=Path(folder),
                on_event=outbox.add_event,
                on_frame=outbox.show_frame,
                download=self._lease.download,
                stop=self._stop,
                following=self.claim.following,
                hand_on=lambda engine: self._hand_on(self, engine),
                is_watched=lambda: outbox.is_watched,
                on_open=lambda: setattr(self, "is_opening", False),
                limits=self._limits,
            )
            outcome = play_episode(self._driver, context, self.claim.time_limit_s)
            outbox.flush()
            if not isinstance(outcome, Failure):
                self._upload(context.out_dir)
            elif not self._interrupted:
                with suppress(ServerError):  # a void attempt's frames only illustrate it
                    self._upload(context.out_dir)
            return outcome

    def _upload(self, folder: Path) -> None:
        names = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
        with ThreadPoolExecutor(_PARALLEL_UPLOADS) as pool:
            for start in range(0, len(names), _URLS_PER_REQUEST):
                some = names[start : start + _URLS_PER_REQUEST]
                urls = self._lease.upload_urls(some)
                targets = [urls[name] for name in some]
                list(pool.map(self._lease.upload, targets, map(folder.joinpath, some)))

    def _report(self, outcome: Outcome) -> None:
        try:
            self._lease.report(outcome)
        except (LeaseLost, TokenRefused):
            raise
        except ServerError as error:
            if not isinstance(outcome, Failure):  # or the job would wait for its lease to expire
                self._lease.report(platform_failure(error))
            raise


def platform_failure(error: Exception) -> Failure:
    if isinstance(error, ServerError):
        return Failure(fault="platform", message=str(error)[:2000])
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Failure(fault="platform", message="The worker's disk is full.")
    message = f"The worker met an error of its own ({type(error).__name__})."
    log = "".join(traceback.format_exception(error))[-10_000:]
    return Failure(fault="platform", message=message, log=log)
