"""A snapshot as a file."""

from collections.abc import Iterator
from itertools import islice

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from webapp.core.streaming import streamed
from webapp.leaderboard import exports
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.selectors import standings
from webapp.runs.access import Audience
from webapp.runs.scores import Measure
from webapp.runs.selectors import with_details


@login_not_required
@require_safe
def download(request: HttpRequest, slug: str, snapshot_id: int, file: str) -> HttpResponseBase:
    snapshot = get_object_or_404(Snapshot, pk=snapshot_id, board__slug=slug)
    measure = Measure.asked_for(request.GET.get("score"), default=Measure.RUBRIC)
    ranked = standings(snapshot, measure)
    lines: Iterator[str]
    if file == "ranking.csv":
        lines = exports.ranking_csv(snapshot, [standing.row for standing in ranked])
    elif file == "ranking.tex":
        lines = iter([exports.latex_table(snapshot, measure, [each.row for each in ranked])])
    elif file == "episodes.csv":
        episodes = Audience.of(request).episodes().filter(run__in=ranked.values("run"))
        lines = exports.episodes_csv(with_details(episodes).iterator(), request.user)
    else:
        raise Http404
    is_csv = file.endswith(".csv")
    name = f"{slug}-{snapshot.taken_at:%Y-%m-%d}-{measure}-{file}"
    response = StreamingHttpResponse(
        _in_blocks(lines),
        content_type=f"text/{'csv' if is_csv else 'plain'}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name) or ""},
    )
    return streamed(response, request)


def _in_blocks(lines: Iterator[str]) -> Iterator[str]:
    while block := "".join(islice(lines, 500)):
        yield block
