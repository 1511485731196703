"""What the holder of a lease may do while its job runs."""

from uuid import UUID

from django.core.cache import cache
from django.db import transaction
from django.utils import timezone
from redis import RedisError

from sim_worker.messages import Attention, EventBatch, UploadRequest, UploadUrls
from taskpacks.errors import InputError
from webapp.core.errors import Refusal
from webapp.core.secrets import fingerprint
from webapp.core.storage import upload_url
from webapp.runs import signals
from webapp.runs.models import Attempt, Episode, Job, WorkerToken
from webapp.runs.services.claims import lease_expiry
from webapp.runs.services.notify import tell_viewers
from webapp.runs.services.records import store_events

MAX_EVENTS = 20_000
WATCHED_FOR_S = 6


class LeaseLost(Refusal):
    def __init__(self) -> None:
        super().__init__("This attempt has ended: its lease expired or its run was cancelled.")


def attempt_under(token: WorkerToken, attempt_id: UUID, lease: str) -> Attempt | None:
    """The attempt that this worker claimed with this lease, whether or not it still runs."""
    return (
        Attempt.objects.filter(
            pk=attempt_id, worker__token=token, lease_fingerprint=fingerprint(lease)
        )
        .select_related("job__episode")
        .first()
    )


@transaction.atomic
def add_events(attempt: Attempt, batch: EventBatch) -> None:
    """Store the batch's new events. A repeat changes nothing, and a gap is refused."""
    _renew(attempt)
    if not batch.events:
        return
    stored = attempt.events.count()
    if batch.first > stored:
        raise InputError(f"Events from {stored} are missing: this batch starts at {batch.first}.")
    if batch.first + len(batch.events) > MAX_EVENTS:
        raise InputError(f"An attempt holds at most {MAX_EVENTS:,} events.")
    store_events(attempt, batch.events[stored - batch.first :], first=stored)
    if attempt.job.kind == Job.Kind.EPISODE:
        tell_viewers(attempt.job.episode.pk)


def note_viewers(episode_id: UUID) -> None:
    """Call this every few seconds for as long as anybody watches."""
    cache.set(f"watched.{episode_id}", True, WATCHED_FOR_S)


def attention_to(attempt: Attempt) -> Attention | None:
    if attempt.job.kind != Job.Kind.EPISODE:
        return None
    try:
        return Attention() if cache.get(f"watched.{attempt.job.episode.pk}") else None
    except RedisError:  # An episode plays on without its cache.
        return None


def show_frame(attempt: Attempt, jpeg: bytes) -> None:
    # Frames come many times a second, so they write only when the lease is getting old.
    expires_at = attempt.lease_expires_at
    if attempt.state != Attempt.State.RUNNING or expires_at is None:
        raise LeaseLost
    if (expires_at - timezone.now()) * 3 < (lease_expiry() - timezone.now()) * 2:
        _renew(attempt)
    if attempt.job.kind == Job.Kind.EPISODE:
        signals.frame_arrived.send_robust(Episode, episode_id=attempt.job.episode.pk, jpeg=jpeg)


def presign_uploads(attempt: Attempt, request: UploadRequest) -> UploadUrls:
    _renew(attempt)
    return UploadUrls(urls={name: upload_url(attempt.object_name(name)) for name in request.names})


def _renew(attempt: Attempt) -> None:
    """A lease lasts until the sweeper ends it, so a restart of the server costs no episode."""
    running = Attempt.objects.filter(pk=attempt.pk, state=Attempt.State.RUNNING)
    if not running.update(lease_expires_at=lease_expiry()):
        raise LeaseLost
