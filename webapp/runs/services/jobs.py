"""A job's row, turned into the message that a worker plays."""

from django.core.files.storage import default_storage
from django.utils.crypto import salted_hmac

from sim_worker import messages
from sim_worker.messages import Endpoint, EpisodeSettings, RecordedReply
from webapp.catalog.models import HumanPolicy
from webapp.core.secrets import decrypt
from webapp.runs.endpoints import addresses_of
from webapp.runs.models import Job, Run, StoredEvent
from webapp.runs.services.starting import task_to_play


def job_message(job: Job) -> messages.CheckJob | messages.EpisodeJob:
    run = job.run
    shared = {
        "assistant": _assistant(run),
        "human": _human(run),
        "addresses": addresses_of(run),
        "settings": EpisodeSettings.model_validate(
            {
                "seed": run.seed,
                "max_ticks": run.max_ticks,
                "frame_cap": run.frame_cap,
                "frame_max_side": run.board.frame_max_side,
                "memory": run.memory,
            }
        ),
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
            "conversation": salted_hmac("conversation", str(job.pk)).hexdigest(),
            "frozen": task.frozen,
            "control": run.control,
            "human_policy": run.human_policy,
            "replay": _recorded_replies(job),
        }
    )


def _assistant(run: Run) -> Endpoint | None:
    if run.is_baseline:
        return None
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
    # The engine or an admin found that one broken, so the model was shown the wrong thing.
    broken = job.attempts.exclude(result_text="", replayable=True)
    earlier = job.attempts.filter(number__gt=broken.values_list("number", flat=True).last() or 0)
    for stored in StoredEvent.objects.filter(attempt__in=earlier, kind="call"):
        if isinstance(call := stored.event, messages.ModelCall):
            by_attempt.setdefault(stored.attempt_id, []).append(RecordedReply.of(call))
    return max(by_attempt.values(), key=len, default=[])
