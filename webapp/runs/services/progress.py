"""Keeping a run's state and figures true to its episodes."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from webapp.runs.disclosure import Disclosure, SlotState, disclose
from webapp.runs.models import Attempt, Episode, Job, Run, Score
from webapp.runs.services.notify import tell_leaderboard, tell_owner
from webapp.runs.summary import FORMAT, RunSummary, TaskResult, Totals

_SUMMED = ("calls", "truncated_replies", "input_tokens", "output_tokens", "latency_s", "duration_s")
_SUMMED_IF_COUNTED = ("empty_replies", "questions")

Row = dict[str, Any]
Scores = Mapping[tuple[UUID, str], Mapping[str, float]]


def lock_run(run_id: UUID) -> Run:
    """The run as it is now. Taking this lock first keeps concurrent changes from deadlocking."""
    return Run.objects.select_for_update(no_key=True).get(pk=run_id)


def refresh_run(run: Run) -> None:
    """Recount a locked run and save it. Once every task is settled, it is finished."""
    recount(run)
    if run.is_active and run.summary.settled == run.summary.episodes:
        end_run(run, Run.State.FINISHED)
    run.save()
    # A private or cancelled run is not ranked, but counts among its owner's tries.
    if not run.is_active and not run.is_trial:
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


def recount(run: Run) -> None:
    """Work the run's figures out from its episodes. The caller saves."""
    rows = list(
        Episode.objects.filter(run=run).values(
            *("pk", "job", "job__state", "task", "task__slot"),
            *("task__category", "task__scenario", "task__name"),
            *("awaits_review", "review_basis", "self_reviewed", *_SUMMED, *_SUMMED_IF_COUNTED),
        )
    )
    scores = Score.objects.filter(episode__run=run).by_episode()
    run.summary = _summarise(run, rows, scores)
    run.summary_data, run.recounted_at = asdict(run.summary), timezone.now()
    slots = [
        SlotState(
            row["task__slot"] or row["task"],
            row["task__category"],
            _cluster_of(row),
            scores.get((row["pk"], "native"), {}),
            is_void=row["job__state"] == Job.State.VOID,
            is_blind=row["awaits_review"]
            or (run.wants_review and row["job__state"] in Job.UNSETTLED),
        )
        for row in rows
    ]
    run.disclosure = _disclosure(run, slots)
    run.disclosure_data = asdict(run.disclosure)
    run.blind_categories = sorted(
        {slot.category for slot in slots if slot.is_blind or run.disclosure.is_pooled}
    )


def _disclosure(run: Run, slots: list[SlotState]) -> Disclosure:
    # With one task a category, as in `smoke`, a board's columns are single results by design.
    is_tiny = len({slot.category for slot in slots}) == len(slots)
    if is_tiny or run.is_trial or run.is_baseline or run.summary.cancelled or not run.wants_review:
        return Disclosure()
    is_whole = run.summary.settled == run.summary.episodes
    return disclose(run.disclosure, slots, run.track, is_whole=is_whole, is_public=run.is_public)


def _cluster_of(row: Row) -> str:
    return str(row["task__scenario"] or row["task__name"])


def _summarise(run: Run, rows: list[Row], scores: Scores) -> RunSummary:
    states = [row["job__state"] for row in rows]
    has_voids = Job.State.VOID in states
    discarded = set(run.jobs.discarded().values_list("pk", flat=True)) if has_voids else set()
    counts: Row = {name: sum(row[name] for row in rows) for name in _SUMMED}
    for name in _SUMMED_IF_COUNTED:
        counted = [row[name] for row in rows if row[name] is not None]
        counts[name] = sum(counted) if counted else None
    track = run.track

    def totals(scorer: str) -> Totals:
        results = [
            TaskResult.of(
                track,
                row["task__category"],
                _cluster_of(row),
                scores.get((row["pk"], scorer), {}),
            )
            for row in rows
            if (row["pk"], scorer) in scores
            or (row["job__state"] == Job.State.VOID and row["job"] not in discarded)
        ]
        return Totals.of(results, track.metrics)

    return RunSummary(
        format=FORMAT,
        episodes=len(rows),
        finished=states.count(Job.State.FINISHED),
        void=states.count(Job.State.VOID),
        discarded=len(discarded),
        cancelled=states.count(Job.State.CANCELLED),
        native=totals("native"),
        rubric=totals("rubric"),
        review_bases=sorted({row["review_basis"] for row in rows} - {""}),
        self_reviewed=any(row["self_reviewed"] for row in rows),
        void_attempts=Attempt.objects.filter(
            job__run=run, job__kind=Job.Kind.EPISODE, fault=Attempt.Fault.ENDPOINT
        ).count(),
        **counts,
    )
