"""Storing diagnoses. A worker sends its own, and the sweeper has the others worked out."""

import logging
import time
from typing import cast

from django.db import transaction
from django.db.models import QuerySet

from egobench.assistant import PROTOCOL
from egobench.assistant.diagnosis import VERSION, Diagnosis, Recording, diagnose, diagnose_trace
from egobench.assistant.events import EpisodeEvent
from egobench.assistant.settings import HumanPolicy
from egobench.tracks import TRACKS
from sim_worker.messages import ModelCall
from webapp.catalog.models import Engine
from webapp.catalog.services.tasks import labels_folder, read_labels
from webapp.runs.models import Attempt, Episode, StoredDiagnosis
from webapp.runs.services.jobs import settings_of

logger = logging.getLogger(__name__)

LOOKED_UP_AT_ONCE = 200


def undiagnosed() -> QuerySet[Episode]:
    """Those with a result and no diagnosis of this version, the newest first."""
    tracks = [name for name, track in TRACKS.items() if track.is_diagnosed]
    counted = Episode.objects.filter(attempt__isnull=False, task__track_name__in=tracks)
    return counted.exclude(attempt__diagnosis__version__gte=VERSION).order_by("-finished_at")


def diagnose_stored(seconds: float) -> None:
    """Work through the undiagnosed episodes for about this long. No model is called."""
    deadline = time.monotonic() + seconds
    for pk in list(undiagnosed().values_list("pk", flat=True)[:LOOKED_UP_AT_ONCE]):
        episodes = undiagnosed().select_related("attempt", "task", "run__board")
        if (episode := episodes.filter(pk=pk).first()) and episode.attempt:
            _diagnose_again(episode, episode.attempt)
        if time.monotonic() > deadline:
            return


def _diagnose_again(episode: Episode, attempt: Attempt) -> None:
    try:
        diagnosis = _diagnosis_of(episode, attempt)
    except Exception:
        logger.exception("Episode %s could not be diagnosed", episode.pk)
        diagnosis = None
    with transaction.atomic():
        # Its run may have been deleted meanwhile, and then nothing of it may come back.
        if not Episode.objects.select_for_update().filter(pk=episode.pk, attempt=attempt).exists():
            return
        stored, _ = StoredDiagnosis.objects.update_or_create(
            attempt=attempt, defaults={"version": VERSION}
        )
        knew_more = stored.diagnosis is not None and stored.diagnosis.basis == "world"
        if diagnosis and (diagnosis.basis == "world" or not knew_more):
            StoredDiagnosis.objects.filter(pk=stored.pk).update(**stored.fields_of(diagnosis))


def _diagnosis_of(episode: Episode, attempt: Attempt) -> Diagnosis:
    run, pack, result = episode.run, episode.task.pack, attempt.result
    assert result
    stored = [each.event for each in attempt.events.all()]
    events = [event for event in stored if isinstance(event, EpisodeEvent)]
    if run.board.engine != Engine.BUILTIN or run.source != run.Source.HOSTED:
        return diagnose_trace(pack, events, result.native, "It was played by InteractiveWorld")
    if pack is None or run.protocol != PROTOCOL:
        why = f"It was played under protocol {run.protocol}"
        return diagnose_trace(pack, events, result.native, why)
    calls = (it for it in stored if isinstance(it, ModelCall) and it.role == "human")
    human_replies = [call.reply if call.answer is None else call.answer for call in calls]
    with labels_folder(read_labels(episode.task)) as labels:
        human = cast(HumanPolicy, run.human_policy)
        settings = settings_of(run)
        return diagnose(
            Recording(pack, events, result.native, settings, human, human_replies, labels)
        )
