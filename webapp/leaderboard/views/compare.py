"""Runs side by side, and two episodes side by side."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from egobench.assistant.diagnosis.parting import parting_of
from egobench.tracks import DEFAULT_TRACK, TRACKS
from taskpacks import InputError
from webapp.core.lookups import uuids_in
from webapp.leaderboard.comparison import compare
from webapp.leaderboard.limits import MOST_RUNS
from webapp.runs.access import Audience
from webapp.runs.diagnoses import diagnoses_for
from webapp.runs.models import Run
from webapp.runs.recording import placed_steps, video_urls
from webapp.runs.scores import Measure, best_measure, score_of
from webapp.runs.selectors import shown_attempt
from webapp.runs.services.videos import filming_of

MOST_CANDIDATES = 200


@login_not_required
@require_safe
def runs(request: HttpRequest) -> HttpResponse:
    audience = Audience.of(request)
    chosen = audience.runs_in_order(uuids_in(request.GET.getlist("run")))
    measure = Measure.asked_for(request.GET.get("score"), default=best_measure(*chosen))
    track = chosen[0].track if chosen else TRACKS[DEFAULT_TRACK]
    measure = measure.on(track)
    context: dict[str, Any] = {"runs": chosen, "measure": measure, "track": track}
    try:
        if len(chosen) > 1:
            context["comparison"] = compare(chosen, measure, audience)
    except InputError as error:
        context["problem"] = error
    if chosen and "problem" not in context:
        others = (
            audience.runs()
            .filter(board__suite=chosen[0].board.suite)
            .filter(Q(protocol=chosen[0].protocol) | ~Q(board__engine=chosen[0].board.engine))
        )
        others = others.exclude(pk__in=[run.pk for run in chosen]).exclude(state=Run.State.REJECTED)
        context["candidates"] = others.select_related("board").defer("summary_data")[
            :MOST_CANDIDATES
        ]
    return render(request, "leaderboard/compare.html", context)


@login_not_required
@require_safe
def episodes(request: HttpRequest) -> HttpResponse:
    asked = uuids_in(request.GET.getlist("episode"))[:MOST_RUNS]
    found = Audience.of(request).episodes().select_related("task", "run", "attempt").in_bulk(asked)
    diagnoses = diagnoses_for(Audience.of(request), list(found.values()))
    sides = [
        {
            "diagnosis": diagnoses.get(episode.pk),
            "episode": episode,
            "attempt": (attempt := shown_attempt(episode)),
            "video": video_urls(attempt),
            "filming": filming_of(attempt),
            "steps": placed_steps(attempt) if attempt else [],
            "scores": [(m.label, score_of(episode, m, request.user)) for m in Measure],
        }
        for episode in (found[pk] for pk in asked if pk in found)
    ]
    if not sides:
        raise Http404
    is_one_slot = len({episode.task.public_id for episode in found.values()}) == 1
    compares = is_one_slot and len(diagnoses) == len(found)
    parting = parting_of([diagnoses[pk] for pk in asked if pk in found]) if compares else None
    return render(request, "leaderboard/side_by_side.html", {"sides": sides, "parting": parting})
