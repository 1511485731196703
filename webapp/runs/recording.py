"""An attempt's record as pages play it: steps placed on the video."""

from dataclasses import dataclass

from django.core.files.storage import default_storage

from sim_worker.messages import STEP_KINDS, AssistantTurn, HumanAction, HumanSpeech, Video
from webapp.runs.models import Attempt

StepEvent = AssistantTurn | HumanSpeech | HumanAction


@dataclass(frozen=True)
class PlacedStep:
    event: StepEvent
    start_s: float | None
    end_s: float | None


@dataclass(frozen=True)
class VideoUrls:
    video: str
    captions: str
    poster: str


def placed_steps(attempt: Attempt) -> list[PlacedStep]:
    video = attempt.result.video if attempt.result else None
    spans = {span.step: span for span in video.timeline} if video else {}
    steps = []
    for stored in attempt.events.filter(kind__in=STEP_KINDS):
        if isinstance(event := stored.event, StepEvent):
            span = spans.get(event.step)
            steps.append(
                PlacedStep(event, span.start_s, span.end_s)
                if span
                else PlacedStep(event, None, None)
            )
    return steps


def artifact_url(attempt: Attempt, artifact: str) -> str:
    """Signed and short-lived: give it only to someone who may see the episode."""
    return default_storage.url(attempt.object_name(artifact))


def stored_video(attempt: Attempt) -> Video | None:
    return attempt.result.video if attempt.result and attempt.has_files else None


def video_urls(attempt: Attempt | None) -> VideoUrls | None:
    if attempt is None or (video := stored_video(attempt)) is None:
        return None
    files = (video.file, video.captions, video.poster)
    return VideoUrls(*(artifact_url(attempt, file) for file in files))
