"""From the process that a worker reached to every process with viewers."""

from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.core.cache import cache

LAST_FRAME_SECONDS = 1800


def group_of(episode_id: UUID) -> str:
    return f"episode.{episode_id}"


def last_frame_key(episode_id: UUID) -> str:
    return f"last-frame.{episode_id}"


def announce_change(episode_id: UUID, **_: Any) -> None:
    """Only a nudge: feeds read events from the database, so a lost nudge loses nothing."""
    _send(episode_id, {"type": "changed"})


def announce_frame(episode_id: UUID, jpeg: bytes, **_: Any) -> None:
    # A model may think for a minute, and someone who joins meanwhile should see the room.
    cache.set(last_frame_key(episode_id), jpeg, LAST_FRAME_SECONDS)
    _send(episode_id, {"type": "frame", "jpeg": jpeg})


def _send(episode_id: UUID, message: dict[str, Any]) -> None:
    if layer := get_channel_layer():
        async_to_sync(layer.group_send)(group_of(episode_id), message)
