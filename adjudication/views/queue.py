"""The queue, the workbench's shell, and the agreement page."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from adjudication.agreement import agreement_report
from adjudication.api.serializers import MAX_TEXT
from adjudication.models import Assignment, Flag, Review, ReviewTally
from adjudication.queue import is_flagged, open_to, progress_of, waiting
from adjudication.services.videos import film_next
from webapp.accounts.access import UserRequest, require_role, role_required
from webapp.accounts.models import Role, User
from webapp.catalog.models import Board
from webapp.core.lookups import text_of
from webapp.runs.access import Audience
from webapp.runs.models import Episode, FirstError


@dataclass(frozen=True)
class BoardQueue:
    board: Board
    yours: int
    others: int
    flagged: int


@require_safe
@role_required(Role.REVIEWER)
def queue(request: UserRequest) -> HttpResponse:
    film_next(request.user)
    total = _by_board(waiting())
    yours = _by_board(open_to(request.user))
    flagged = _by_board(waiting().filter(is_flagged()))
    rows = []
    for board in Board.objects.filter(pk__in=total):
        mine, held_back = yours.get(board.pk, 0), flagged.get(board.pk, 0)
        rows.append(BoardQueue(board, mine, total[board.pk] - mine - held_back, held_back))
    submitted = request.user.assignments.filter(state__in=Assignment.COMMITTED)
    recent = submitted.select_related("review__episode__task__slot").order_by("-submitted_at")
    context = {
        "rows": rows,
        "progress": progress_of(request.user),
        "for_others": sum(row.others for row in rows),
        "open_flags": Flag.objects.filter(resolved_by=None).count(),
        "recent": recent[:10],
    }
    return render(request, "adjudication/queue.html", context)


@require_safe
@ensure_csrf_cookie
@role_required(Role.REVIEWER)
def workbench(request: UserRequest, assignment_id: UUID | None = None) -> HttpResponse:
    """Only a shell: the episode arrives through the API."""
    if assignment_id:
        get_object_or_404(request.user.assignments, pk=assignment_id)
    context = {
        "assignment_id": assignment_id or "",
        "board": _asked_board(request),
        "first_errors": FirstError.choices,
        "max_text": MAX_TEXT,
    }
    return render(request, "adjudication/workbench.html", context)


@require_safe
def agreement(request: UserRequest) -> HttpResponse:
    user = request.user
    if not user.can_curate:
        require_role(user, Role.REVIEWER)
    board = _asked_board(request)
    hidden = Board.objects.filter(suite__hidden=True).values_list("pk", flat=True)
    report = agreement_report(board, secret=() if user.can_curate else list(hidden))
    cited = [review.episode_id for dispute in report.disputes for review in dispute.examples]
    visible = Audience.of(request).episodes()
    gold = Review.objects.filter(
        Exists(visible.filter(pk=OuterRef("episode"))), gold_by__in=User.objects.all()
    )
    context = {
        "board": board,
        "boards": Board.objects.filter(Exists(ReviewTally.objects.filter(board=OuterRef("pk")))),
        "report": report,
        "untallied": Review.objects.filter(is_tallied=False).count(),
        "visible": set(visible.filter(pk__in=cited).values_list("pk", flat=True)),
        "reviewers": [
            each for each in report.reviewers if user.can_curate or each.reviewer == user
        ],
        "gold": gold.values("episode", "episode__task__name", "gold_by__username")
        if user.can_curate
        else None,
    }
    return render(request, "adjudication/agreement.html", context)


def _asked_board(request: UserRequest) -> Board | None:
    slug = text_of(request, "board")
    return get_object_or_404(Board, slug=slug) if slug else None


def _by_board(episodes: QuerySet[Episode]) -> dict[int, int]:
    return dict(episodes.order_by().values_list("run__board").annotate(Count("pk")))
