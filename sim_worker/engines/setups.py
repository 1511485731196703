"""From a job of any track to what an engine opens."""

from collections.abc import Callable
from pathlib import Path

from egobench.tracks import TRACKS
from sim_worker.engines.playthrough import Setup
from sim_worker.engines.world_model import WorldModelSetup
from sim_worker.messages import EpisodeJob

AnySetup = Setup | WorldModelSetup

_BY_ENVIRONMENT: dict[str, Callable[..., AnySetup]] = {
    "egobench.assistant.episode": Setup.of,
    "egobench.world_model.episode": WorldModelSetup.of,
}


def setup_of(job: EpisodeJob, *, render: bool = True, labels_dir: Path | None = None) -> AnySetup:
    return _BY_ENVIRONMENT[TRACKS[job.track].environment](job, render=render, labels_dir=labels_dir)
