"""How an attempt ends, and what follows from whose fault it was."""

import logging
from datetime import timedelta

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from sim_worker.messages import CheckResult, EpisodeResult, Failure, Outcome
from webapp.catalog.models import Board
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.models.job import ENDPOINT_VOID_LIMIT
from webapp.runs.services.checks import check_endpoints, fail_check, pass_check
from webapp.runs.services.leases import LeaseLost
from webapp.runs.services.notify import tell_viewers, wake_workers
from webapp.runs.services.progress import lock_run, refresh_run
from webapp.runs.services.records import count_attempt

logger = logging.getLogger(__name__)
Fault = Attempt.Fault

VOID_LIMITS = {Fault.ENDPOINT: ENDPOINT_VOID_LIMIT, Fault.PLATFORM: 5, Fault.HUMAN: 24}
"""How often a job may fail for each cause before it is given up."""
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


def _flaw(attempt: Attempt, outcome: Outcome) -> str:
    """Why a reported success can't count."""
    if isinstance(outcome, Failure):
        return ""
    if outcome.kind != attempt.job.kind:
        return "The worker reported the result of another kind of job."
    if isinstance(outcome, EpisodeResult):
        if failed := [name for name, held in outcome.validity.items() if not held]:
            return f"The episode failed its validity checks: {', '.join(failed)[:500]}."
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
    fault = Fault(failure.fault)
    if fault == Fault.HUMAN and not run.on_operators_human and not _on_boards_endpoint(run):
        # A Human of the submitter's own choosing is one more endpoint of theirs.
        fault = Fault.ENDPOINT
    attempt.state, attempt.ended_at, attempt.fault = Attempt.State.VOID, timezone.now(), fault
    attempt.message, attempt.log = _storable(failure.message), _storable(failure.log)
    attempt.save()

    job = attempt.job
    operators_outage = fault == Fault.HUMAN and run.on_operators_human
    needs_check = fault != Fault.PLATFORM and not operators_outage
    if operators_outage:
        Board.objects.filter(pk=run.board_id).update(
            paused_until=timezone.now() + BOARD_PAUSE, pause_reason=attempt.message
        )
    if job.kind == Job.Kind.CHECK:
        _requeue_or_give_up(job, fault, give_up=needs_check)
        if job.state == Job.State.VOID:
            fail_check(run, _for_owner(attempt, operators_outage))
    else:
        _requeue_or_give_up(job, fault)
        if needs_check and run.state == Run.State.RUNNING:
            check_endpoints(run)


def _requeue_or_give_up(job: Job, fault: Attempt.Fault, *, give_up: bool = False) -> None:
    failures = job.attempts.filter(fault=fault, number__gt=_forgiven(job, fault)).count()
    if give_up or failures >= VOID_LIMITS[fault]:
        job.state = Job.State.VOID
    else:
        delay = PLATFORM_DELAYS_S[failures - 1] if fault == Fault.PLATFORM else 0
        job.state, job.due_at = Job.State.QUEUED, timezone.now() + timedelta(seconds=delay)
        wake_workers(job.engine)
    job.save()


def _forgiven(job: Job, fault: Attempt.Fault) -> int:
    """An owner's retry starts the count of our faults afresh, but never the endpoint's."""
    return 0 if fault == Fault.ENDPOINT else job.attempts_before_retry


def _on_boards_endpoint(run: Run) -> bool:
    board = run.board
    return (run.human_provider, run.human_base_url) == (board.human_provider, board.human_base_url)


def _for_owner(attempt: Attempt, operators_outage: bool) -> str:
    return "The board's Human is down. Tell an admin." if operators_outage else attempt.message


def _storable(text: str) -> str:
    """PostgreSQL refuses NUL, which a log or an endpoint's error may hold."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")
