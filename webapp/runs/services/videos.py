"""The queue of videos to make. Those that somebody is about to open go first.

A video is never given up: one that fails is tried again, less and less often.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal
from uuid import UUID

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from sim_worker import messages
from taskpacks import InputError
from webapp.catalog.models import Engine
from webapp.core.schema import described
from webapp.core.secrets import fingerprint, new_token
from webapp.core.storage import has_room_for_objects, upload_url
from webapp.runs.models import Attempt, PendingVideo, Worker, WorkerToken
from webapp.runs.services.notify import wake_workers

logger = logging.getLogger(__name__)

WANTED_FOR = timedelta(minutes=10)
AWAITED_FOR = timedelta(seconds=20)
FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=10), timedelta(hours=1)
TIME_LIMIT = timedelta(hours=4)


@dataclass(frozen=True)
class Filming:
    """How far a video that is still to come has got."""

    state: Literal["queued", "filming", "failed"] = field(
        metadata=described("One that failed is tried again.")
    )
    done: float = field(metadata=described("From 0 to 1."))


def filming_of(attempt: Attempt | None) -> Filming | None:
    pending: PendingVideo | None = getattr(attempt, "pending_video", None)
    if pending is None:
        return None
    if pending.is_filming:
        return Filming("filming", pending.done)
    return Filming("failed" if pending.failures else "queued", 0.0)


def want_videos(attempt_ids: Iterable[UUID | None], *, awaited: bool = False) -> None:
    """Somebody is about to open these or, if they are `awaited`, has them open."""
    now = timezone.now()
    for pending in PendingVideo.objects.filter(pk__in=[pk for pk in attempt_ids if pk]):
        until = pending.awaited_until if awaited else pending.wanted_until
        if until and until > now + AWAITED_FOR / 2:
            continue
        PendingVideo.objects.filter(pk=pending.pk).update(
            wanted_at=pending.wanted_at if pending.is_wanted else now,
            wanted_until=now + WANTED_FOR,
            **{"awaited_until": now + AWAITED_FOR} if awaited else {},
        )
        if not (pending.is_wanted or pending.is_filming):
            wake_workers(Engine.BUILTIN)


def claim_film(worker: Worker, films: messages.Films) -> messages.Claim | None:
    if films == "none" or worker.engine != Engine.BUILTIN or not has_room_for_objects():
        return None
    for pending in _in_turn(worker.token, films)[:8]:
        lease = new_token()
        # One conditional update, as another worker may have read the same rows.
        if PendingVideo.objects.filter(pk=pending.pk, due_at=pending.due_at).update(
            worker=worker, lease_fingerprint=fingerprint(lease), done=0, **_renewal()
        ):
            return messages.Claim(
                attempt=pending.pk,
                lease=lease,
                lease_s=settings.LEASE_SECONDS,
                time_limit_s=TIME_LIMIT.total_seconds(),
                job=_job_message(pending),
            )
    return None


def _in_turn(token: WorkerToken, films: messages.Films) -> QuerySet[PendingVideo]:
    now, of = timezone.now(), "attempt__counted_for__"
    # Nothing is put off for so long, unless the clock has since been put back.
    due = PendingVideo.objects.exclude(due_at__range=(now, now + 2 * LONGEST_RETRY))
    if not token.all_boards:
        due = due.filter(attempt__job__run__board__in=token.boards.all())
    awaited, wanted = Q(awaited_until__gt=now), Q(wanted_until__gt=now)
    return due.filter({"awaited": awaited, "wanted": wanted}.get(films, Q())).order_by(
        Case(When(awaited, then=0), When(wanted, then=1), default=2),
        Case(When(wanted, then="wanted_at")),
        # The rest as the review queue will ask for them.
        F(f"{of}awaits_review").desc(),
        F(f"{of}run__review_priority").desc(),
        Coalesce(f"{of}task__slot", f"{of}task"),
        f"{of}pk",
    )


def _job_message(pending: PendingVideo) -> messages.FilmJob:
    attempt = pending.attempt
    assert attempt.result and attempt.result.film_plan
    task, plan = attempt.job.episode.task, attempt.result.film_plan
    return messages.FilmJob.model_validate(
        {
            "task_id": task.name,
            "taskpack": task.pack_text,
            "opening": task.opening,
            "label_urls": {path: default_storage.url(name) for path, name in task.labels.items()},
            "steps": [each.event for each in attempt.events.filter(kind__in=messages.STEP_KINDS)],
            "plan": plan,
            "still_urls": {
                still.file: default_storage.url(attempt.object_name(still.file))
                for still in plan.stills
            },
            "wanted": pending.is_wanted,
        }
    )


def film_under(token: WorkerToken, attempt_id: UUID, lease: str) -> PendingVideo | None:
    """The video that this worker claimed with this lease, unless another has taken it since."""
    held = PendingVideo.objects.filter(worker__token=token, lease_fingerprint=fingerprint(lease))
    return held.filter(pk=attempt_id).first()


def note_progress(pending: PendingVideo, done: float) -> messages.Attention | None:
    _held(pending).update(done=done, **_renewal())
    return messages.Attention() if pending.is_wanted else None


def presign_film(pending: PendingVideo, request: messages.UploadRequest) -> messages.UploadUrls:
    if not set(request.names) <= set(messages.FILM_FILES):
        raise InputError(f"A video's files are {', '.join(messages.FILM_FILES)}.")
    note_progress(pending, 1)
    name_of = Attempt(pk=pending.pk).object_name
    return messages.UploadUrls(urls={name: upload_url(name_of(name)) for name in request.names})


def report_film(pending: PendingVideo, report: messages.FilmReport) -> None:
    video, failure = report.video, report.failure
    if video and not _is_stored(pending, video):
        video, failure = None, messages.Failure(fault="platform", message="It is not in storage.")
    if video:
        _attach(pending, video)
    elif failure:
        logger.warning("The %s failed. %s\n%s", pending, failure.message, failure.log)
        delay = min(FIRST_RETRY * 2 ** min(pending.failures, 16), LONGEST_RETRY)
        _held(pending).update(
            lease_fingerprint="", due_at=timezone.now() + delay, failures=pending.failures + 1
        )
    else:
        release_films(_held(pending))


def release_films(pending: QuerySet[PendingVideo]) -> None:
    if pending.exclude(lease_fingerprint="").update(lease_fingerprint="", due_at=timezone.now()):
        wake_workers(Engine.BUILTIN)


def _is_stored(pending: PendingVideo, video: messages.Video) -> bool:
    files, name_of = (video.file, video.captions, video.poster), Attempt(pk=pending.pk).object_name
    return files == messages.FILM_FILES and all(map(default_storage.exists, map(name_of, files)))


@transaction.atomic
def _attach(pending: PendingVideo, video: messages.Video) -> None:
    attempt = Attempt.objects.select_for_update(no_key=True).get(pk=pending.pk)
    if _held(pending).delete()[0] and attempt.result:
        filmed = attempt.result.model_copy(update={"video": video, "film_plan": None})
        attempt.result_text = filmed.model_dump_json(exclude={"amended"})
        attempt.save(update_fields=["result_text"])


def _held(pending: PendingVideo) -> QuerySet[PendingVideo]:
    return PendingVideo.objects.filter(pk=pending.pk, lease_fingerprint=pending.lease_fingerprint)


def _renewal() -> dict[str, object]:
    return {"due_at": timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)}
