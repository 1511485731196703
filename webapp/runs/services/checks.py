"""Endpoint checks. One opens every run, and one follows every failure of its endpoint.

So an endpoint that goes down pauses its run, instead of failing each episode in turn.
"""

from datetime import timedelta

from django.utils import timezone

from sim_worker.messages import CheckResult
from webapp.accounts.models import User
from webapp.core.errors import Refusal
from webapp.core.rate_limits import allows
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.services.notify import tell_owner, wake_workers
from webapp.runs.services.progress import drop_jobs, end_run

RECHECK_AFTER = timedelta(minutes=10)
CHECKS_AN_HOUR = 100


def ration_checks(user: User) -> None:
    """A check sends megabytes to an address of the user's choice."""
    if not user.is_admin and not allows("check", user.pk, times=CHECKS_AN_HOUR, seconds=3600):
        raise Refusal(f"You can have {CHECKS_AN_HOUR} endpoints checked an hour. Try again later.")


def start_or_check(run: Run) -> None:
    """Queue a run's waiting episodes, after a check if it calls any model."""
    if run.is_baseline and not run.human_model:
        _go_on(run)
    else:
        check_endpoints(run)


def check_endpoints(run: Run) -> None:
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
    _go_on(run)


def fail_check(run: Run, problem: str) -> None:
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


def _go_on(run: Run) -> None:
    run.state, run.problem, run.paused_at = Run.State.RUNNING, "", None
    run.jobs.filter(state=Job.State.WAITING).update(state=Job.State.QUEUED, due_at=timezone.now())
    wake_workers(run.board.engine, run.jobs.filter(state=Job.State.QUEUED).count())
