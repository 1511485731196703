"""The health check, the API's documentation, and the folder storage's signed URLs."""

from typing import IO, cast

from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe
from django.views.defaults import page_not_found
from drf_spectacular.views import SpectacularSwaggerSplitView

from webapp.core.storage import FolderStorage, name_signed_for, serve_object


class ApiDocs(SpectacularSwaggerSplitView):
    @property
    def default_response_headers(self) -> dict[str, str]:
        # Swagger UI styles its elements inline. Its script is still a file of ours.
        policy = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'"
        return {"Content-Security-Policy": policy}


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"ok": True})


@login_not_required
@csrf_exempt
@require_http_methods(["GET", "HEAD", "PUT"])
def stored_object(request: HttpRequest, token: str, filename: str) -> HttpResponseBase:
    """The token is the permission. The file name is only for whoever saves the file."""
    if request.method == "PUT":
        if not isinstance(default_storage, FolderStorage):
            raise Http404
        name = name_signed_for("PUT", token)
        size = int(request.headers.get("Content-Length") or 0)
        default_storage.receive(name, cast(IO[bytes], request), size)
        return HttpResponse(status=204)
    return serve_object(request, name_signed_for("GET", token))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Not found."}, status=404)
    return page_not_found(request, exception)
