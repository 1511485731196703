"""Holding a request open until there is news, which may reach another web process first.

A nudge only shortens the wait. The news itself is read from the database, so none is ever lost.
"""

import functools
import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TypeVar

import redis
from django.conf import settings
from django.db import connection, transaction

_T = TypeVar("_T")

CHANNEL = "egoboard.turns"
LOOK_AGAIN_S = 2.5

logger = logging.getLogger(__name__)
_waiting: dict[threading.Event, Collection[str]] = {}


def wait_for(topics: Collection[str], look: Callable[[], _T | None], seconds: float) -> _T | None:
    """What `look` finds, as soon as it finds anything. None if the time passes first."""
    _shared_redis()
    end, nudged = time.monotonic() + seconds, threading.Event()
    _waiting[nudged] = topics
    try:
        while not (found := look()) and (left := end - time.monotonic()) > 0:
            if connection.vendor == "postgresql" and not connection.in_atomic_block:
                connection.close()  # back to the pool, which is far smaller than those who wait
            nudged.wait(min(left, LOOK_AGAIN_S))
            nudged.clear()
        return found
    finally:
        del _waiting[nudged]


def nudge(topic: str) -> None:
    """After commit, wake whoever waits for this topic, in any process."""

    def send() -> None:
        _wake(topic)
        if client := _shared_redis():
            with suppress(redis.RedisError):
                client.publish(CHANNEL, topic)

    transaction.on_commit(send)


def _wake(topic: str) -> None:
    for nudged, awaited in _waiting.copy().items():
        if topic in awaited:
            nudged.set()


@functools.cache
def _shared_redis() -> redis.Redis | None:
    """Starts listening on first use. The embedded install has one web process, and needs none."""
    if not settings.BROKER_URL.startswith("redis"):
        return None
    client = redis.Redis.from_url(settings.BROKER_URL, socket_connect_timeout=2, socket_timeout=2)
    threading.Thread(target=_listen, args=(client,), name="turns", daemon=True).start()
    return client


def _listen(client: redis.Redis) -> None:
    while True:
        try:
            with client.pubsub(ignore_subscribe_messages=True) as nudges:
                nudges.subscribe(CHANNEL)
                while True:
                    if message := nudges.get_message(timeout=30):
                        _wake(message["data"].decode(errors="replace"))
        except redis.RedisError as error:
            logger.warning("Relayed turns are slower until Redis is back: %r", error)
            time.sleep(5)
