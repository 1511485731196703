"""The submission form."""

from dataclasses import replace
from typing import Any

from django.forms.models import model_to_dict
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest, role_required
from webapp.accounts.models import Role
from webapp.catalog.models import Board
from webapp.catalog.selectors import open_boards
from webapp.core.forms import errors_on
from webapp.core.lookups import uuids_in
from webapp.core.repeats import repeatable
from webapp.runs.forms import SubmissionForm
from webapp.runs.models import Run
from webapp.runs.selectors import estimate
from webapp.runs.services.quota import quota_for
from webapp.runs.services.submission import Submission, submit_run

REPEATED = (
    *("provider", "base_url", "model", "is_public", "send_temperature"),
    *(
        "trained_on_scenarios",
        "max_ticks",
        "memory",
        "halt_on_patience",
        "rollouts",
        *SubmissionForm.OPTIONS,
    ),
)


@role_required(Role.SUBMITTER)
@sensitive_post_parameters()
def submit(request: UserRequest) -> HttpResponse:
    board = _chosen_board(request.POST or request.GET)
    if board is None:
        return render(request, "runs/no_boards.html")
    earlier = _earlier_run(request)
    if request.method == "POST":
        form = SubmissionForm(request.POST, board=board)
        if form.is_valid():
            with errors_on(form):
                return redirect(submit_run(request.user, _named(form.submission(), earlier)))
    else:
        form = SubmissionForm(board=board, initial=_settings_of(earlier) if earlier else {})
    return render(request, "runs/submit.html", _context(request, board, form) | {"like": earlier})


@repeatable
@role_required(Role.SUBMITTER)
@require_POST
def preview(request: UserRequest) -> HttpResponse:
    """The parts of the form that depend on its other values."""
    board = _chosen_board(request.POST)
    if board is None:
        return HttpResponse(status=204)
    form = SubmissionForm(board=board, initial=request.POST.dict())
    form.initial["tasks"] = request.POST.getlist("tasks")
    return render(request, "runs/submit.html", _context(request, board, form))


def _context(request: UserRequest, board: Board, form: SubmissionForm) -> dict[str, Any]:
    def number(name: str) -> int | None:
        value = str(form[name].value() or "")
        return int(value) if value.isdecimal() and len(value) < 6 else None

    offered = {name for name, _ in form.fields["tasks"].choices}  # type: ignore[attr-defined]
    tasks = [name for name in form["tasks"].value() or () if name in offered]
    return {
        "form": form,
        "board": board,
        "estimate": estimate(board, tasks, number("max_ticks"), number("frame_cap")),
        "is_admitted": board.admits(request.user),
        "quota_left": quota_for(request.user, board),
    }


def _chosen_board(values: QueryDict) -> Board | None:
    boards = list(open_boards())
    asked = (board for board in boards if board.slug == values.get("board"))
    return next(asked, boards[0] if boards else None)


def _earlier_run(request: UserRequest) -> Run | None:
    """`?like=RUN` starts from one of the user's own runs, without its key."""
    asked = uuids_in(request.GET.getlist("like"))
    return request.user.runs.filter(pk__in=asked, deleted_at=None).first()


def _named(submission: Submission, earlier: Run | None) -> Submission:
    """An earlier run's name was its model's, so it carries over only with that model."""
    if earlier and earlier.model == submission.model and not submission.name:
        return replace(submission, name=earlier.name)
    return submission


def _settings_of(run: Run) -> dict[str, Any]:
    initial = model_to_dict(run, REPEATED)
    if run.finds_concurrency:
        del initial["concurrency"]
    for name in ("seed", "frame_cap"):
        if getattr(run, name) != getattr(run.board, name):
            initial[name] = getattr(run, name)
    if run.human_model != run.board.human_model:
        initial |= model_to_dict(run, SubmissionForm.HUMAN)
    if run.summary.episodes < run.board.suite.tasks.filter(playable=True).count():
        initial["tasks"] = list(run.episodes.values_list("task__name", flat=True))
    return initial | {"review_trial": run.is_trial and run.wants_review, "relay": run.is_relayed}
