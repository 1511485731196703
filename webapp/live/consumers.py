"""The socket of one viewer of one episode.

It sends `{"type": "state", state, attempt}`, `{"type": "event", attempt, number, kind, …}` and,
as binary messages, JPEG frames. `?attempt=A&after=N` resumes after an event. Once the episode is
settled, it sends the state and closes. The state has `"paused": true` while the episode waits for
a paused run. The socket closes with code 4403 once its viewer may no longer see the episode.
"""

import asyncio
import json
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http import QueryDict

from webapp.core.rate_limits import allows
from webapp.live.feed import Credentials, EpisodeProgress, watching
from webapp.runs.access import SHARE_LINKS, Audience
from webapp.runs.models import Job

SHUT_OUT = 4403


@dataclass
class Cursor:
    """How far a viewer has got."""

    attempt: int
    after: int
    state: str = ""
    paused: bool = False


class EpisodeConsumer(AsyncWebsocketConsumer):
    # The process's feed holds the one subscription, so a viewer needs no channel of its own.
    channel_layer_alias = "none"
    _sender: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        scope: Any = self.scope
        episode_id = scope["url_route"]["kwargs"]["episode_id"]
        cursor = _cursor_from(QueryDict(scope["query_string"]))
        if cursor is None or not await database_sync_to_async(_may_watch)(scope, episode_id):
            await self.close()
            return
        await self.accept()
        viewer = Credentials(scope["user"].pk, tuple(scope["session"].get(SHARE_LINKS, ())))
        self._sender = asyncio.create_task(self._keep_up(episode_id, cursor, viewer))

    async def disconnect(self, code: int) -> None:
        if self._sender:
            self._sender.cancel()
            await asyncio.gather(self._sender, return_exceptions=True)

    async def _keep_up(self, episode_id: UUID, cursor: Cursor, viewer: Credentials) -> None:
        """A slow viewer skips to the newest frame, gets every event, and holds up nobody else."""
        news, shown = asyncio.Event(), None
        with watching(episode_id, news, viewer) as feed:
            while not cursor.state or cursor.state in Job.UNSETTLED:
                await news.wait()
                news.clear()
                if viewer in feed.shut_out:
                    await self.close(SHUT_OUT)
                    return
                if feed.progress.state:
                    await self._send_progress(feed.progress, cursor)
                if feed.frame is not shown and cursor.state == Job.State.RUNNING:
                    shown = feed.frame
                    await self.send(bytes_data=shown)
        await self.close()

    async def _send_progress(self, progress: EpisodeProgress, cursor: Cursor) -> None:
        if progress.attempt < cursor.attempt:
            return  # This process is behind the one that the viewer came from.
        if progress.attempt > cursor.attempt:
            cursor.attempt, cursor.after, cursor.state = progress.attempt, -1, ""
        for event in progress.events:
            if event.number > cursor.after:
                await self.send(event.message)
                cursor.after = event.number
        if (progress.state, progress.paused) != (cursor.state, cursor.paused):
            cursor.state, cursor.paused = progress.state, progress.paused
            state = {"type": "state", "state": progress.state, "attempt": progress.attempt}
            await self.send(json.dumps(state | {"paused": True} if progress.paused else state))


def _cursor_from(query: QueryDict) -> Cursor | None:
    try:
        return Cursor(int(query.get("attempt", 0)), int(query.get("after", -1)))
    except ValueError:
        return None


def _may_watch(scope: dict[str, Any], episode_id: UUID) -> bool:
    address, _ = scope.get("client") or ("", 0)
    if not allows("socket", address, times=settings.SOCKETS_A_MINUTE, seconds=60):
        return False
    audience = Audience(scope["user"], tuple(scope["session"].get(SHARE_LINKS, ())))
    return audience.episodes().filter(pk=episode_id).exists()
