"""One subscription per process and episode, however many people watch."""

import asyncio
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from uuid import UUID

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.core.cache import cache
from django.db import Error as DatabaseError

from sim_worker.messages import STEP_KINDS
from webapp.accounts.models import User
from webapp.live.broadcast import group_of, last_frame_key
from webapp.runs.models import Job

logger = logging.getLogger(__name__)

CATCH_UP_SECONDS = 2.0


@dataclass(frozen=True)
class PublicEvent:
    number: int
    message: str


@dataclass(frozen=True)
class Progress:
    """An episode's state, and the public events of its latest attempt."""

    state: str = ""
    attempt: int = 0
    events: tuple[PublicEvent, ...] = ()


class Feed:
    def __init__(self, episode_id: UUID) -> None:
        self.episode_id = episode_id
        self.progress = Progress()
        self.frame: bytes | None = None
        self.viewers: dict[asyncio.Event, int | None] = {}
        """Each with its user's id, if it is signed in."""
        self.deactivated: set[int] = set()
        self._stale = asyncio.Event()
        loops = (self._read(), self._listen(), self._check_accounts())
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

    async def _check_accounts(self) -> None:
        """One query for all viewers, and none if they are all visitors."""
        while True:
            await asyncio.sleep(CATCH_UP_SECONDS)
            if user_ids := set(filter(None, self.viewers.values())):
                # `_read` reports a database that is down.
                with suppress(DatabaseError):
                    self.deactivated = await database_sync_to_async(_deactivated)(user_ids)
                if self.deactivated:
                    self._wake_viewers()

    def _wake_viewers(self) -> None:
        for viewer in self.viewers:
            viewer.set()


_feeds: dict[UUID, Feed] = {}


@contextmanager
def watching(episode_id: UUID, news: asyncio.Event, user_id: int | None = None) -> Iterator[Feed]:
    """The episode's feed, which sets `news` whenever it has more."""
    if episode_id not in _feeds:
        _feeds[episode_id] = Feed(episode_id)
    feed = _feeds[episode_id]
    feed.viewers[news] = user_id
    news.set()
    try:
        yield feed
    finally:
        del feed.viewers[news]
        if not feed.viewers:
            _feeds.pop(episode_id).close()


def _deactivated(user_ids: set[int]) -> set[int]:
    return set(User.objects.filter(pk__in=user_ids, is_active=False).values_list("pk", flat=True))


def _advance(episode_id: UUID, known: Progress) -> Progress:
    # The state is read first, so that an ending is never sent ahead of its events.
    job = Job.objects.get(episode=episode_id)
    attempt = job.attempts.only("pk", "number", "job_id").last()
    if attempt is None:
        return replace(known, state=job.state)
    events = known.events if attempt.number == known.attempt else ()
    fresh = attempt.events.filter(
        kind__in=STEP_KINDS, number__gt=events[-1].number if events else -1
    )
    for stored in fresh:
        fields = stored.event.model_dump(mode="json", exclude={"frames"})
        message = {"type": "event", "attempt": attempt.number, "number": stored.number, **fields}
        events += (PublicEvent(stored.number, json.dumps(message)),)
    return Progress(job.state, attempt.number, events)
