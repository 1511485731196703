"""A full disk or a lost database gets an answer that says so, and that a client can retry on."""

import errno
import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

logger = logging.getLogger(__name__)

DISK_FULL = "The server's disk is full, so this was not saved. Tell the operator, then try again."
DATABASE_DOWN = "The server can't reach its database. Try again in a moment."
_POSTGRESQL_DISK_FULL = "53100"


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return outage_response(request, error)


def outage_response(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """None for any other error."""
    if is_disk_full(error):
        status, detail = 507, DISK_FULL
    elif isinstance(error, OperationalError | InterfaceError):
        status, detail = 503, DATABASE_DOWN
    else:
        return None
    logger.error("%s (%s)", detail, error)
    if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
        return HttpResponse(detail, "text/plain; charset=utf-8", status)
    return JsonResponse({"detail": detail}, status=status)


def is_disk_full(error: BaseException) -> bool:
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error.__cause__, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(error.__cause__, "sqlstate", None) == _POSTGRESQL_DISK_FULL
    )
