"""Reading InteractiveWorld's run files, live or finished, into our events, result and video."""

from sim_worker.release_run.archives import ArchiveLimits, unpack
from sim_worker.release_run.batch import Batch
from sim_worker.release_run.directory import (
    RecordedEpisode,
    RunDirectory,
    find_run,
    log_tail,
    read_run,
)
from sim_worker.release_run.episode import ConvertedEpisode, convert_episode
from sim_worker.release_run.files import RunFiles
from sim_worker.release_run.follower import EpisodeFollower, FinishedEpisode
from sim_worker.release_run.records import Configuration, EpisodeEvaluation, RoleSettings

__all__ = [
    "ArchiveLimits",
    "Batch",
    "Configuration",
    "ConvertedEpisode",
    "EpisodeEvaluation",
    "EpisodeFollower",
    "FinishedEpisode",
    "RecordedEpisode",
    "RoleSettings",
    "RunDirectory",
    "RunFiles",
    "convert_episode",
    "find_run",
    "log_tail",
    "read_run",
    "unpack",
]
