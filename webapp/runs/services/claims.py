"""Handing jobs to workers, each under a lease."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import (
    BooleanField,
    Case,
    Exists,
    ExpressionWrapper,
    F,
    OuterRef,
    Q,
    QuerySet,
    When,
)
from django.utils import timezone

from egobench.assistant import PROTOCOL
from egobench.tracks import TRACKS
from sim_worker.messages import Claim, ClaimRequest, NextRequest
from taskpacks import InputError
from webapp.catalog.models import Engine
from webapp.core.secrets import fingerprint, new_token
from webapp.core.storage import has_room_for_objects
from webapp.runs.models import Attempt, Job, Run, Worker, WorkerToken
from webapp.runs.models.run import PERSON
from webapp.runs.services import batches
from webapp.runs.services.jobs import job_message
from webapp.runs.services.keys import pause_if_keys_lost
from webapp.runs.services.lanes import free_slots
from webapp.runs.services.notify import tell_viewers
from webapp.runs.services.progress import lock_run
from webapp.runs.services.videos import claim_film

CHECK_LIMIT = timedelta(hours=1)
EPISODE_LIMITS = {Engine.BUILTIN: timedelta(hours=4), Engine.ISAAC: timedelta(hours=8)}
_LONGEST_FIRST = (
    Case(When(episode__task__family="WATCH", then=0), default=1),
    F("episode__task__tick_budget").desc(),
)
"""A watch task lasts for all of the wearer's plan, however good the model is."""


def due_jobs() -> QuerySet[Job]:
    now = timezone.now()
    return (
        Job.objects.filter(state=Job.State.QUEUED, due_at__lte=now)
        .filter(Q(kind=Job.Kind.CHECK) | Q(run__state=Run.State.RUNNING))
        .filter(Q(engine=Engine.ISAAC) | _playable({n: t.protocol for n, t in TRACKS.items()}))
        .exclude(run__on_operators_human=True, run__board__paused_until__gt=now)
    )


def _playable(protocols: Mapping[str, int]) -> Q:
    playable = Q(pk=None)
    for track, protocol in protocols.items():
        playable |= Q(run__board__track_name=track, run__protocol=protocol)
    return playable


def claim_job(token: WorkerToken, request: ClaimRequest) -> Claim | None:
    """The next job for this worker. Checks come first, runs take turns, and videos come last."""
    _require_protocol(request)
    worker, _ = Worker.objects.update_or_create(
        token=token,
        name=request.worker,
        engine=request.engine,
        defaults=request.model_dump(include={"gpu", "paces", "busy"})
        | {"last_seen_at": timezone.now()},
    )
    jobs = _jobs_for(worker).filter(_has_room_for(request))
    jobs = jobs.filter(Q(engine=Engine.ISAAC) | _playable(request.tracks))
    jobs = jobs.exclude(lane__in=[lane for lane, it in (request.paces or {}).items() if it.is_full])
    # With no room the query would be ordered by a constant, which PostgreSQL refuses.
    has_room = request.kinds or request.games
    run_ids = list(_turns(jobs).values_list("pk", flat=True)) if has_room else []
    if request.order:
        # An engine stays with its run for long, so turns alone would not share engines evenly.
        held = Counter(batches.engines().values_list("job__run", flat=True))
        run_ids.sort(key=held.__getitem__)
    for run_id in run_ids:
        if claim := _claim_from(run_id, jobs, worker, request.order):
            return claim
    return claim_film(worker, request.films)


@transaction.atomic
def claim_next(previous: Attempt, request: NextRequest) -> Claim | None:
    """The next task for an engine that is still running, unless it is another run's turn."""
    run, worker = lock_run(previous.job.run_id), previous.worker
    if worker is None or not batches.engines().filter(pk=previous.pk).exists():
        return None
    jobs = _jobs_for(worker).filter(kind=Job.Kind.EPISODE)
    job = jobs.filter(run=run, episode__task__name=request.task_id).first()
    if job is None or previous.following[:1] != [request.task_id] or pause_if_keys_lost(run):
        return None
    if _is_anothers_turn(run, jobs, request, worker):
        return None
    # The previous episode calls no model any more, so its place at the endpoint is free.
    Job.objects.filter(pk=previous.job_id).update(slot=None)
    return _lease(run, job, worker, previous.following[1:], follows=previous)


