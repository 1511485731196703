"""One episode on one engine, with the gateway beside it. Nothing here knows the server."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from sim_worker.gateway import EpisodeModels
from sim_worker.messages import Engine, EpisodeJob, EpisodeResult, Event, Failure
from sim_worker.worker.pacing import CallLimits


@dataclass(frozen=True)
class AttemptContext:
    """What an engine is given."""

    job: EpisodeJob
    work_dir: Path
    on_event: Callable[[Event], None]
    on_frame: Callable[[bytes], None]
    download: Callable[[str], bytes]
    stop: threading.Event
    """Once it is set, the engine ends its processes and returns a failure."""
    following: tuple[str, ...] = ()
    """Tasks of the same run that the engine may be asked for next, in its own order."""
    hand_on: Callable[["WarmEngine"], bool] = lambda engine: False
    """Offer the engine to its next task. If this gives True, another attempt now holds it."""
    is_watched: Callable[[], bool] = lambda: False
    on_open: Callable[[], None] = lambda: None
    """Call this once the opening is drawn, so that the worker takes another episode."""
    limits: CallLimits = field(default_factory=CallLimits)

    @property
    def out_dir(self) -> Path:
        """Every file that the engine leaves here is an artifact."""
        return self.work_dir / "artifacts"

    def fetch_labels(self) -> Path | None:
        """Download the task's label images, if it has any, and return their folder."""
        folder = (self.work_dir / "labels").resolve()
        fetch_all(self.job.label_urls, self.download, folder)
        return folder if self.job.label_urls else None


def fetch_all(urls: Mapping[str, str], download: Callable[[str], bytes], folder: Path) -> None:
    """`urls` is by each file's path under `folder`."""
    for name, url in urls.items():
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise ValueError(f"{name!r} is outside the {folder.name}' folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(download(url))


class EngineDriver(Protocol):
    @property
    def name(self) -> Engine: ...

    @property
    def order(self) -> tuple[str, ...]:
        """The tasks of which it can play several at one start, in the order that it would."""

    def play(self, context: AttemptContext, models: EpisodeModels) -> EpisodeResult | Failure: ...


class WarmEngine(EngineDriver, Protocol):
    """An engine that has played an episode, and is still running."""

    played: int

    @property
    def next_task(self) -> str: ...

    def close(self) -> None:
        """End its processes. Calling this again does nothing."""


def play_episode(
    driver: EngineDriver, context: AttemptContext, time_limit_s: float
) -> EpisodeResult | Failure:
    context.out_dir.mkdir()
    limits = context.limits
    models = EpisodeModels(
        context.job, context.on_event, context.stop, on_overload=limits.overloaded, slot=limits.slot
    )
    started = time.monotonic()
    timer = threading.Timer(time_limit_s, context.stop.set)
    timer.start()
    try:
        outcome = driver.play(context, models)
    finally:
        timer.cancel()
        context.stop.set()  # hangs up on any call that the engine left behind
    if isinstance(outcome, EpisodeResult):
        return models.failure or outcome
    if outcome.fault == "model":
        failure = outcome
    elif models.failure:
        failure = models.failure
    elif time.monotonic() - started >= time_limit_s:
        failure = _out_of_time(time_limit_s, models.assistant_time_s)
    else:
        # Only the gateway can blame an endpoint. To an engine, our own hanging up looks the same.
        failure = outcome.model_copy(update={"fault": "platform"})
    return failure.model_copy(update={"log": outcome.log})


def _out_of_time(limit_s: float, assistant_time_s: float) -> Failure:
    # Were it always the platform's fault, stalling would earn an endpoint free retries.
    message = f"The episode passed its time limit of {limit_s:.0f} s"
    if assistant_time_s > limit_s / 2:
        waiting = f"{assistant_time_s:.0f} s of them spent waiting for the endpoint"
        return Failure(fault="endpoint", message=f"{message}, {waiting}.")
    return Failure(fault="platform", message=f"{message}.")
