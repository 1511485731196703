from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from webapp.core.polling import render_polled
from webapp.front.boards import board_tops
from webapp.front.showcase import showcase
from webapp.play.players import Player, playable_boards
from webapp.runs.recording import placed_steps, video_urls


@login_not_required
@require_safe
def front(request: HttpRequest) -> HttpResponse:
    episodes = showcase()
    episode = episodes.get(request.GET.get("watch", "")) or next(iter(episodes.values()), None)
    attempt = episode.attempt if episode else None
    steps = placed_steps(attempt) if attempt else []
    tops = board_tops()
    context = {
        "episode": episode,
        "categories": list(episodes),
        "video": video_urls(attempt),
        "lines": [it for it in steps if it.event.kind != "action" and it.event.text],
        "tops": tops,
        "vacant": [top.board for top in tops if not top.has_figures],
        "can_play": Player.of(request).may_play and bool(playable_boards()),
    }
    return render_polled(request, "front/front.html", context, depends_on=episode and episode.pk)
