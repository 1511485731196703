"""What an owner may do to a run after submitting it."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.accounts.access import require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role, User
from webapp.accounts.services import user_called
from webapp.core.errors import Refusal
from webapp.core.rate_limits import allows
from webapp.core.secrets import encrypt, new_token
from webapp.runs.access import can_manage
from webapp.runs.endpoints import clean_key
from webapp.runs.models import Job, Run, has_score
from webapp.runs.services.checks import ration_checks, start_or_check
from webapp.runs.services.keys import lost_key_problem
from webapp.runs.services.notify import tell_leaderboard, tell_viewers
from webapp.runs.services.progress import end_run, lock_run, recount, refresh_run

MOST_RETRIES = 2
HIGHEST_PRIORITY = 100
CHANGES_A_DAY = 30


@transaction.atomic
def cancel_run(actor: User, run: Run) -> None:
    run = lock_managed_run(actor, run)
    if not run.is_active:
        raise Refusal("This run has already ended.")
    for episode in run.episodes.filter(job__state=Job.State.RUNNING):
        tell_viewers(episode.pk)
    end_run(run, Run.State.CANCELLED)
    refresh_run(run)
    log(actor, "cancelled", run)


@transaction.atomic
def resume_run(actor: User, run: Run, *, api_key: str = "", human_api_key: str = "") -> None:
    """Check the endpoints now, with new keys if any are given, and go on if they answer."""
    run = lock_managed_run(actor, run)
    if not run.is_active:
        raise Refusal("This run has ended.")
    ration_checks(actor)
    _replace_keys(run, api_key, human_api_key)
    if problem := lost_key_problem(run):
        raise Refusal(problem)
    start_or_check(run)
    run.save()
    log(actor, "replaced a key of" if api_key or human_api_key else "resumed", run)


@transaction.atomic
def retry_voids(actor: User, run: Run, *, api_key: str = "", human_api_key: str = "") -> None:
    """Queue again what our faults left void. The keys were erased, so they are given anew."""
    run = lock_managed_run(actor, run)
    if run.is_outdated:
        raise Refusal(f"This run played protocol {run.protocol}, which has ended. Submit it again.")
    if not can_retry(run):
        raise Refusal(
            f"Only episodes lost by the platform's fault can be retried, {MOST_RETRIES} times a "
            "run, once it has finished."
        )
    for job in _retriable(run):
        job.state, job.attempts_before_retry = Job.State.WAITING, job.attempts.count()
        job.save()
    run.retries_used += 1
    run.has_empty_seat = run.is_relayed
    run.ended_at, run.last_claimed_at = None, timezone.now()
    _replace_keys(run, api_key, human_api_key)
    start_or_check(run)
    refresh_run(run)
    tell_leaderboard(run)
    log(actor, "retried the void episodes of", run)


def can_retry(run: Run) -> bool:
    is_playable = run.source == Run.Source.HOSTED and not (run.is_outdated or run.is_game)
    return is_playable and not run.is_active and _retriable(run).exists()


def _retriable(run: Run) -> QuerySet[Job]:
    """A model could make the platform crash, but not an admin void: that replay has no limit."""
    if run.state == Run.State.FINISHED and run.retries_used < MOST_RETRIES:
        return run.jobs.void_by_our_fault()
    return run.jobs.discarded()


@transaction.atomic
def rename_run(actor: User, run: Run, name: str) -> None:
    run = lock_managed_run(actor, run)
    if run.is_baseline:
        raise Refusal("A baseline is named for what it does.")
    if run.is_public:
        _ration_ranking_changes(actor)
    earlier, run.name = run.name, name
    run.save()
    tell_leaderboard(run)
    log(actor, "renamed", run, f"from {earlier}")


@transaction.atomic
def declare_training(actor: User, run: Run, trained_on_scenarios: bool) -> None:
    run = lock_managed_run(actor, run)
    if run.is_baseline:
        raise Refusal("A baseline is not trained.")
    if run.is_public:
        _ration_ranking_changes(actor)
    run.trained_on_scenarios = trained_on_scenarios
    run.save()
    tell_leaderboard(run)
    log(actor, "declared", run, f"{'' if trained_on_scenarios else 'not '}trained on our scenarios")


@transaction.atomic
def set_public(actor: User, run: Run, public: bool) -> None:
    run = lock_managed_run(actor, run)
    if public and run.state == Run.State.REJECTED:
        raise Refusal("A rejected run has nothing to publish.")
    if public and not run.is_public:
        _ration_ranking_changes(actor)
    run.is_public = public
    if not public:
        run.share_token = ""
    recount(run)
    run.save()
    tell_leaderboard(run)
    log(actor, "published" if public else "withdrew", run)


@transaction.atomic
def set_shared(actor: User, run: Run, username: str, shared: bool) -> None:
    run = lock_managed_run(actor, run)
    user = user_called(username)
    if shared:
        run.shared_with.add(user)
    else:
        run.shared_with.remove(user)
    log(actor, "shared" if shared else "stopped sharing", run, f"with {user}")


@transaction.atomic
def set_share_link(actor: User, run: Run, enabled: bool) -> None:
    """A new read-only link, or none. Either way the old one stops working."""
    run = lock_managed_run(actor, run)
    run.share_token = new_token() if enabled else ""
    run.save()
    log(actor, "made a link to" if enabled else "revoked the link to", run)


@transaction.atomic
def request_review(actor: User, run: Run) -> None:
    run = lock_managed_run(actor, run)
    if not run.track.is_reviewed:
        raise Refusal("This board has no rubric, so its runs are not reviewed.")
    run.wants_review = True
    run.episodes.filter(~has_score("rubric"), attempt__isnull=False).update(awaits_review=True)
    refresh_run(run)
    log(actor, "asked for a review of", run)


@transaction.atomic
def set_review_priority(actor: User, run: Run, priority: int) -> None:
    require_role(actor, Role.ADMIN)
    Run.objects.filter(pk=run.pk).update(review_priority=priority)
    log(actor, "set the review priority of", run, str(priority))


def lock_managed_run(actor: User, run: Run) -> Run:
    if not can_manage(actor, run):
        raise PermissionDenied("Only the run's owner or an admin can do this.")
    if (run := lock_run(run.pk)).deleted_at:
        raise Refusal("This run has been deleted.")
    return run


def _ration_ranking_changes(actor: User) -> None:
    """Each may add a snapshot, which is kept for ever. A withdrawal is never refused."""
    if not (actor.is_admin or allows("rank", actor.pk, times=CHANGES_A_DAY, seconds=24 * 3600)):
        raise Refusal(f"You can publish or rename public runs {CHANGES_A_DAY} times a day.")


def _replace_keys(run: Run, api_key: str, human_api_key: str) -> None:
    if key := clean_key(api_key, field="api_key"):
        if run.is_relayed:
            raise Refusal("This run's key stays with its relay. Start the relay with the new one.")
        run.key_encrypted = encrypt(key)
    if key := clean_key(human_api_key, field="human_api_key"):
        run.human_key_encrypted = encrypt(key)
