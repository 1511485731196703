"""Endpoint checks. One opens every run, and one follows every failure of its endpoint.

So an endpoint that goes down pauses its run, instead of failing each episode in turn.
"""

from datetime import timedelta

from django.utils import timezone

from sim_worker.gateway.addresses import SETTING as ALLOW_LIST
from sim_worker.messages import CheckResult
from webapp.accounts.models import User
from webapp.core.errors import Refusal
from webapp.core.rate_limits import allows
from webapp.runs.endpoints import USE_A_RELAY
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.services.notify import tell_owner, wake_workers
from webapp.runs.services.progress import drop_jobs, end_run

RECHECK_AFTER = timedelta(minutes=10)
CHECKS_AN_HOUR = 100
IDLE_AFTER = timedelta(minutes=5)
"""A player who leaves a turn unanswered for this long gives up the game's place on a worker."""


def ration_checks(user: User) -> None:
    """A check sends megabytes to an address of the user's choice."""
    if not user.is_admin and not allows("check", user.pk, times=CHECKS_AN_HOUR, seconds=3600):
        raise Refusal(f"You can have {CHECKS_AN_HOUR} endpoints checked an hour. Try again later.")


def start_or_check(run: Run) -> None:
    """Queue a run's waiting episodes, after a check if a worker is to call any model."""
    if run.calls_endpoint or run.human_model:
        _check_endpoints(run)
    else:
        go_on(run)


def _check_endpoints(run: Run) -> None:
    """No more of the run's episodes start until a worker has found its endpoints working."""
    run.state = Run.State.CHECKING
    # One that is under way may hold a key that has since been replaced.
    drop_jobs(run.jobs.filter(kind=Job.Kind.CHECK))
    Job.objects.create(run=run, kind=Job.Kind.CHECK, engine=run.board.engine)
    wake_workers(run.board.engine)


def pass_check(run: Run, result: CheckResult) -> None:
    run.token_parameter = result.token_parameter
    run.human_token_parameter = result.human_token_parameter
    run.findings = result.findings.model_dump()
    run.human_findings = result.human_findings.model_dump()
    run.warnings = list(result.warnings)
    go_on(run)


def fail_check(run: Run, problem: str) -> None:
    if run.calls_endpoint and ALLOW_LIST in problem:  # its name led to a private address
        problem = f"{problem} {USE_A_RELAY}"
    if not Attempt.objects.filter(job__run=run, job__kind=Job.Kind.EPISODE).exists():
        end_run(run, Run.State.REJECTED, problem)
    else:
        pause_run(run, problem)


def pause_run(run: Run, problem: str) -> None:
    """Until a later check passes. The caller saves."""
    if run.paused_at is None:
        run.paused_at = timezone.now()
        tell_owner(run)
    run.state, run.problem = Run.State.PAUSED, problem
    Job.objects.create(
        run=run, kind=Job.Kind.CHECK, engine=run.board.engine, due_at=timezone.now() + RECHECK_AFTER
    )


def go_on(run: Run) -> None:
    """Let the run's episodes start, unless one of its seats is empty. The caller saves."""
    if run.has_empty_seat:
        run.state = Run.State.PAUSED
        awaited = {"its relay connects": run.is_relayed, "its player moves": run.is_game}
        run.problem = f"It goes on as soon as {' and '.join(filter(awaited.get, awaited))}."
        run.paused_at = run.paused_at or timezone.now()
        return
    run.state, run.problem, run.paused_at = Run.State.RUNNING, "", None
    run.jobs.filter(state=Job.State.WAITING).update(state=Job.State.QUEUED, due_at=timezone.now())
    wake_workers(run.board.engine, run.jobs.filter(state=Job.State.QUEUED).count())
