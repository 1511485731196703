"""Follow a run directory while InteractiveWorld plays one of its episodes."""

import io
import tarfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sim_worker.messages import EpisodeResult, Event, Failure
from sim_worker.release_run.directory import log_tail, read_run, worker_folders
from sim_worker.release_run.episode import EpisodeLog
from sim_worker.release_run.files import EpisodeFiles
from sim_worker.video import VideoError
from taskpacks import InputError, TaskPack

RAW_ARCHIVE = "run.tar"
_DIALOGUE = "_dialogue.json"


@dataclass(frozen=True)
class FinishedEpisode:
    events: list[Event]
    """Those that `poll` had not yet returned."""
    outcome: EpisodeResult | Failure | None
    """None if InteractiveWorld wrote no result row."""


class EpisodeFollower:
    def __init__(self, run_dir: Path, out_dir: Path, pack: TaskPack | None, task_id: str) -> None:
        self._run_dir, self._out_dir, self._pack = run_dir, out_dir, pack
        self._task_id = task_id
        self._log: EpisodeLog | None = None
        self._events_given = 0
        self._frames_given = 0

    def poll(self, *, ended: bool = False) -> list[Event]:
        """The events that are new since the last call."""
        # A file may be half written. If it stays unreadable, `finish` says so.
        with suppress(InputError):
            self._catch_up(ended=ended)
        return self._new_events()

    def new_frames(self) -> list[bytes]:
        """The frames that are new since the last call, as JPEGs."""
        if self._log is None:
            return []
        jpegs = []
        for sighting in self._log.frames.sightings[self._frames_given :]:
            buffer = io.BytesIO()
            self._log.frames.image(sighting.name).save(buffer, "JPEG", quality=80)
            jpegs.append(buffer.getvalue())
        self._frames_given += len(jpegs)
        return jpegs

    def finish(self, moved_to: Path | None = None) -> FinishedEpisode:
        """Call once the episode is over, with its own run directory if it has been given one."""
        if moved_to:
            self._run_dir, self._log = moved_to, None
        try:
            outcome = self._outcome()
        except (InputError, VideoError) as error:
            message = f"InteractiveWorld's files could not be read: {error}"
            outcome = Failure(fault="platform", message=message[:2000])
        if isinstance(outcome, Failure):
            outcome = outcome.model_copy(update={"log": log_tail(self._run_dir)})
        return FinishedEpisode(self._new_events(), outcome)

    def _outcome(self) -> EpisodeResult | Failure | None:
        self._catch_up(ended=True)
        episode = read_run(self._run_dir).episodes.get(self._task_id)
        if episode is None or episode.failure:
            return episode.failure if episode else None
        evaluation = episode.verify()
        assert self._log is not None, "a verified episode has a dialogue file"
        result = self._log.result(episode, evaluation)
        with tarfile.open(self._out_dir / RAW_ARCHIVE, "w") as archive:
            archive.add(self._run_dir, arcname=".", filter=_without_caches)
        return result.model_copy(update={"raw_archive": RAW_ARCHIVE})

    def _catch_up(self, *, ended: bool) -> None:
        for folder in () if self._log else worker_folders(self._run_dir):
            if path := next(folder.glob(f"*_{self._task_id}_*{_DIALOGUE}"), None):
                files = EpisodeFiles(self._run_dir, folder, path.name.removesuffix(_DIALOGUE))
                self._out_dir.mkdir(parents=True, exist_ok=True)
                self._log = EpisodeLog(files, self._out_dir, self._pack)
        if self._log:
            self._log.catch_up(ended=ended)

    def _new_events(self) -> list[Event]:
        events = self._log.events[self._events_given :] if self._log else []
        self._events_given += len(events)
        return events


def _without_caches(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if member.issym() or Path(member.name).name == "fpv_outputs" else member
