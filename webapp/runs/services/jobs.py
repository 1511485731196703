"""A job's row, turned into the message that a worker plays."""

from functools import partial

from django.core import signing
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from pydantic import SecretStr

from sim_worker import messages
from sim_worker.messages import Endpoint, EpisodeSettings, RecordedReply
from webapp.catalog.models import HumanPolicy
from webapp.core.secrets import decrypt
from webapp.runs.endpoints import addresses_of
from webapp.runs.models import Attempt, Job, Run, StoredEvent
from webapp.runs.models.run import PERSON
from webapp.runs.services.checks import IDLE_AFTER
from webapp.runs.services.starting import task_to_play

_SEAT_KEYS = partial(signing.Signer, salt="seats")


def job_message(job: Job) -> messages.CheckJob | messages.EpisodeJob:
    run = job.run
    shared = _terms(run) | {
        "assistant": _assistant(run) if run.calls_endpoint else None,
        "human": _human(run),
        "addresses": addresses_of(run),
    }
    if job.kind == Job.Kind.CHECK:
        return messages.CheckJob.model_validate(shared)
    task = task_to_play(run, job.episode)
    return messages.EpisodeJob.model_validate(
        shared
        | {
            "engine": job.engine,
            "task_id": task.name,
            "taskpack": task.pack_text,
            "opening": task.opening,
            "label_urls": {path: default_storage.url(name) for path, name in task.labels.items()},
            "conversation": conversation_of(job.pk),
            "frozen": task.frozen,
            "is_game": run.is_game,
            "control": run.control,
            "human_policy": run.human_policy,
            "replay": _recorded_replies(job),
        }
        | _relayed_seats(job)
    )


def relays_check(run: Run) -> messages.CheckJob:
    """The check of a relayed run's model, which its relay makes in a worker's place."""
    return messages.CheckJob.model_validate(_terms(run) | {"assistant": _assistant(run)})


def conversation_of(job_id: int) -> str:
    return salted_hmac("conversation", str(job_id)).hexdigest()


def attempt_with_seat_key(key: str) -> Attempt | None:
    try:
        attempt_id = _SEAT_KEYS().unsign(key)
    except signing.BadSignature:
        return None
    return Attempt.objects.select_related("job").filter(pk=attempt_id).first()


def replayable_attempts(job: Job) -> QuerySet[Attempt]:
    """Those since the last that the engine or an admin found broken, and so showed wrong things."""
    broken = job.attempts.exclude(result_text="", replayable=True)
    return job.attempts.filter(number__gt=broken.values_list("number", flat=True).last() or 0)


def settings_of(run: Run) -> EpisodeSettings:
    return EpisodeSettings.model_validate(
        {
            "seed": run.seed,
            "max_ticks": run.max_ticks,
            "frame_cap": run.frame_cap,
            "frame_max_side": run.board.frame_max_side,
            "memory": run.memory,
            "halt_on_patience": run.halt_on_patience,
            "wearer_is_person": run.human_policy == PERSON,
        }
    )


def _terms(run: Run) -> dict[str, object]:
    """What a check and an episode both go by, whoever calls the model."""
    return {"track": run.track.name, "rollouts": run.rollouts, "settings": settings_of(run)}


def _relayed_seats(job: Job) -> dict[str, object]:
    run, seats = job.run, dict[str, object]()
    if run.is_relayed:
        seats["assistant"] = _relayed(job, run.model, run.timeout_s)
    if run.assistant_seat == Run.Seat.PERSON:
        seats["assistant"] = _relayed(job, PERSON, IDLE_AFTER.total_seconds())
    if run.human_policy == PERSON:
        seats["human"] = _relayed(job, PERSON, IDLE_AFTER.total_seconds())
        seats["human_policy"] = HumanPolicy.MODEL
    return seats


def _relayed(job: Job, model: str, timeout_s: float) -> Endpoint:
    """Its key is good for the job's newest attempt alone."""
    return Endpoint(
        is_relayed=True,
        base_url=f"{messages.API_ROOT}turns",
        api_key=SecretStr(_SEAT_KEYS().sign(str(job.attempts.latest("number").pk))),
        model=model,
        timeout_s=timeout_s,
    )


def _assistant(run: Run) -> Endpoint:
    return Endpoint.model_validate(
        {
            "provider": run.provider,
            "base_url": run.base_url,
            "model": run.model,
            "api_key": decrypt(run.key_encrypted),
            "timeout_s": run.timeout_s,
            "max_tokens": run.max_tokens,
            "token_parameter": run.token_parameter,
            "findings": run.findings,
            "reasoning_effort": run.reasoning_effort,
            "send_temperature": run.send_temperature,
        }
    )


def _human(run: Run) -> Endpoint | None:
    if run.human_policy != HumanPolicy.MODEL:
        return None
    # The operator's key goes only to the endpoint that the operator named.
    source = run.board if run.on_operators_human else run
    return Endpoint.model_validate(
        {
            "provider": source.human_provider,
            "base_url": source.human_base_url,
            "model": source.human_model,
            "api_key": decrypt(source.human_key_encrypted),
            "token_parameter": run.human_token_parameter,
            "findings": run.human_findings,
        }
    )


def _recorded_replies(job: Job) -> list[RecordedReply]:
    """The replies of the earlier attempt that got furthest."""
    by_attempt: dict[object, list[RecordedReply]] = {}
    for stored in StoredEvent.objects.filter(attempt__in=replayable_attempts(job), kind="call"):
        if isinstance(call := stored.event, messages.ModelCall):
            by_attempt.setdefault(stored.attempt_id, []).append(RecordedReply.of(call))
    return max(by_attempt.values(), key=len, default=[])
