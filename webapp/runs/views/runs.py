"""The list of runs, and one run's page."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from webapp.catalog.selectors import in_category_order, listed_boards
from webapp.core.lookups import page_of, text_of
from webapp.core.polling import render_polled
from webapp.runs.access import SHARE_LINKS, Audience, can_manage
from webapp.runs.diagnoses import profile_for
from webapp.runs.forms import KeysForm
from webapp.runs.models import Run
from webapp.runs.profile import FACETS, profile_of
from webapp.runs.scores import Measure, best_measure, summary_for
from webapp.runs.selectors import outlook, scored_episodes
from webapp.runs.services.control import can_retry
from webapp.runs.services.keys import lost_key_problem

MOST_SHARE_LINKS = 50


@login_not_required
@require_safe
def runs(request: HttpRequest) -> HttpResponse:
    rows = Audience.of(request).runs().filter(board__is_listed=True)
    if board := text_of(request, "board"):
        rows = rows.filter(board__slug=board)
    if words := text_of(request, "q"):
        rows = rows.filter(Q(name__icontains=words) | Q(owner__username__iexact=words))
    if request.GET.get("mine") and request.user.is_authenticated:
        rows = rows.filter(owner=request.user)
    page = page_of(request, rows.select_related("board", "owner"))
    shown = [(run, summary_for(request.user, run)) for run in page]
    context = {"page": page, "rows": shown, "boards": listed_boards()}
    return render(request, "runs/runs.html", context)


@login_not_required
@require_safe
def run(request: HttpRequest, run_id: UUID) -> HttpResponse:
    audience = Audience.of(request)
    run = get_object_or_404(audience.runs().select_related("board__suite", "owner"), pk=run_id)
    measure = Measure.asked_for(request.GET.get("score"), default=best_measure(run)).on(run.track)
    rows = scored_episodes(run, audience.episodes(), measure, request.user)
    narrowed = {name: value for name in FACETS if (value := request.GET.get(name))}
    shown = [
        row
        for row in rows
        if all(FACETS[name](row.episode) == value for name, value in narrowed.items())
    ]
    diagnosis = profile_for(audience, [row.episode for row in rows])
    if group := diagnosis.group(request.GET.get("diagnosis", "")):
        narrowed["diagnosis"] = group.title
        shown = [row for row in shown if str(row.episode.pk) in group.episodes]
    categories = in_category_order(row.episode.task.category for row in rows)
    shown.sort(key=lambda row: categories.index(row.episode.task.category))
    manages = can_manage(request.user, run)
    summary = summary_for(request.user, run)
    context = {
        "run": run,
        "track": run.track,
        "summary": summary,
        "measure": measure,
        "rows": shown,
        "narrowed": narrowed,
        "categories": [
            (name, summary.rubric.categories.get(name), summary.native.categories.get(name))
            for name in in_category_order({*summary.rubric.categories, *summary.native.categories})
        ],
        "withholds_categories": summary.native_withheld or summary.categories_withheld,
        "profile": profile_of(rows),
        "diagnosis": diagnosis,
        "outlook": outlook(run) if run.is_active else None,
        "manages": manages,
        "can_retry": manages and can_retry(run),
        "keys": KeysForm(),
        "lost_key": lost_key_problem(run) if run.state == Run.State.PAUSED else "",
    }
    states = [row.episode.state for row in rows]
    depends_on = (
        run.state,
        run.problem,
        run.has_empty_seat,
        summary,
        states,
        diagnosis.episodes,
        context["outlook"],
        run.board.is_paused,
    )
    return render_polled(request, "runs/run.html", context, depends_on=depends_on)


@login_not_required
@require_safe
def shared_run(request: HttpRequest, token: str) -> HttpResponse:
    """A read-only link. The session remembers it, so the run's episodes and sockets open too."""
    run = get_object_or_404(Run, share_token=token)
    followed = [known for known in request.session.get(SHARE_LINKS, []) if known != token]
    request.session[SHARE_LINKS] = [*followed, token][-MOST_SHARE_LINKS:]
    return redirect(run)
