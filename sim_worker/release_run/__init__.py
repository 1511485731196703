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
from sim_worker.release_run.follower import Ending, EpisodeFollower
from sim_worker.release_run.records import Configuration, Evaluation, RoleSettings

__all__ = [
    "ArchiveLimits",
    "Batch",
    "Configuration",
    "ConvertedEpisode",
    "Ending",
    "EpisodeFollower",
    "Evaluation",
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
