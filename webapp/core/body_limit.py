"""Refuses an oversized request at once: Django's ASGI handler would first spool it to disk."""

from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings

Receive = Callable[[], Awaitable[dict[str, Any]]]
Send = Callable[[dict[str, Any]], Awaitable[None]]


class BodyLimit:
    def __init__(self, application: Callable[..., Awaitable[None]]) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        limit = _limit_for(scope["path"])
        if b"transfer-encoding" in headers:
            await _refuse(send, 411, "Send the body with a Content-Length.")
        elif int(headers.get(b"content-length", 0)) > limit:
            await _refuse(send, 413, f"The body is over the limit of {limit >> 20:,} MiB.")
        else:
            await self.application(scope, receive, send)


def _limit_for(path: str) -> int:
    for prefix, limit in settings.LARGE_BODY_BYTES.items():
        if path.startswith(prefix):
            return limit
    return settings.MAX_BODY_BYTES


async def _refuse(send: Send, status: int, reason: str) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": reason.encode()})
