"""Refuses an oversized request at once: Django's ASGI handler would first spool it to disk."""

from collections.abc import Awaitable, Callable
from io import BytesIO
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.asgi import ASGIRequest
from django.http import Http404
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.views import APIView

from webapp.core.disk import spare_bytes
from webapp.core.outages import DISK_FULL
from webapp.core.storage import name_signed_for

Receive = Callable[[], Awaitable[dict[str, Any]]]
Send = Callable[[dict[str, Any]], Awaitable[None]]


class BodyLimit:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        if b"transfer-encoding" in headers:
            return await _refuse(send, 411, "Send the body with a Content-Length.")
        size, limit = int(headers.get(b"content-length", 0)), settings.MAX_BODY_BYTES
        if size > limit:
            limit = await _raised_limit(scope)
        if size > limit:
            return await _refuse(send, 413, f"The body is over the limit of {limit >> 20:,} MiB.")
        if size > settings.MAX_BODY_BYTES and size > spare_bytes(Path(gettempdir())):
            return await _refuse(send, 507, DISK_FULL)
        return await self.application(scope, receive, send)


@database_sync_to_async
def _raised_limit(scope: dict[str, Any]) -> int:
    """Some paths take more, from someone who is signed in or holds an upload's URL."""
    path = scope["path"]
    for prefix, limit in settings.LARGE_BODY_BYTES.items():
        if path.startswith(prefix):
            token = path.removeprefix(prefix).partition("/")[0]
            if _is_upload_token(token) if prefix == "/objects/" else _is_signed_in(scope):
                return limit
    return settings.MAX_BODY_BYTES


def _is_upload_token(token: str) -> bool:
    try:
        return bool(name_signed_for("PUT", token))
    except Http404:
        return False


def _is_signed_in(scope: dict[str, Any]) -> bool:
    """By a session or by an API token."""
    request = ASGIRequest(scope, BytesIO())
    if SESSION_KEY in SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME)):
        return True
    try:
        return APIView().initialize_request(request).auth is not None
    except AuthenticationFailed:
        return False


async def _refuse(send: Send, status: int, reason: str) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": reason.encode()})
