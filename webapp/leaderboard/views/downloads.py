"""A snapshot as a file."""

from collections.abc import Iterator

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from webapp.core.streaming import streamed
from webapp.leaderboard import exports
from webapp.leaderboard.episode_lines import episodes_csv
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.selectors import rows_of, run_ids_of, select
from webapp.leaderboard.views.selection import selection_in
from webapp.runs.access import Audience


@login_not_required
@require_safe
def download(request: HttpRequest, slug: str, snapshot_id: int, file: str) -> HttpResponseBase:
    snapshot = get_object_or_404(Snapshot, pk=snapshot_id, board__slug=slug)
    selection = selection_in(request, snapshot, snapshot.board.track)
    placings = select(snapshot, selection)
    blocks: Iterator[str | bytes]
    if file == "ranking.csv":
        blocks = iter([exports.ranking_csv(snapshot, rows_of(placings))])
    elif file == "ranking.tex":
        blocks = iter([exports.latex_table(snapshot, selection, rows_of(placings))])
    elif file == "episodes.csv":
        audience = Audience.of(request)
        runs = audience.runs().filter(pk__in=run_ids_of(placings))
        blocks = episodes_csv(runs, audience, snapshot.board.track)
    else:
        raise Http404
    is_csv = file.endswith(".csv")
    part = "-filtered" if selection.is_filtered else ""
    name = f"{slug}-{snapshot.taken_at:%Y-%m-%d}-{selection.measure}{part}-{file}"
    response = StreamingHttpResponse(
        blocks,
        content_type=f"text/{'csv' if is_csv else 'plain'}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name) or ""},
    )
    return streamed(response, request)
