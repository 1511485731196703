"""One game: its page, which keeps itself current, and the player's moves."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from egobench.assistant.humans.person import Choice
from egobench.chat import media_type
from sim_worker.messages.turns import WAIT_S
from webapp.core.errors import Refusal
from webapp.core.polling import render_polled
from webapp.core.repeats import repeatable
from webapp.play import games, positions
from webapp.play.forms import MoveForm, ReplyForm
from webapp.play.models import Game
from webapp.play.players import Player
from webapp.play.positions import Position
from webapp.relay.models import TurnImage
from webapp.runs.access import Audience
from webapp.runs.diagnoses import diagnosis_for
from webapp.runs.recording import placed_steps, video_urls
from webapp.runs.services.videos import filming_of, want_videos

NEXT_VIEW_S = 1.5
"""A move's own response waits this long for its result, which spares the page a flicker."""


@login_not_required
@require_safe
@never_cache
def page(request: HttpRequest, game_id: UUID) -> HttpResponse:
    """With `?seen=VERSION`, it waits for news, and gives 204 if there is none."""
    game = _own_game(request, game_id)
    position = Position.of(game)
    if "seen" not in request.GET:
        if position.run.is_active:
            return render(request, "play/game.html", _context(game, position))
        return _ending(request, game)
    if news := positions.next_position(game, position, request.GET["seen"], WAIT_S):
        return _update(request, game, news)
    return HttpResponse(status=204)


@repeatable
@login_not_required
@require_POST
def move(request: HttpRequest, game_id: UUID) -> HttpResponse:
    """It names its turn, so a second click or an old tab moves nothing."""
    game = _own_game(request, game_id)
    position = Position.of(game)
    form = (MoveForm if game.seat == Game.Seat.WEARER else ReplyForm)(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest(form.errors.as_text(), "text/plain")
    values, turn = form.cleaned_data, position.turn
    if turn and position.is_open and values["turn"] == turn.pk:
        try:
            if position.view:
                choice = Choice(move=values["move"], say=values["words"])
                positions.move_as_wearer(turn, position.view, choice)
            else:
                positions.reply_as_assistant(turn, values["act"], values["words"])
        except Refusal as refusal:
            return HttpResponseBadRequest(str(refusal), "text/plain")
        position = Position.of(game)
        only_speaks = position.view and (values["move"] is None and values["words"])
        if position.turn == turn and position.run.is_active and not only_speaks:
            news = positions.next_position(game, position, position.version, NEXT_VIEW_S)
            position = news or position
    return _update(request, game, position) if "HX-Request" in request.headers else redirect(game)


@repeatable
@login_not_required
@require_POST
def give_up(request: HttpRequest, game_id: UUID) -> HttpResponse:
    games.give_up(game := _own_game(request, game_id))
    return redirect(game)


@login_not_required
@require_safe
@cache_control(private=True, max_age=24 * 3600, immutable=True)
def image(request: HttpRequest, game_id: UUID, digest: str) -> HttpResponse:
    game = _own_game(request, game_id)
    data = bytes(get_object_or_404(TurnImage, job__run=game.pk, digest=digest).data)
    return HttpResponse(data, media_type(data))


def _own_game(request: HttpRequest, game_id: UUID) -> Game:
    return get_object_or_404(Player.of(request).games(), pk=game_id)


def _update(request: HttpRequest, game: Game, position: Position) -> HttpResponse:
    if not position.run.is_active:
        return HttpResponseClientRefresh()
    return render(request, "play/position.html", _context(game, position))


def _context(game: Game, position: Position) -> dict[str, Any]:
    return {
        "game": game,
        "run": position.run,
        "position": position,
        "twin": game.twin,
    }


def _ending(request: HttpRequest, game: Game) -> HttpResponse:
    games.settle(game)
    episode = game.episode
    attempt = episode.attempt or episode.job.attempts.last()
    twin_episode = game.twin.episodes.select_related("attempt").first() if game.twin else None
    want_videos([episode.attempt_id], awaited=True)
    shown = diagnosis_for(Audience.of(request), episode)
    context = {
        "diagnosis": shown.diagnosis,
        "why_no_diagnosis": shown.why_not,
        "game": game,
        "run": game.run,
        "episode": episode,
        "task": episode.task,
        "attempt": attempt,
        "result": episode.attempt.result if episode.attempt else None,
        "steps": placed_steps(attempt) if attempt else [],
        "video": video_urls(attempt),
        "filming": filming_of(attempt),
        "twin": game.twin,
        "twin_episode": twin_episode,
    }
    depends_on = game.twin and game.twin.state
    return render_polled(request, "play/ending.html", context, depends_on=depends_on)
