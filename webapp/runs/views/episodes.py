"""An episode's page: live while it runs, and then its replay."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from sim_worker.messages import AssistantTurn, Decision, ModelCall
from webapp.core.lookups import numbers_in
from webapp.runs.access import Audience, can_manage
from webapp.runs.diagnoses import diagnosis_for
from webapp.runs.models import Attempt, Episode, Job
from webapp.runs.recording import artifact_url, placed_steps, stored_video, video_urls
from webapp.runs.scores import Measure, score_of
from webapp.runs.selectors import shown_attempt
from webapp.runs.services.videos import filming_of, want_videos

MAX_CAPTION_BYTES = 4 << 20


@login_not_required
@require_safe
def episode(request: HttpRequest, episode_id: UUID) -> HttpResponse:
    episode = _visible_episode(request, episode_id)
    attempt = _asked_attempt(request, episode)
    siblings = episode.run.episodes.only("pk", "run_id", "attempt_id")
    live = episode.state in Job.UNSETTLED and "attempt" not in request.GET
    track, native = episode.run.track, score_of(episode, Measure.NATIVE, request.user)
    counts = attempt is not None and attempt.pk == episode.attempt_id and track.is_diagnosed
    shown = diagnosis_for(Audience.of(request), episode) if counts else None
    following = siblings.filter(job_id__gt=episode.job_id).first()
    want_videos([episode.attempt_id], awaited=True)
    want_videos([following.attempt_id] if following else [])
    context = {
        "diagnosis": shown and shown.diagnosis,
        "why_no_diagnosis": shown and shown.why_not,
        "track": track,
        "metrics": [(each, native.metrics.get(each.name)) for each in track.metrics if native],
        "episode": episode,
        "run": episode.run,
        "task": episode.task,
        "live": live,
        "tick_budget": min(filter(None, (episode.task.tick_budget, episode.run.max_ticks, 9999))),
        "attempt": attempt,
        "attempts": episode.job.attempts.defer("result_text"),
        "steps": placed_steps(attempt) if attempt and not live else [],
        "video": video_urls(attempt),
        "native": native,
        "filming": filming_of(attempt),
        "rubric": score_of(episode, Measure.RUBRIC, request.user),
        "criteria": [
            (criterion, episode.criteria_values.get(criterion.key))
            for criterion in (episode.task.rubric.criteria if track.is_reviewed else ())
        ],
        "manages": can_manage(request.user, episode.run),
        "previous": siblings.filter(job_id__lt=episode.job_id).last(),
        "next": following,
    }
    return render(request, "runs/episode.html", context)


@login_not_required
@require_safe
def filming(request: HttpRequest, episode_id: UUID) -> HttpResponse:
    """Polled by a page that waits for the video, which it thereby keeps first in line."""
    episode = _visible_episode(request, episode_id)
    if (progress := filming_of(episode.attempt)) is None:
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    want_videos([episode.attempt_id], awaited=True)
    return render(request, "runs/filming.html", {"episode": episode, "filming": progress})


@login_not_required
@require_safe
def turn(request: HttpRequest, episode_id: UUID, step: int) -> HttpResponse:
    """What the model was shown at one step and, for the owner, exactly what it answered."""
    episode = _visible_episode(request, episode_id)
    attempt = _asked_attempt(request, episode)
    if attempt is None:
        raise Http404
    call, manages = None, can_manage(request.user, episode.run)
    for stored in attempt.events.filter(kind__in=("assistant", "decision", "call")):
        event = stored.event
        if isinstance(event, ModelCall) and (event.role, event.purpose) == ("assistant", "turn"):
            call = event
        elif isinstance(event, AssistantTurn | Decision) and event.step == step:
            context = {
                "frames": [artifact_url(attempt, name) for name in event.frames],
                "has_frames": attempt.has_frames,
                "call": call if manages and episode.run.track.keeps_replies else None,
            }
            return render(request, "runs/turn.html", context)
    raise Http404


@login_not_required
@require_safe
def captions(request: HttpRequest, episode_id: UUID) -> HttpResponse:
    """From this origin, because a player would need CORS on the bucket to read them there."""
    attempt = _asked_attempt(request, _visible_episode(request, episode_id))
    if attempt is None or (video := stored_video(attempt)) is None:
        raise Http404
    with default_storage.open(attempt.object_name(video.captions)) as file:
        return HttpResponse(file.read(MAX_CAPTION_BYTES), "text/vtt; charset=utf-8")


def _visible_episode(request: HttpRequest, episode_id: UUID) -> Episode:
    episodes = Audience.of(request).episodes()
    related = episodes.select_related("job", "task", "attempt", "run__board__suite")
    return get_object_or_404(related.prefetch_related("scores"), pk=episode_id)


def _asked_attempt(request: HttpRequest, episode: Episode) -> Attempt | None:
    numbers = numbers_in(request.GET.getlist("attempt"))
    return episode.job.attempts.filter(number__in=numbers).first() or shown_attempt(episode)
