"""A board's ranking, now or at a snapshot."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from webapp.catalog.models import Board
from webapp.catalog.selectors import CATEGORIES, listed_boards, suite_categories
from webapp.core.lookups import page_of, text_of
from webapp.leaderboard.exports import citation
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.paper import PAPER_URL, paper_rows
from webapp.leaderboard.selectors import Unranked, sorted_by, standings, unranked_runs
from webapp.runs.scores import Measure

RANKED_A_PAGE = 20
UNRANKED_A_PAGE = 10
KINDS: dict[str, dict[str, object]] = {
    "models": {"data__is_baseline": False},
    "hosted": {"data__is_baseline": False, "data__source": "hosted"},
}


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """Of the boards with a ranking, the official one, or else the largest."""
    boards = list(listed_boards().filter(is_ranked=True))
    with_ranking = set(Snapshot.objects.order_by().values_list("board", flat=True).distinct())
    ranked = [board for board in boards if board.pk in with_ranking]
    best = max(ranked, key=lambda b: (b.is_official, b.suite.tasks.count()), default=None)
    if chosen := best or next(iter(boards), None):
        return _render_board(request, chosen, chosen.snapshots.first(), dated=False)
    return paper(request)


@login_not_required
@require_safe
def board(request: HttpRequest, slug: str, snapshot_id: int | None = None) -> HttpResponse:
    # A snapshot may have been cited, so it outlives its board's listing.
    chosen = get_object_or_404(listed_boards() if snapshot_id is None else Board, slug=slug)
    if snapshot_id is None:
        return _render_board(request, chosen, chosen.snapshots.first(), dated=False)
    snapshot = get_object_or_404(chosen.snapshots, pk=snapshot_id)
    return _render_board(request, chosen, snapshot, dated=True)


@login_not_required
@require_safe
def history(request: HttpRequest, slug: str) -> HttpResponse:
    chosen = get_object_or_404(listed_boards(), slug=slug)
    context = {"board": chosen, "page": page_of(request, chosen.snapshots.all())}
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
    request: HttpRequest, board: Board, snapshot: Snapshot | None, *, dated: bool
) -> HttpResponse:
    nothing_reviewed = not standings(snapshot, Measure.RUBRIC).exists()
    default = Measure.NATIVE if nothing_reviewed else Measure.RUBRIC
    measure = Measure.asked_for(request.GET.get("score"), default=default)
    categories = snapshot.categories if snapshot else suite_categories(board.suite)
    words = text_of(request, "q")
    rows = standings(snapshot, measure).filter(
        name__icontains=words, **KINDS.get(request.GET.get("show", ""), {})
    )
    context: dict[str, Any] = {
        "boards": listed_boards(),
        "board": board,
        "snapshot": snapshot,
        "dated": dated,
        "measure": measure,
        "categories": categories,
        "sort": (sort := request.GET.get("sort", "")),
        "page": page_of(request, sorted_by(rows, sort, categories), RANKED_A_PAGE),
        "citation": citation(snapshot) if snapshot else "",
        "task_count": board.suite.tasks.count(),
    }
    if not dated:
        others = unranked_runs(board, snapshot, measure, request.user).filter(name__icontains=words)
        page = Paginator(others, UNRANKED_A_PAGE).get_page(request.GET.get("unranked"))
        context["unranked_page"] = page
        context["unranked"] = [Unranked.of(run, measure, categories) for run in page]
    return render(
        request, "leaderboard/board.html", context | (_paper() if board.is_official else {})
    )


def _paper() -> dict[str, Any]:
    return {"paper_rows": paper_rows(), "paper_url": PAPER_URL, "paper_categories": CATEGORIES}
