"""Writing an episode's record, whether a worker played it or someone uploaded it."""

from collections.abc import Sequence

from django.utils import timezone

from sim_worker.messages import EpisodeResult, Event, HumanAction, HumanSpeech, ModelCall
from webapp.catalog.models import Engine
from webapp.runs.models import (
    Attempt,
    Episode,
    Job,
    PendingVideo,
    Score,
    StoredDiagnosis,
    StoredEvent,
)


def store_events(attempt: Attempt, events: Sequence[Event], *, first: int = 0) -> None:
    StoredEvent.objects.bulk_create(
        StoredEvent(attempt=attempt, number=number, kind=event.kind, text=event.model_dump_json())
        for number, event in enumerate(events, first)
    )


def count_attempt(episode: Episode, attempt: Attempt, result: EpisodeResult) -> None:
    """Make this valid attempt the episode's result. The caller locks and refreshes the run."""
    attempt.state, attempt.ended_at = Attempt.State.FINISHED, timezone.now()
    attempt.result_text = result.model_dump_json(exclude={"amended", "diagnosis"})
    attempt.save()
    if result.diagnosis:
        StoredDiagnosis.objects.create(
            attempt=attempt, **StoredDiagnosis.fields_of(result.diagnosis)
        )
    Job.objects.filter(pk=attempt.job_id).update(state=Job.State.FINISHED)
    if result.film_plan and not result.video:
        PendingVideo.objects.create(attempt=attempt)

    _amend(attempt, result.amended)
    events = [stored.event for stored in attempt.events.all()]
    calls = [e for e in events if isinstance(e, ModelCall) and e.role == "assistant"]
    episode.attempt, episode.finished_at = attempt, attempt.ended_at
    Score.objects.record(episode, "native", result.native_scores)
    episode.awaits_review = episode.run.wants_review
    episode.actions = sum(isinstance(e, HumanAction) and e.tick is not None for e in events)
    episode.calls = len(calls)
    episode.truncated_replies = sum(c.truncated for c in calls if c.purpose == "turn")
    episode.empty_replies = sum(c.empty for c in calls if c.purpose == "turn")
    if not episode.run.track.keeps_replies:
        episode.empty_replies = None
        _drop_replies(attempt)
    elif episode.job.engine == Engine.BUILTIN:
        episode.questions = sum(isinstance(e, HumanSpeech) and e.clarification for e in events)
    episode.input_tokens = sum(call.input_tokens or 0 for call in calls)
    episode.output_tokens = sum(call.output_tokens or 0 for call in calls)
    episode.latency_s = sum(call.latency_s for call in calls)
    episode.duration_s = (attempt.ended_at - attempt.started_at).total_seconds()
    episode.save()


def _drop_replies(counted: Attempt) -> None:
    """Of all its job's attempts, since no more will be replayed."""
    for stored in StoredEvent.objects.filter(attempt__job=counted.job_id, kind="call").iterator():
        if isinstance(call := stored.event, ModelCall):
            stored.text = call.without_frames().model_dump_json()
            stored.save(update_fields=["text"])


def _amend(attempt: Attempt, amended: Sequence[HumanAction]) -> None:
    by_step = {action.step: action for action in amended}
    for stored in attempt.events.filter(kind="action") if by_step else ():
        if isinstance(stored.event, HumanAction) and stored.event.step in by_step:
            stored.text = by_step[stored.event.step].model_dump_json()
            stored.save(update_fields=["text"])
