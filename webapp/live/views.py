"""The wall of running episodes."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from webapp.core.polling import render_polled
from webapp.runs.access import Audience
from webapp.runs.models import Job, Run
from webapp.runs.recording import poster_url
from webapp.runs.selectors import with_details

MOST_TILES = 24
RECENT = 8


@login_not_required
@require_safe
def wall(request: HttpRequest) -> HttpResponse:
    episodes = with_details(Audience.of(request).episodes())
    playing = episodes.filter(job__state=Job.State.RUNNING)
    queued = episodes.filter(job__state=Job.State.QUEUED)
    running = list(playing[:MOST_TILES])
    finished = episodes.exclude(finished_at=None).order_by("-finished_at")
    recent = list(finished.select_related("attempt")[:RECENT])
    context = {
        "running": running,
        "playing": playing.count(),
        "queued": queued.exclude(run__state=Run.State.PAUSED).count(),
        "recent": [(episode, poster_url(episode.attempt)) for episode in recent],
    }
    shown = [[episode.pk for episode in group] for group in (running, recent)]
    depends_on = (shown, context["recent"], context["playing"], context["queued"])
    return render_polled(request, "live/wall.html", context, depends_on=depends_on)
