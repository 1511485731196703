"""How an attempt ends, and what follows from whose fault it was."""

import logging
import math
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from sim_worker.messages import CheckResult, EpisodeResult, Failure, Outcome
from webapp.catalog.models import Board
from webapp.core.text import storable
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.models.job import ENDPOINT_VOID_LIMIT
from webapp.runs.services.checks import fail_check, pass_check, start_or_check
from webapp.runs.services.leases import LeaseLost
from webapp.runs.services.notify import tell_viewers, wake_workers
from webapp.runs.services.progress import lock_run, refresh_run
from webapp.runs.services.records import count_attempt

logger = logging.getLogger(__name__)
Fault = Attempt.Fault

VOID_LIMITS = {
    Fault.MODEL: 1,
    Fault.ENDPOINT: ENDPOINT_VOID_LIMIT,
    Fault.PLATFORM: 5,
    Fault.HUMAN: 5,
}
"""How often an episode may fail for each cause before it is given up."""
CHECK_LIMITS = {Fault.MODEL: 1, Fault.ENDPOINT: 1, Fault.PLATFORM: 5, Fault.HUMAN: math.inf}
"""A check waits out an outage of the board's Human, until the sweeper ends its run."""
PLATFORM_DELAYS_S = (0, 0, 10, 60)
BOARD_PAUSE = timedelta(minutes=5)


def report_outcome(attempt: Attempt, outcome: Outcome) -> None:
    """End a running attempt. Sending the same outcome again changes nothing."""
    if flaw := _flaw(attempt, outcome):
        outcome = Failure(fault="platform", message=flaw)
    with transaction.atomic():
        run = lock_run(attempt.job.run_id)
        attempt = Attempt.objects.select_for_update().get(pk=attempt.pk)
        if attempt.state == Attempt.State.RUNNING:
            _settle(run, attempt, outcome)
        elif not _repeats(attempt, outcome):
            raise LeaseLost


@transaction.atomic
def expire_attempt(stale: Attempt, reason: str) -> None:
    run = lock_run(stale.job.run_id)
    attempt = Attempt.objects.select_for_update().get(pk=stale.pk)
    if attempt.state == Attempt.State.RUNNING:
        _settle(run, attempt, Failure(fault="platform", message=reason))


def void_for_absence(attempt: Attempt) -> None:
    """End a running attempt of a locked run, as if its endpoint had gone down."""
    failure = Failure(fault="endpoint", message="The relay went away during the episode.")
    _settle(lock_run(attempt.job.run_id), attempt, failure)


def _flaw(attempt: Attempt, outcome: Outcome) -> str:
    """Why a reported success can't count."""
    if isinstance(outcome, Failure):
        return ""
    if outcome.kind != attempt.job.kind:
        return "The worker reported the result of another kind of job."
    if isinstance(outcome, EpisodeResult):
        if failed := [name for name, held in outcome.validity.items() if not held]:
            return f"The episode failed its validity checks: {', '.join(failed)[:500]}."
        if not attempt.job.run.track.accepts(outcome.native_scores):
            return "The episode's scores are not those of its track."
        if outcome.video and not default_storage.exists(attempt.object_name(outcome.video.file)):
            return "The episode's video did not reach storage."
    return ""


def _repeats(attempt: Attempt, outcome: Outcome) -> bool:
    if isinstance(outcome, Failure):
        return attempt.state == Attempt.State.VOID
    return attempt.state == Attempt.State.FINISHED


def _settle(run: Run, attempt: Attempt, outcome: Outcome) -> None:
    job = attempt.job
    if isinstance(outcome, Failure):
        _void(run, attempt, outcome)
    elif isinstance(outcome, CheckResult):
        attempt.state, attempt.ended_at = Attempt.State.FINISHED, timezone.now()
        attempt.save()
        Job.objects.filter(pk=job.pk).update(state=Job.State.FINISHED)
        pass_check(run, outcome)
    else:
        count_attempt(job.episode, attempt, outcome)
    if job.kind == Job.Kind.EPISODE:
        tell_viewers(job.episode.pk)
    refresh_run(run)
    facts = {"run": run.pk, "job": job.pk, "attempt": attempt.pk, "fault": attempt.fault}
    logger.info("%s of %s is %s", attempt, job, attempt.state, extra=facts)


def _void(run: Run, attempt: Attempt, failure: Failure) -> None:
    fault, job = Fault(failure.fault), attempt.job
    if fault == Fault.HUMAN and not run.on_operators_human:
        # Whoever holds the Human's key can make it fail, so it is one more endpoint of theirs.
        fault = Fault.ENDPOINT
    attempt.state, attempt.ended_at, attempt.fault = Attempt.State.VOID, timezone.now(), fault
    attempt.message, attempt.log = storable(failure.message), storable(failure.log)
    attempt.replayable = failure.replayable
    attempt.save()

    if fault == Fault.HUMAN:
        Board.objects.filter(pk=run.board_id).update(
            paused_until=timezone.now() + BOARD_PAUSE, pause_reason=attempt.message
        )
        run.paused_at = run.paused_at or timezone.now()
    is_check = job.kind == Job.Kind.CHECK
    _requeue_or_give_up(job, fault, (CHECK_LIMITS if is_check else VOID_LIMITS)[fault])
    if is_check and job.state == Job.State.VOID:
        fail_check(run, attempt.message)
    elif not is_check and fault in (Fault.ENDPOINT, Fault.HUMAN) and run.state == Run.State.RUNNING:
        start_or_check(run)


def _requeue_or_give_up(job: Job, fault: Attempt.Fault, limit: float) -> None:
    # An owner's retry starts the count of our faults afresh, but never the endpoint's.
    forgiven = 0 if fault == Fault.ENDPOINT else job.attempts_before_retry
    failures = job.attempts.filter(fault=fault, number__gt=forgiven).count()
    if failures >= limit:
        job.state = Job.State.VOID
    else:
        delay = PLATFORM_DELAYS_S[failures - 1] if fault == Fault.PLATFORM else 0
        job.state, job.due_at = Job.State.QUEUED, timezone.now() + timedelta(seconds=delay)
        wake_workers(job.engine)
    job.save()
