"""The server's side of relayed turns, as `sim_worker.messages.turns` gives it."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST
from pydantic import ValidationError
from rest_framework.exceptions import AuthenticationFailed

from sim_worker.messages import API_ROOT, Message
from sim_worker.messages.turns import (
    RELAY_ROOT,
    AnsweredTurn,
    ImageRequest,
    Leave,
    Poll,
    Question,
)
from webapp.accounts.authentication import TokenAuthentication
from webapp.core.errors import Refusal
from webapp.relay import relays, turns
from webapp.runs.models import Run
from webapp.runs.services.jobs import attempt_with_seat_key


@login_not_required
@csrf_exempt
@require_POST
def ask(request: HttpRequest) -> HttpResponse:
    if (attempt := attempt_with_seat_key(_bearer(request))) is None:
        return _error(403, "This key belongs to no attempt.")
    return _reply(lambda: turns.ask(attempt, Question.model_validate_json(request.body)))


def _relay_route(
    name: str, handle: Callable[..., Message | None], body: type[Message] | None = None
) -> URLPattern:
    @login_not_required
    @csrf_exempt
    @require_http_methods(["POST" if body else "GET"])
    def view(request: HttpRequest, run_id: UUID) -> HttpResponse:
        try:
            owner, _ = TokenAuthentication().authenticate_credentials(_bearer(request))
        except AuthenticationFailed as error:
            return _error(401, str(error))
        relayed = owner.runs.filter(assistant_seat=Run.Seat.RELAY, deleted_at=None)
        if (run := relayed.filter(pk=run_id).first()) is None:
            return _error(404, "You have no such run that takes a relay.")
        if body is None:
            return _reply(lambda: handle(run))
        return _reply(lambda: handle(run, body.model_validate_json(request.body)))

    return path(f"{RELAY_ROOT}runs/<uuid:run_id>/{name}", view, name=handle.__name__)


def _reply(handle: Callable[[], Any]) -> HttpResponse:
    try:
        reply = handle()
    except Refusal as error:
        return _error(409, str(error))
    except ValidationError as error:
        return _error(400, str(error))
    if reply is None:
        return HttpResponse(status=204)
    headers = {"Cache-Control": "no-store"}
    return HttpResponse(reply.model_dump_json(), "application/json", headers=headers)


def _bearer(request: HttpRequest) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _error(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)


app_name = "relay"
urlpatterns = [
    path(f"{API_ROOT}turns", ask, name="ask"),
    _relay_route("", relays.brief),
    _relay_route("poll", relays.poll, Poll),
    _relay_route("images", relays.images, ImageRequest),
    _relay_route("answer", relays.answer, AnsweredTurn),
    _relay_route("leave", relays.leave, Leave),
]
