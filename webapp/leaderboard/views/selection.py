"""The table that a page or a download asks for."""

from django.http import HttpRequest

from egobench.tracks import Track
from webapp.core.lookups import text_of
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.selectors import KINDS, Selection
from webapp.runs.scores import Measure


def selection_in(request: HttpRequest, snapshot: Snapshot | None, track: Track) -> Selection:
    """By the rubric score once any run has one, unless it says otherwise."""
    default = Measure.RUBRIC if snapshot and snapshot.placings[Measure.RUBRIC] else Measure.NATIVE
    return Selection(
        Measure.asked_for(request.GET.get("score"), default=default).on(track),
        q=text_of(request, "q"),
        show=show if (show := request.GET.get("show", "")) in KINDS else "",
        sort=text_of(request, "sort"),
    )
