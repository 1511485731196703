"""What an attempt tells the server while it runs. The engine never waits for any of it."""

import threading
import time
from collections.abc import Callable
from typing import Self

from sim_worker.messages import MAX_FRAME_BYTES, Event, EventBatch
from sim_worker.worker.server import Lease, ServerError

FRAMES_PER_SECOND = 8
MAX_BATCH_EVENTS = 200
MAX_BATCH_BYTES = 1 << 20
_GATHER_S = 0.05


class Outbox:
    """Events are kept until the server has them; of the frames, only the newest is."""

    def __init__(self, lease: Lease, on_error: Callable[[ServerError], None]) -> None:
        self.is_watched = False
        self._lease = lease
        self._on_error = on_error
        self._changed = threading.Condition()
        self._unsent: list[Event] = []
        self._sent = 0
        self._frame: bytes | None = None
        self._closed = threading.Event()
        self._error: ServerError | None = None

    def __enter__(self) -> Self:
        for sender in (self._send_events, self._send_frames):
            threading.Thread(target=sender, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify_all()

    def add_event(self, event: Event) -> None:
        with self._changed:
            self._unsent.append(event)
            self._changed.notify_all()

    def show_frame(self, jpeg: bytes) -> None:
        if len(jpeg) <= MAX_FRAME_BYTES:
            with self._changed:
                self._frame = jpeg
                self._changed.notify_all()

    def flush(self) -> None:
        """Wait until the server has every event, or raise why it never will."""
        with self._changed:
            self._changed.wait_for(lambda: self._error or not self._unsent)
        if self._error:
            raise self._error

    def _send_events(self) -> None:
        while not self._closed.wait(_GATHER_S):
            with self._changed:
                self._changed.wait_for(
                    lambda: self._unsent or self._closed.is_set(), self._lease.heartbeat_s
                )
                if self._closed.is_set():
                    return
                events = _first_batch(self._unsent)
            try:
                batch = EventBatch(first=self._sent, events=events)
                self.is_watched = self._lease.post_events(batch)
            except ServerError as error:
                self._fail(error)
                return
            with self._changed:
                del self._unsent[: len(events)]
                self._sent += len(events)
                self._changed.notify_all()

    def _fail(self, error: ServerError) -> None:
        with self._changed:
            self._error = error
            self._changed.notify_all()
        self._on_error(error)

    def _send_frames(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._frame or self._closed.is_set())
                frame, self._frame = self._frame, None
            if frame is None or self._closed.is_set():
                return
            next_at = time.monotonic() + 1 / FRAMES_PER_SECOND
            self._lease.put_frame(frame)
            self._closed.wait(next_at - time.monotonic())


def _first_batch(events: list[Event]) -> tuple[Event, ...]:
    size = 0
    for count, event in enumerate(events[:MAX_BATCH_EVENTS]):
        size += len(event.model_dump_json().encode())
        if count and size > MAX_BATCH_BYTES:
            return tuple(events[:count])
    return tuple(events[:MAX_BATCH_EVENTS])
