"""An attempt's record as pages play it: steps placed on the video."""

import posixpath
import time
from dataclasses import astuple, dataclass, replace

from django.core import signing
from django.http import Http404
from django.urls import reverse

from sim_worker.messages import STEP_KINDS, AssistantTurn, Decision, HumanAction, HumanSpeech, Video
from webapp.accounts.access import Viewer
from webapp.core.storage import URL_SECONDS
from webapp.runs.models import Attempt

StepEvent = AssistantTurn | HumanSpeech | HumanAction | Decision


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


@dataclass(frozen=True)
class ArtifactLink:
    """What a file's URL says. It is signed, as an attempt also has files that no page shows."""

    attempt_id: str
    artifact: str
    holder_id: int | None = None
    """A player can't send an API token, so the URL stands in for this user."""
    held_until: int = 0

    def signed(self) -> str:
        return signing.Signer(salt="artifacts").sign_object(astuple(self))

    @classmethod
    def read(cls, token: str) -> "ArtifactLink":
        try:
            link = cls(*signing.Signer(salt="artifacts").unsign_object(token))
        except signing.BadSignature:
            raise Http404("No such file.") from None
        return link if time.time() < link.held_until else replace(link, holder_id=None)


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


def artifact_url(attempt: Attempt, artifact: str, holder: Viewer | None = None) -> str:
    """It opens for those who may see the episode, and for six hours also as `holder` would."""
    link = ArtifactLink(str(attempt.pk), artifact)
    if holder and holder.pk:
        link = replace(link, holder_id=holder.pk, held_until=int(time.time()) + URL_SECONDS)
    return reverse("runs:artifact", args=[link.signed(), posixpath.basename(artifact)])


def stored_video(attempt: Attempt) -> Video | None:
    return attempt.result.video if attempt.result and attempt.has_files else None


def poster_url(attempt: Attempt | None) -> str | None:
    """Until there is a video, the last frame that the model was sent."""
    if urls := video_urls(attempt):
        return urls.poster
    plan = attempt.result.film_plan if attempt and attempt.result else None
    return artifact_url(attempt, plan.stills[-1].file) if attempt and plan and plan.stills else None


def video_urls(attempt: Attempt | None, holder: Viewer | None = None) -> VideoUrls | None:
    if attempt is None or (video := stored_video(attempt)) is None:
        return None
    files = (video.file, video.captions, video.poster)
    return VideoUrls(*(artifact_url(attempt, file, holder) for file in files))
