"""One subscription per process and episode, however many people watch."""

import asyncio
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from uuid import UUID

from asgiref.sync import sync_to_async
from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.contrib.auth.models import AnonymousUser
from django.core.cache import cache
from django.db import Error as DatabaseError

from sim_worker.messages import STEP_KINDS
from webapp.accounts.models import User
from webapp.live.broadcast import group_of, last_frame_key
from webapp.runs.access import Audience
from webapp.runs.models import Job
from webapp.runs.services.leases import note_viewers

logger = logging.getLogger(__name__)

CATCH_UP_SECONDS = 2.0


@dataclass(frozen=True)
class Credentials:
    """What a viewer connected with."""

    user_id: int | None = None
    share_tokens: tuple[str, ...] = ()


VISITOR = Credentials()


@dataclass(frozen=True)
class PublicEvent:
    number: int
    message: str


@dataclass(frozen=True)
class EpisodeProgress:
    """An episode's state, and the public events of its latest attempt."""

    state: str = ""
    attempt: int = 0
    events: tuple[PublicEvent, ...] = ()
    paused: bool = False
    """It waits, but for a paused run rather than for a worker."""


class Feed:
    def __init__(self, episode_id: UUID) -> None:
        self.episode_id = episode_id
        self.progress = EpisodeProgress()
        self.frame: bytes | None = None
        self.viewers: dict[asyncio.Event, Credentials] = {}
        self.shut_out: set[Credentials] = set()
        """Those who may no longer watch."""
        self._stale = asyncio.Event()
        loops = (self._read(), self._listen(), self._check_access(), self._tell_worker())
        self._tasks = [asyncio.create_task(loop) for loop in loops]

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _read(self) -> None:
        while True:
            self._stale.clear()
            try:
                progress = await database_sync_to_async(_advance)(self.episode_id, self.progress)
            except Exception:
                logger.exception("Can't read episode %s for its viewers", self.episode_id)
            else:
                if progress != self.progress:
                    self.progress = progress
                    self._wake_viewers()
            with suppress(TimeoutError):
                async with asyncio.timeout(CATCH_UP_SECONDS):
                    await self._stale.wait()

    async def _listen(self) -> None:
        while True:
            try:
                await self._follow_group()
            except Exception as error:
                logger.warning("No frames for episode %s: %r", self.episode_id, error)
            await asyncio.sleep(CATCH_UP_SECONDS)

    async def _follow_group(self) -> None:
        layer, group = get_channel_layer(), group_of(self.episode_id)
        assert layer is not None
        channel = await layer.new_channel()
        await layer.group_add(group, channel)
        try:
            self._stale.set()
            self.frame = await cache.aget(last_frame_key(self.episode_id)) or self.frame
            self._wake_viewers()
            while True:
                message = await layer.receive(channel)
                if message["type"] == "frame":
                    self.frame = message["jpeg"]
                    self._wake_viewers()
                else:
                    self._stale.set()
        finally:
            await layer.group_discard(group, channel)

    async def _tell_worker(self) -> None:
        """It draws motion only while somebody watches."""
        while True:
            with suppress(Exception):  # `_listen` reports a Redis that is down
                await sync_to_async(note_viewers, thread_sensitive=False)(self.episode_id)
            await asyncio.sleep(CATCH_UP_SECONDS)

    async def _check_access(self) -> None:
        while True:
            await asyncio.sleep(CATCH_UP_SECONDS)
            # `_read` reports a database that is down.
            with suppress(DatabaseError):
                viewers = set(self.viewers.values())
                self.shut_out = await database_sync_to_async(_shut_out)(self.episode_id, viewers)
            if self.shut_out:
                self._wake_viewers()

    def _wake_viewers(self) -> None:
        for viewer in self.viewers:
            viewer.set()


_feeds: dict[UUID, Feed] = {}


@contextmanager
def watching(
    episode_id: UUID, news: asyncio.Event, viewer: Credentials = VISITOR
) -> Iterator[Feed]:
    """The episode's feed, which sets `news` whenever it has more."""
    if episode_id not in _feeds:
        _feeds[episode_id] = Feed(episode_id)
    feed = _feeds[episode_id]
    feed.viewers[news] = viewer
    feed.shut_out.discard(viewer)
    news.set()
    try:
        yield feed
    finally:
        del feed.viewers[news]
        if not feed.viewers:
            _feeds.pop(episode_id).close()


def _shut_out(episode_id: UUID, viewers: set[Credentials]) -> set[Credentials]:
    """Two queries for a public episode, however many watch it."""

    def may_watch(audience: Audience) -> bool:
        return audience.episodes().filter(pk=episode_id).exists()

    is_public = may_watch(Audience(AnonymousUser()))
    users = User.objects.filter(is_active=True).in_bulk({viewer.user_id for viewer in viewers})
    return {
        viewer
        for viewer in viewers
        if (user := users.get(viewer.user_id) if viewer.user_id else AnonymousUser()) is None
        or not (is_public or may_watch(Audience(user, viewer.share_tokens)))
    }


def _advance(episode_id: UUID, known: EpisodeProgress) -> EpisodeProgress:
    # The state is read first, so that an ending is never sent ahead of its events.
    job = Job.objects.select_related("run").get(episode=episode_id)
    paused = job.is_paused
    attempt = job.attempts.only("pk", "number", "job_id").last()
    if attempt is None:
        return replace(known, state=job.state, paused=paused)
    events = known.events if attempt.number == known.attempt else ()
    fresh = attempt.events.filter(
        kind__in=STEP_KINDS, number__gt=events[-1].number if events else -1
    )
    for stored in fresh:
        fields = stored.event.model_dump(mode="json", exclude={"frames"})
        message = {"type": "event", "attempt": attempt.number, "number": stored.number, **fields}
        events += (PublicEvent(stored.number, json.dumps(message)),)
    return EpisodeProgress(job.state, attempt.number, events, paused)
