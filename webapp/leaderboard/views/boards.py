"""A board's ranking, now or at a snapshot."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from webapp.catalog.models import Board
from webapp.catalog.selectors import CATEGORIES, listed_boards, suite_categories
from webapp.core.lookups import numbers_in, page_of
from webapp.leaderboard.exports import citation
from webapp.leaderboard.levels import scores_by_level
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.paper import PAPER_URL, paper_rows
from webapp.leaderboard.plots import COLOURS, Plotter, series_of
from webapp.leaderboard.rows import BoardFacts, Row
from webapp.leaderboard.selectors import (
    Unranked,
    front_board,
    latest_snapshot,
    ranked_protocols,
    rows_of,
    select,
    unranked_runs,
)
from webapp.leaderboard.views.selection import selection_in
from webapp.runs.scores import Measure

RANKED_A_PAGE = 20
UNRANKED_A_PAGE = 10


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if chosen := front_board():
        return _render_board(request, chosen)
    return paper(request)


@login_not_required
@require_safe
def board(request: HttpRequest, slug: str, snapshot_id: int | None = None) -> HttpResponse:
    # A snapshot may have been cited, so it outlives its board's listing.
    chosen = get_object_or_404(listed_boards() if snapshot_id is None else Board, slug=slug)
    cited = None if snapshot_id is None else get_object_or_404(chosen.snapshots, pk=snapshot_id)
    return _render_board(request, chosen, cited)


@login_not_required
@require_safe
def history(request: HttpRequest, slug: str) -> HttpResponse:
    chosen = get_object_or_404(listed_boards(), slug=slug)
    snapshots = chosen.snapshots.defer("placings_data").order_by("-pk")
    context = {
        "board": chosen,
        "page": page_of(request, snapshots),
        "latest": latest_snapshot(chosen),
    }
    return render(request, "leaderboard/history.html", context)


@login_not_required
@require_safe
def paper(request: HttpRequest) -> HttpResponse:
    return render(request, "leaderboard/paper.html", {"boards": listed_boards(), **_paper()})


@login_not_required
@require_safe
def method(request: HttpRequest) -> HttpResponse:
    return render(request, "leaderboard/method.html")


def _render_board(
    request: HttpRequest, board: Board, cited: Snapshot | None = None
) -> HttpResponse:
    protocols = ranked_protocols(board)
    asked = next((n for n in numbers_in(request.GET.getlist("protocol")) if n in protocols), None)
    snapshot = cited or latest_snapshot(board, asked)
    selection = selection_in(request, snapshot, board.track)
    categories = snapshot.categories if snapshot else suite_categories(board.suite)
    page = Paginator(select(snapshot, selection), RANKED_A_PAGE).get_page(request.GET.get("page"))
    protocol = snapshot.protocol if snapshot else board.protocol
    is_earlier = protocol != board.protocol
    context: dict[str, Any] = {
        "boards": listed_boards(),
        "board": board,
        "track": board.track,
        "facts": snapshot.facts if snapshot and (cited or is_earlier) else BoardFacts.of(board),
        "snapshot": snapshot,
        "dated": bool(cited),
        "protocol": protocol,
        "is_earlier": is_earlier,
        "protocols": protocols,
        "selection": selection,
        "measure": selection.measure,
        "categories": categories,
        "page": page,
        "rows": rows_of(list(page)),
        "citation": citation(snapshot, selection.measure) if snapshot else "",
    }
    context |= _plots(board, context["rows"], selection.measure, is_dated=bool(cited))
    if not cited:
        others = unranked_runs(board, snapshot, selection.measure, request.user)
        others = others.filter(
            name__icontains=selection.q, **({"protocol": asked} if asked else {})
        )
        runs = Paginator(others, UNRANKED_A_PAGE).get_page(request.GET.get("unranked"))
        context["unranked_page"] = runs
        context["unranked"] = [
            Unranked.of(run, selection.measure, categories, request.user) for run in runs
        ]
    return render(
        request, "leaderboard/board.html", context | (_paper() if board.is_official else {})
    )


def _plots(board: Board, rows: list[Row], measure: Measure, *, is_dated: bool) -> dict[str, Any]:
    series = series_of(rows)
    # A snapshot holds no levels, and today's might not be those of its day.
    runs = [] if is_dated else [each.row.run for each in series[:COLOURS]]
    plots = Plotter(rows, board.track.headline, measure).plots(
        scores_by_level(board, runs, measure)
    )
    return {"series": series, "plots": plots}


def _paper() -> dict[str, Any]:
    return {"paper_rows": paper_rows(), "paper_url": PAPER_URL, "paper_categories": CATEGORIES}
