"""Stored files under an assignment's own URLs, with nothing that tells of their run."""

from django.http import HttpRequest, HttpResponseBase

from webapp.core.storage import serve_object


def serve_blind(request: HttpRequest, name: str) -> HttpResponseBase:
    response = serve_object(request, name)
    # Both give the time of the upload, which is the run's.
    del response["Last-Modified"], response["ETag"]
    if response.status_code < 300:
        response["Cache-Control"] = "private, max-age=3600"
    return response
