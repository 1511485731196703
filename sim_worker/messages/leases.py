"""The worker's side of the server's HTTP interface, under `API_ROOT`.

Every request carries `Authorization: Bearer <worker token>`, and those on an attempt also carry
`LEASE_HEADER`. Each may be repeated safely, and each on an attempt renews its lease. 409 means
that the attempt is no longer this worker's (expired, superseded or cancelled): stop at once.

    POST claim                    ClaimRequest  -> Claim, or 204 when nothing is due
    POST attempts/<id>/events     EventBatch    -> Attention, or 204; no events is a heartbeat
    PUT  attempts/<id>/frame      a JPEG        -> 204; frames may be dropped
    POST attempts/<id>/next       NextRequest   -> Claim, or 204: the engine is to be stopped
    POST attempts/<id>/uploads    UploadRequest -> UploadUrls
    POST attempts/<id>/outcome    Report        -> 204

A claim for a video names the attempt to film, and has a lease of its own:

    POST films/<id>/progress      FilmProgress  -> Attention, or 204
    POST films/<id>/uploads       UploadRequest -> UploadUrls, for `FILM_FILES` alone
    POST films/<id>/outcome       FilmReport    -> 204

URLs in replies may be relative to the server's.
"""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from egobench.assistant import PROTOCOL
from egobench.message import ArtifactName, Message
from egobench.tracks import TRACKS
from sim_worker.messages.events import Event
from sim_worker.messages.jobs import Engine, Job, JobKind
from sim_worker.messages.results import Failure, Outcome, Video

API_ROOT = "worker/v1/"
LEASE_HEADER = "Egoboard-Lease"
WAKE_TASK = "sim_worker.wake"
"""The Celery task, without arguments, on the queue that bears the engine's name."""
MAX_FRAME_BYTES = 1 << 20

Films = Literal["none", "awaited", "wanted", "all"]
"""Each takes in those before it. An awaited video is open now, and a wanted one soon will be."""
Busy = Literal["", "slots", "cores"]
Bound = Literal["", "refusals", "latency"]


class Pace(Message):
    """How a worker treats one endpoint, of which it is playing episodes."""

    calls: int = Field(ge=1, le=10_000)
    """The most that it makes at once."""
    is_full: bool
    """It has enough of the endpoint's episodes to keep those calls going."""
    bound: Bound = ""
    """What the endpoint did when it was given more."""


class ClaimRequest(Message):
    engine: Engine
    kinds: tuple[JobKind, ...] = ("check", "episode")
    order: tuple[str, ...] = Field(default=(), max_length=1000)
    """The frozen tasks of which the engine can play several at one start, in its own order."""
    worker: str = Field(max_length=100)
    """A name for the operator's page."""
    gpu: str = Field(default="", max_length=100)
    protocol: int = PROTOCOL
    """The server gives no job to a worker of another version. Those of 1 leave this out."""
    tracks: dict[
        Annotated[str, Field(pattern=r"^[\w-]{1,40}$")], Annotated[int, Field(ge=1, le=999)]
    ] = Field(default={name: track.protocol for name, track in TRACKS.items()}, max_length=20)
    """The version that it plays of each track. It gets jobs only of those that match."""
    games: bool = False
    """It has room for a game. These have slots of their own, and are not among `kinds`."""
    films: Films = "none"
    """The videos that it has room for, if it gets no other job."""
    paces: dict[Annotated[str, Field(pattern=r"^\w{1,64}$")], Pace] | None = Field(
        default=None, max_length=1000
    )
    """By lane. None from a worker that puts no limit on its calls."""
    busy: Busy = ""
    """Which of its own keeps it from playing more."""


class Claim(Message):
    attempt: UUID
    lease: str = Field(repr=False)
    lease_s: float
    """How long the lease lasts without a request."""
    time_limit_s: float
    job: Job
    following: tuple[str, ...] = ()
    """The run's tasks to tell a starting engine of. Each must still be claimed in its turn."""
    lane: str = ""
    """Episodes of one lane call the same endpoint."""
    calls_at_once: int | None = None
    """The most for the lane. None leaves it to the worker to find what the endpoint takes."""


class Attention(Message):
    """Somebody is watching the episode, or waiting for the video."""


class NextRequest(Message):
    """Sent between an episode's end and its outcome, by a worker whose engine goes on."""

    task_id: str = Field(max_length=200)
    played: int = Field(ge=1)
    """How many episodes the engine has played since it started."""
    order: tuple[str, ...] = Field(default=(), max_length=1000)


class EventBatch(Message):
    first: int = Field(default=0, ge=0)
    """The number of the first event. An attempt's events count from 0, without gaps."""
    events: tuple[Event, ...] = Field(default=(), max_length=200)


class UploadRequest(Message):
    names: tuple[ArtifactName, ...] = Field(max_length=2000)


class UploadUrls(Message):
    urls: dict[str, str]
    """By name. PUT the file's bytes there, with a Content-Length and no credentials."""


class Report(Message):
    outcome: Outcome


class FilmReport(Message):
    """With neither, the job is handed back untried."""

    video: Video | None = None
    failure: Failure | None = None
