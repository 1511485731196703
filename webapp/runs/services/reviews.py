"""What a review does to its episode: a rubric score or, for a broken one, a void."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction

from rubric import score_verdicts
from webapp.accounts.access import require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role, User
from webapp.core.errors import Refusal
from webapp.runs.models import Attempt, Episode, Job, PendingVideo, Run, Score
from webapp.runs.services.control import can_retry, retry_voids
from webapp.runs.services.notify import wake_workers
from webapp.runs.services.progress import lock_run, refresh_run


@dataclass(frozen=True, kw_only=True)
class ReviewResult:
    values: Mapping[str, bool | float | None]
    """By `Criterion.key`."""
    basis: Episode.ReviewBasis
    self_reviewed: bool = False
    disputed: bool = False
    """Reviewers differed, or a verdict was appealed."""
    first_error: str = ""
    first_error_step: int | None = None


@transaction.atomic
def record_review(episode: Episode, result: ReviewResult) -> None:
    """Score the episode and re-rank its board. A later result, as after an appeal, replaces it."""
    run = lock_run(episode.run_id)
    score = score_verdicts(episode.task.rubric, result.values)
    values = {"pass": float(score.strict_pass), "completion": score.completion}
    Score.objects.record(episode, "rubric", values)
    Episode.objects.filter(pk=episode.pk).update(
        awaits_review=False,
        criteria_values=dict(result.values),
        review_basis=result.basis,
        self_reviewed=result.self_reviewed,
        disputed=result.disputed,
        first_error="" if score.strict_pass else result.first_error,
        first_error_step=None if score.strict_pass else result.first_error_step,
    )
    refresh_run(run)


@transaction.atomic
def void_episode(actor: User, episode: Episode, reason: str) -> None:
    """Discard a broken episode as the platform's fault, to be played again.

    That starts at once unless the run has ended, which erased the keys that its owner gave.
    """
    require_role(actor, Role.ADMIN)
    run = lock_run(episode.run_id)
    counted = Attempt.objects.filter(counted_for=episode)
    if not counted.update(state=Attempt.State.VOID, fault=Attempt.Fault.PLATFORM, message=reason):
        raise Refusal("This episode has no result to discard.")
    PendingVideo.objects.filter(attempt__counted_for=episode).delete()
    job = Job.objects.get(pk=episode.job_id)
    job.state, job.attempts_before_retry = Job.State.VOID, job.attempts.count()
    if run.is_active and run.source == Run.Source.HOSTED:
        job.state = Job.State.QUEUED
        wake_workers(job.engine)
    job.save()
    unplayed = Episode(pk=episode.pk, run=run, task_id=episode.task_id, job_id=episode.job_id)
    unplayed.save(force_update=True)
    scores = Score.objects.filter(episode=episode)
    native = dict(scores.filter(scorer="native").values_list("metric", "value"))
    run.disclosure = run.disclosure.keeping(episode.task.public_id, native)
    scores.delete()
    refresh_run(run)
    log(actor, "voided", episode, reason)
    if run.is_baseline and can_retry(run):
        retry_voids(actor, run)
