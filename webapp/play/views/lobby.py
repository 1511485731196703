"""Choosing a seat and a task."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.forms.models import model_to_dict
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.access import UserRequest
from webapp.catalog.models import Answers, Board, Task
from webapp.catalog.selectors import playable_tasks
from webapp.core.errors import Refusal
from webapp.core.forms import errors_on
from webapp.core.lookups import numbers_in
from webapp.core.polling import render_polled
from webapp.gallery.tasks import ask_for_thumbnails
from webapp.play import games
from webapp.play.forms import OF_THE_MODEL, GuideForm
from webapp.play.models import Game
from webapp.play.players import Player, offers_by_category, playable_boards
from webapp.runs.models import Run

RECENT_GAMES = 10


@login_not_required
@require_safe
def choose(request: HttpRequest) -> HttpResponse:
    player, boards = Player.of(request), playable_boards()
    seat = Game.Seat.WEARER if request.GET.get("seat") == "wearer" else Game.Seat.ASSISTANT
    board = _chosen_board(boards, request.GET)
    offers = offers_by_category(board, player, seat) if board else []
    drawing = ask_for_thumbnails(levels[0].task for _, scenarios in offers for levels in scenarios)
    context = {
        "player": player,
        "seat": seat,
        "boards": boards,
        "board": board,
        "offers": offers,
        "drawing": drawing,
        "open_game": player.open_game(),
        "recent": player.games().exclude(run__ended_at=None).select_related("slot")[:RECENT_GAMES],
    }
    return render_polled(request, "play/choose.html", context, depends_on=drawing)


@login_not_required
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """As the Assistant."""
    if not (player := Player.of(request)).may_play:
        return redirect_to_login(reverse("play:choose"))
    board, task = _chosen_task(request.POST, player, Game.Seat.ASSISTANT)
    try:
        return redirect(games.start_as_assistant(player, board, task))
    except Refusal as refusal:
        messages.warning(request, str(refusal))
        return redirect(player.open_game() or "play:choose")


@sensitive_post_parameters()
def wear(request: UserRequest) -> HttpResponse:
    """Name the model that is to guide the wearer."""
    player = Player.of(request)
    board, task = _chosen_task(request.POST or request.GET, player, Game.Seat.WEARER)
    form = GuideForm(request.POST or None, board=board, initial=_latest_model(request))
    if form.is_valid():
        with errors_on(form):
            with_twin = form.cleaned_data["with_twin"]
            return redirect(
                games.start_as_wearer(player, form.submission(), task, with_twin=with_twin)
            )
    return render(request, "play/wear.html", {"form": form, "board": board, "task": task})


def _chosen_board(boards: list[Board], values: QueryDict) -> Board | None:
    """By default, the first whose games are fresh draws."""
    asked = (board for board in boards if board.slug == values.get("board"))
    drawn = (board for board in boards if board.answers == Answers.DRAWN)
    return next(asked, None) or next(drawn, None) or next(iter(boards), None)


def _chosen_task(values: QueryDict, player: Player, seat: str) -> tuple[Board, Task]:
    board = _chosen_board(playable_boards(), values)
    if board and values.get("task"):
        asked = numbers_in(values.getlist("task"))[:1]
        return board, get_object_or_404(playable_tasks(board), pk__in=asked)
    if board and (task := games.suggested_task(board, player, seat)):
        return board, task
    raise Http404("There is no task to play.")


def _latest_model(request: UserRequest) -> dict[str, object]:
    runs = request.user.runs.filter(deleted_at=None, source=Run.Source.HOSTED).exclude(model="")
    if (run := runs.filter(board__in=playable_boards()).first()) is None:
        return {}
    return model_to_dict(run, OF_THE_MODEL) | {"relay": run.is_relayed}
