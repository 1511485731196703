"""Stored files under an assignment's own URLs, with nothing that tells of their run."""

from botocore.exceptions import ClientError
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from webapp.core.storage import media_type, serve_object
from webapp.core.streaming import streamed

_CHUNK_BYTES = 256 << 10


def serve_blind(request: HttpRequest, name: str) -> HttpResponseBase:
    in_bucket = hasattr(default_storage, "bucket_name")
    response = _relayed(request, name) if in_bucket else serve_object(request, name)
    # Both give the time of the upload, which is the run's.
    del response["Last-Modified"], response["ETag"]
    if response.status_code < 300:
        response["Cache-Control"] = "private, max-age=3600"
    return response


def _relayed(request: HttpRequest, name: str) -> HttpResponseBase:
    """A redirect to the bucket would name the attempt."""
    wanted = {"Range": request.headers["Range"]} if "Range" in request.headers else {}
    try:
        reply = default_storage.bucket.Object(name).get(**wanted)  # type: ignore[attr-defined]
    except ClientError as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        if status == 404:
            raise Http404("No such file.") from None
        if status == 416:
            return HttpResponse(status=status)
        raise
    response = StreamingHttpResponse(
        reply["Body"].iter_chunks(_CHUNK_BYTES),
        media_type(name),
        headers={"Accept-Ranges": "bytes", "Content-Length": reply["ContentLength"]},
    )
    if "ContentRange" in reply:
        response.status_code, response["Content-Range"] = 206, reply["ContentRange"]
    return streamed(response, request)