def _jobs_for(worker: Worker) -> QuerySet[Job]:
    jobs = due_jobs().filter(engine=worker.engine)
    if not has_room_for_objects():
        # Its files would be refused, after its owner had paid for its calls.
        jobs = jobs.filter(kind=Job.Kind.CHECK)
    token = worker.token
    return jobs if token.all_boards else jobs.filter(run__board__in=token.boards.all())


def _has_room_for(request: ClaimRequest) -> Q:
    """Games and runs each have their own slots, so that neither can starve the other."""
    game = Q(kind=Job.Kind.EPISODE) & (Q(run__assistant_seat=PERSON) | Q(run__human_policy=PERSON))
    others = Q(kind__in=request.kinds) & ~game
    return others | game if request.games else others


def _is_anothers_turn(run: Run, jobs: QuerySet[Job], request: NextRequest, worker: Worker) -> bool:
    for other in _turns(jobs).exclude(pk=run.pk):
        if batches.is_owed_an_engine(other, run, request.played):
            job, _ = _choose(other, jobs, worker, request.order)
            if job and free_slots(job, other, worker):
                return True
    return False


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
    lazy = [name for name, track in TRACKS.items() if track.lazy_baselines]
    is_lazy = Q(board__track_name__in=lazy) & ~Q(control=Run.Control.MODEL)
    return Run.objects.filter(Exists(own), ended_at=None).order_by(
        Exists(own.filter(kind=Job.Kind.CHECK)).desc(),
        ExpressionWrapper(is_lazy, output_field=BooleanField()).asc(),
        F("last_claimed_at").asc(nulls_first=True),
        "created_at",
    )


@transaction.atomic
def _claim_from(
    run_id: UUID, jobs: QuerySet[Job], worker: Worker, order: Sequence[str]
) -> Claim | None:
    run = lock_run(run_id)
    if pause_if_keys_lost(run):
        return None
    job, following = _choose(run, jobs, worker, order)
    return _lease(run, job, worker, following) if job else None


def _choose(
    run: Run, jobs: QuerySet[Job], worker: Worker, order: Sequence[str]
) -> tuple[Job | None, list[str]]:
    """The run's job for a new engine, and the tasks that are to follow it there."""
    own = jobs.filter(run=run)
    # A retry is due later than the rest, so it waits until they have had their turn.
    # Long tasks go first, so that the endpoint is not left with one of them at the end.
    by_length = _LONGEST_FIRST if worker.paces is not None else ()
    job = own.order_by("due_at", *by_length, "pk").first()
    if not (job and order) or job.kind == Job.Kind.CHECK:
        return job, []
    if not (job.episode.task.frozen and job.episode.task.name in order):
        return job, []
    if not (batch := batches.next_batch(run, jobs, order)):
        return None, []
    return own.filter(episode__task__name=batch[0]).first(), batch[1:]


def _lease(
    run: Run, job: Job, worker: Worker, following: list[str], follows: Attempt | None = None
) -> Claim | None:
    if not _take(job, free_slots(job, run, worker)):
        return None
    lease = new_token()
    attempt = Attempt.objects.create(
        job=job,
        number=job.attempts.count() + 1,
        worker=worker,
        follows=follows,
        following=following,
        lease_fingerprint=fingerprint(lease),
        lease_expires_at=lease_expiry(),
    )
    Run.objects.filter(pk=run.pk).update(last_claimed_at=timezone.now())
    job.run = run
    if job.kind == Job.Kind.EPISODE:
        tell_viewers(job.episode.pk)
    return Claim(
        attempt=attempt.pk,
        lease=lease,
        lease_s=settings.LEASE_SECONDS,
        time_limit_s=time_limit(job).total_seconds(),
        job=job_message(job),
        following=tuple(following),
        lane=job.lane,
        calls_at_once=None if run.finds_concurrency else run.concurrency,
    )


def _take(job: Job, slots: list[int | None]) -> bool:
    """One conditional update, which a constraint refuses if the endpoint's slot is taken."""
    for slot in slots:
        try:
            with transaction.atomic():
                queued = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED)
                return bool(queued.update(state=Job.State.RUNNING, slot=slot))
        except IntegrityError:
            continue
    return False
