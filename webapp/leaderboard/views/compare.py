"""Runs side by side, and two episodes side by side."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from webapp.core.lookups import uuids_in
from webapp.runs.access import Audience
from webapp.runs.models import Run
from webapp.runs.recording import placed_steps, video_urls
from webapp.runs.scores import Measure, best_measure, mark_of

MOST_RUNS = 12
MOST_CANDIDATES = 200


@login_not_required
@require_safe
def runs(request: HttpRequest) -> HttpResponse:
    audience = Audience.of(request)
    asked = list(dict.fromkeys(uuids_in(request.GET.getlist("run"))))
    found = audience.runs().select_related("board__suite").in_bulk(asked[: MOST_RUNS + 1])
    chosen = [found[pk] for pk in asked if pk in found]
    measure = Measure.asked_for(request.GET.get("score"), default=best_measure(*chosen))
    context: dict[str, Any] = {"runs": chosen, "measure": measure}
    if len(chosen) > MOST_RUNS:
        context["problem"] = f"Compare at most {MOST_RUNS} runs at once."
    elif len({run.board.suite_id for run in chosen}) > 1:
        context["problem"] = "These runs played different suites, so their tasks can't be paired."
    elif chosen:
        others = audience.runs().filter(board__suite=chosen[0].board.suite).exclude(pk__in=asked)
        others = others.exclude(state=Run.State.REJECTED).select_related("board")
        context["candidates"] = others.defer("summary_data")[:MOST_CANDIDATES]
        if len(chosen) > 1:
            context |= _comparison(audience, chosen, measure)
    return render(request, "leaderboard/compare.html", context)


def _comparison(audience: Audience, chosen: list[Run], measure: Measure) -> dict[str, Any]:
    # Only this page of the web process needs NumPy and SciPy.
    from webapp.leaderboard.comparison import compare

    comparison = compare(chosen, measure)
    visible = set(audience.episodes().filter(run__in=chosen).values_list("pk", flat=True))
    marked = [
        [(episode, mark_of(episode, measure, audience.user)) for episode in episodes]
        for episodes in comparison.differing
    ]
    # Naming a task would tell how a hidden or still unreviewed episode went.
    differing = [
        row
        for row in marked
        if all(episode.pk in visible and (mark or not episode.attempt_id) for episode, mark in row)
    ]
    return {
        "comparison": comparison,
        "differing": differing,
        "withheld": len(marked) - len(differing),
    }


@login_not_required
@require_safe
def episodes(request: HttpRequest) -> HttpResponse:
    asked = uuids_in(request.GET.getlist("episode"))[:MOST_RUNS]
    found = Audience.of(request).episodes().select_related("task", "run", "attempt").in_bulk(asked)
    sides = [
        {
            "episode": episode,
            "video": video_urls(episode.attempt),
            "steps": placed_steps(episode.attempt) if episode.attempt else [],
            "attempt": episode.attempt,
            "marks": [(m.label, mark_of(episode, m, request.user)) for m in Measure],
        }
        for episode in (found[pk] for pk in asked if pk in found)
    ]
    if not sides:
        raise Http404
    return render(request, "leaderboard/side_by_side.html", {"sides": sides})
