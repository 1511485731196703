"""Websocket routes, and who may open them."""

from typing import Any
from urllib.parse import urlsplit

from channels.auth import AuthMiddlewareStack
from channels.routing import URLRouter
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.urls import path, re_path

from webapp.live.consumers import EpisodeConsumer

# Channels routes with Django's `path`, whose types know only views.
_watch: Any = EpisodeConsumer.as_asgi()
_deny: Any = WebsocketDenier.as_asgi()
routes: list[Any] = [path("ws/episodes/<uuid:episode_id>/", _watch), re_path("", _deny)]
_router: Any = AuthMiddlewareStack(URLRouter(routes))


async def sockets(scope: Any, receive: Any, send: Any) -> None:
    """Only our own pages may use a visitor's cookie. A script sends no Origin, and is let in."""
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    origin = headers.get(b"origin")
    ours = origin in (None, settings.PUBLIC_URL) or urlsplit(origin).netloc == headers.get(b"host")
    await (_router if ours else _deny)(scope, receive, send)
