"""The server's side of the workers' interface, as `sim_worker.messages.leases` gives it."""

from collections.abc import Callable
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import URLPattern, path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from pydantic import ValidationError

from sim_worker import messages
from taskpacks.errors import InputError
from webapp.runs.models import Attempt, PendingVideo, WorkerToken
from webapp.runs.services import claims, leases, outcomes, videos
from webapp.runs.services.workers import authenticate_worker

Reply = messages.Message | None


def claim(token: WorkerToken, body: bytes) -> Reply:
    return claims.claim_job(token, messages.ClaimRequest.model_validate_json(body))


def events(attempt: Attempt, body: bytes) -> Reply:
    leases.add_events(attempt, messages.EventBatch.model_validate_json(body))
    return leases.attention_to(attempt)


def frame(attempt: Attempt, body: bytes) -> None:
    if len(body) > messages.MAX_FRAME_BYTES:
        raise InputError(f"A frame may have at most {messages.MAX_FRAME_BYTES:,} bytes.")
    leases.show_frame(attempt, body)


def next_task(attempt: Attempt, body: bytes) -> Reply:
    return claims.claim_next(attempt, messages.NextRequest.model_validate_json(body))


def uploads(attempt: Attempt, body: bytes) -> Reply:
    return leases.presign_uploads(attempt, messages.UploadRequest.model_validate_json(body))


def outcome(attempt: Attempt, body: bytes) -> None:
    outcomes.report_outcome(attempt, messages.Report.model_validate_json(body).outcome)


def film_progress(pending: PendingVideo, body: bytes) -> Reply:
    return videos.note_progress(pending, messages.FilmProgress.model_validate_json(body).done)


def film_uploads(pending: PendingVideo, body: bytes) -> Reply:
    return videos.presign_film(pending, messages.UploadRequest.model_validate_json(body))


def film_outcome(pending: PendingVideo, body: bytes) -> None:
    videos.report_film(pending, messages.FilmReport.model_validate_json(body))


def _route(route: str, method: str, handle: Callable[..., Reply]) -> URLPattern:
    """Handlers get the worker's token or, under a lease, the attempt or video that it holds."""

    @login_not_required
    @csrf_exempt
    @require_http_methods([method])
    def view(
        request: HttpRequest, attempt_id: UUID | None = None, film_id: UUID | None = None
    ) -> HttpResponse:
        secret = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if (token := authenticate_worker(secret)) is None:
            return _error(401, "This worker token is unknown or revoked.")
        subject: WorkerToken | Attempt | PendingVideo | None = token
        lease = request.headers.get(messages.LEASE_HEADER, "")
        if attempt_id:
            subject = leases.attempt_under(token, attempt_id, lease)
        elif film_id:
            subject = videos.film_under(token, film_id, lease)
        if subject is None:
            return _error(403, "This worker holds no such lease.")
        try:
            reply = handle(subject, request.body)
        except leases.LeaseLost as error:
            return _error(409, str(error))
        except (InputError, ValidationError) as error:
            return _error(400, str(error))
        if reply is None:
            return HttpResponse(status=204)
        body = reply.model_dump_json(context=messages.WITH_KEYS)
        return HttpResponse(body, "application/json", headers={"Cache-Control": "no-store"})

    return path(route, view, name=handle.__name__)


def _error(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)


app_name = "worker"
urlpatterns = [
    _route("claim", "POST", claim),
    _route("attempts/<uuid:attempt_id>/events", "POST", events),
    _route("attempts/<uuid:attempt_id>/frame", "PUT", frame),
    _route("attempts/<uuid:attempt_id>/next", "POST", next_task),
    _route("attempts/<uuid:attempt_id>/uploads", "POST", uploads),
    _route("attempts/<uuid:attempt_id>/outcome", "POST", outcome),
    _route("films/<uuid:film_id>/progress", "POST", film_progress),
    _route("films/<uuid:film_id>/uploads", "POST", film_uploads),
    _route("films/<uuid:film_id>/outcome", "POST", film_outcome),
]
