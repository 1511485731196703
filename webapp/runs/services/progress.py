"""Keeping a run's state and figures true to its episodes."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from webapp.runs.models import Attempt, Episode, Job, Run
from webapp.runs.services.notify import tell_leaderboard, tell_owner
from webapp.runs.summary import RunSummary

_SUMMED = ("calls", "truncated_replies", "input_tokens", "output_tokens", "latency_s", "duration_s")


def lock_run(run_id: UUID) -> Run:
    """The run as it is now. Taking this lock first keeps concurrent changes from deadlocking."""
    return Run.objects.select_for_update(no_key=True).get(pk=run_id)


def refresh_run(run: Run) -> None:
    """Recount a locked run and save it. Once every task is settled, it is finished."""
    run.summary = _summarise(run)
    run.summary_data = run.summary.model_dump()
    if run.is_active and run.summary.settled == run.summary.episodes:
        end_run(run, Run.State.FINISHED)
    run.save()
    if run.state == Run.State.FINISHED and run.is_public:
        tell_leaderboard(run)


def end_run(run: Run, state: Run.State, problem: str = "") -> None:
    """Whatever is unfinished is dropped, and the keys are erased. The caller saves."""
    if run.retries_used:
        # It had ended before, and how a retry goes must neither cost it a rank nor earn it one.
        state = Run.State.CANCELLED if run.summary.cancelled else Run.State.FINISHED
    drop_jobs(run.jobs.all(), Job.State.VOID if run.retries_used else Job.State.CANCELLED)
    run.state, run.problem, run.ended_at, run.paused_at = state, problem, timezone.now(), None
    run.key_encrypted = run.human_key_encrypted = ""
    if state != Run.State.CANCELLED:
        tell_owner(run)


def drop_jobs(jobs: QuerySet[Job], state: Job.State = Job.State.CANCELLED) -> None:
    """Settle those that are unsettled, and take the leases of the running ones away."""
    running = Attempt.objects.filter(job__in=jobs, state=Attempt.State.RUNNING)
    running.update(state=Attempt.State.CANCELLED, ended_at=timezone.now())
    jobs.filter(state__in=Job.UNSETTLED).update(state=state)


def _summarise(run: Run) -> RunSummary:
    rows = list(
        Episode.objects.filter(run=run).values(
            "job__state",
            "task__category",
            "native_pass",
            "native_completion",
            "rubric_pass",
            "rubric_completion",
            "review_basis",
            "self_reviewed",
            *_SUMMED,
        )
    )
    states = [row["job__state"] for row in rows]
    summary = RunSummary(
        episodes=len(rows),
        finished=states.count(Job.State.FINISHED),
        void=states.count(Job.State.VOID),
        discarded=run.jobs.discarded().count() if Job.State.VOID in states else 0,
        cancelled=states.count(Job.State.CANCELLED),
        review_bases=sorted({row["review_basis"] for row in rows} - {""}),
        self_reviewed=any(row["self_reviewed"] for row in rows),
        void_attempts=Attempt.objects.filter(
            job__run=run, job__kind=Job.Kind.EPISODE, fault=Attempt.Fault.ENDPOINT
        ).count(),
        **{field: sum(row[field] for row in rows) for field in _SUMMED},
    )
    for row in rows:
        category = row["task__category"]
        if row["native_pass"] is not None:
            summary.native.add(category, row["native_pass"], row["native_completion"])
        if row["rubric_pass"] is not None:
            summary.rubric.add(category, row["rubric_pass"], row["rubric_completion"])
    return summary
