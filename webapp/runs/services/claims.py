"""Handing jobs to workers, each under a lease."""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from egobench.assistant import PROTOCOL
from sim_worker.messages import Claim, ClaimRequest
from taskpacks import InputError
from webapp.catalog.models import Engine
from webapp.core.secrets import fingerprint, new_token
from webapp.core.storage import has_room_for_objects
from webapp.runs.models import Attempt, Job, Run, Worker, WorkerToken
from webapp.runs.services.jobs import job_message
from webapp.runs.services.keys import pause_if_keys_lost
from webapp.runs.services.notify import tell_viewers
from webapp.runs.services.progress import lock_run

CHECK_LIMIT = timedelta(hours=1)
EPISODE_LIMITS = {Engine.BUILTIN: timedelta(hours=4), Engine.ISAAC: timedelta(hours=8)}


def due_jobs() -> QuerySet[Job]:
    now = timezone.now()
    return (
        Job.objects.filter(state=Job.State.QUEUED, due_at__lte=now)
        .filter(Q(kind=Job.Kind.CHECK) | Q(run__state=Run.State.RUNNING))
        .filter(Q(engine=Engine.ISAAC) | Q(run__protocol=PROTOCOL))
        .exclude(run__on_operators_human=True, run__board__paused_until__gt=now)
    )


def claim_job(token: WorkerToken, request: ClaimRequest) -> Claim | None:
    """The next job for this worker. Checks come first, and runs take turns."""
    _require_protocol(request)
    worker, _ = Worker.objects.update_or_create(
        token=token,
        name=request.worker,
        engine=request.engine,
        defaults={"gpu": request.gpu, "last_seen_at": timezone.now()},
    )
    jobs = due_jobs().filter(engine=request.engine, kind__in=request.kinds)
    if not has_room_for_objects():
        # Its files would be refused, after its owner had paid for its calls.
        jobs = jobs.filter(kind=Job.Kind.CHECK)
    if not token.all_boards:
        jobs = jobs.filter(run__board__in=token.boards.all())
    for run_id in _turns(jobs).values_list("pk", flat=True):
        if claim := _claim_from(run_id, jobs, worker):
            return claim
    return None


def _require_protocol(request: ClaimRequest) -> None:
    # On either engine, since the worker's gateway decides what counts as a reply.
    played = request.protocol if "protocol" in request.model_fields_set else 1
    if played != PROTOCOL:
        raise InputError(
            f"This worker plays protocol {played}, and the server {PROTOCOL}. "
            "Install the server's version of Egoboard on the worker."
        )


def lease_expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def time_limit(job: Job) -> timedelta:
    return CHECK_LIMIT if job.kind == Job.Kind.CHECK else EPISODE_LIMITS[Engine(job.engine)]


def _turns(jobs: QuerySet[Job]) -> QuerySet[Run]:
    """Asks of each open run whether it has a job, which costs less than sorting the whole queue."""
    own = jobs.filter(run=OuterRef("pk"))
    return Run.objects.filter(Exists(own), ended_at=None).order_by(
        Exists(own.filter(kind=Job.Kind.CHECK)).desc(),
        F("last_claimed_at").asc(nulls_first=True),
        "created_at",
    )


@transaction.atomic
def _claim_from(run_id: UUID, jobs: QuerySet[Job], worker: Worker) -> Claim | None:
    run = lock_run(run_id)
    if pause_if_keys_lost(run):
        return None
    # A retry is due later than the rest, so it waits until they have had their turn.
    job = jobs.filter(run=run).order_by("due_at", "pk").first()
    if job is None or not _take(job, run.concurrency):
        return None
    lease = new_token()
    attempt = Attempt.objects.create(
        job=job,
        number=job.attempts.count() + 1,
        worker=worker,
        lease_fingerprint=fingerprint(lease),
        lease_expires_at=lease_expiry(),
    )
    Run.objects.filter(pk=run_id).update(last_claimed_at=timezone.now())
    job.run = run
    if job.kind == Job.Kind.EPISODE:
        tell_viewers(job.episode.pk)
    return Claim(
        attempt=attempt.pk,
        lease=lease,
        lease_s=settings.LEASE_SECONDS,
        time_limit_s=time_limit(job).total_seconds(),
        job=job_message(job),
    )


def _take(job: Job, concurrency: int) -> bool:
    """One conditional update, which a constraint refuses if the endpoint's slot is taken."""
    free: list[int | None] = [None]
    if job.lane:
        running = Job.objects.filter(lane=job.lane, state=Job.State.RUNNING)
        taken = set(running.values_list("slot", flat=True))
        free = [slot for slot in range(concurrency) if slot not in taken]
    for slot in free:
        try:
            with transaction.atomic():
                queued = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED)
                return bool(queued.update(state=Job.State.RUNNING, slot=slot))
        except IntegrityError:
            continue
    return False
