"""The slow half of an import: videos and frames go to storage before the database is touched."""

import os
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID, uuid4

from django.core.files import File
from django.core.files.storage import default_storage

from sim_worker.release_run import (
    ConvertedEpisode,
    EpisodeEvaluation,
    RunDirectory,
    convert_episode,
)
from taskpacks import TaskPack
from webapp.runs.models import Attempt
from webapp.transfers.services.request import Progress

MOST_THREADS = 4


@dataclass(frozen=True)
class StagedEpisode:
    attempt_id: UUID
    converted: ConvertedEpisode


@dataclass
class Staging:
    recorded: RunDirectory
    scratch: Path
    episodes: dict[str, StagedEpisode] = field(default_factory=dict)
    _objects: dict[UUID, list[str]] = field(default_factory=dict)

    def stage(
        self,
        evaluations: Mapping[str, EpisodeEvaluation],
        packs: Mapping[str, TaskPack | None],
        on_progress: Progress,
    ) -> None:
        pool = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1))
        try:
            work = [
                pool.submit(self._stage_one, task, evaluation, packs[task])
                for task, evaluation in evaluations.items()
            ]
            for done, future in enumerate(as_completed(work), 1):
                future.result()
                on_progress("Making videos", done / len(work))
        finally:
            pool.shutdown(cancel_futures=True)

    def discard(self, *, keep: Collection[UUID]) -> None:
        for attempt_id, names in self._objects.items():
            for name in () if attempt_id in keep else names:
                default_storage.delete(name)

    def _stage_one(self, task: str, evaluation: EpisodeEvaluation, pack: TaskPack | None) -> None:
        attempt = Attempt(id=uuid4())
        names = self._objects[attempt.pk] = []
        with TemporaryDirectory(dir=self.scratch) as folder:
            converted = convert_episode(
                self.recorded.episodes[task], evaluation, Path(folder), pack
            )
            for path in filter(Path.is_file, Path(folder).rglob("*")):
                names.append(name := attempt.object_name(path.relative_to(folder).as_posix()))
                with path.open("rb") as file:
                    default_storage.save(name, File(file))
        self.episodes[task] = StagedEpisode(attempt.pk, converted)
