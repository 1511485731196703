"""An evaluation's folder, opened again to be diagnosed or exported. No model is needed."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from egobench.assistant import PROTOCOL
from egobench.assistant.diagnosis import Diagnosis, Recording, diagnose, diagnose_trace
from egobench.assistant.events import EpisodeEvent
from egoboard.evaluation.options import Options
from egoboard.evaluation.page import render_page
from egoboard.evaluation.records import (
    MANIFEST,
    PAGE,
    REPORT,
    Record,
    episode_folder,
    read_manifest,
    read_record,
    write_record,
    write_whole,
)
from egoboard.evaluation.report import Json, diagnosis_entry, diagnosis_profile
from egoboard.evaluation.run import tasks_of
from egoboard.evaluation.tasks import Task
from egoboard.parallel import on_all_cores
from sim_worker.messages import EpisodeResult, Failure
from taskpacks import InputError, pretty_json, read_json


@dataclass(frozen=True)
class StoredEpisode:
    record: Record
    result: EpisodeResult
    options: Options
    protocol: int
    task: Task | None
    """None if its pack has gone, or has changed since."""

    @property
    def events(self) -> list[EpisodeEvent]:
        return [event for event in self.record.events if isinstance(event, EpisodeEvent)]

    @property
    def recording(self) -> Recording | None:
        """What plays it again, if it can be."""
        if self.task is None or self.protocol != PROTOCOL:
            return None
        return Recording(
            self.task.pack,
            self.events,
            self.result.native,
            self.options.settings,
            self.options.chosen_human,
            self.answers_of("human"),
            self.task.labels_dir,
        )

    def answers_of(self, role: str) -> list[str]:
        calls = (call for call in self.record.calls if call.role == role)
        return [call.reply if call.answer is None else call.answer for call in calls]


def stored_episodes(out_dir: Path) -> list[StoredEpisode]:
    """Those that have a score."""
    manifest = read_manifest(out_dir)
    if manifest is None:
        raise InputError(f"{out_dir}: has no {MANIFEST}, so it is no folder of egoboard evaluate")
    options = manifest.configuration
    if not options.track.plays_taskpacks:
        raise InputError(
            f"{out_dir}: holds a run of the {options.track.name} track, with no Assistant"
        )
    try:
        # A folder that was resumed with other tasks holds more than its last selection.
        everything = tasks_of(options.model_copy(update={"task_ids": (), "categories": ()}))
    except InputError:
        everything = []
    tasks = {it.task_id: it for it in everything if isinstance(it, Task)}
    episodes = []
    for task_id, digest in manifest.tasks.items():
        record, task = read_record(episode_folder(out_dir, task_id)), tasks.get(task_id)
        if record and record.result:
            task = task if task and task.digest == digest else None
            episodes.append(StoredEpisode(record, record.result, options, manifest.protocol, task))
    if not episodes:
        raise InputError(f"{out_dir}: has no episode with a score")
    return episodes


def diagnosis_of(episode: StoredEpisode) -> Diagnosis:
    if recording := episode.recording:
        return diagnose(recording)
    why = f"It was played under protocol {episode.protocol}"
    return diagnose_trace(
        episode.task.pack if episode.task else None,
        episode.events,
        episode.result.native,
        why if episode.protocol != PROTOCOL else "Its task has changed or gone",
    )


def diagnose_again(out_dir: Path, jobs: int | None, on_done: Callable[[int], None]) -> Json:
    """Put fresh diagnoses into the folder's records and reports. `on_done` gets their number."""
    episodes = stored_episodes(out_dir)
    try:
        with FileLock(out_dir / ".lock", blocking=False):
            if not (out_dir / REPORT).is_file():
                raise InputError(f"{out_dir}: its run did not end. Carry on with --resume first")
            records = {}
            for episode, diagnosis in on_all_cores(diagnosis_of, episodes, jobs):
                records[episode.record.task_id] = _keep(out_dir, episode, diagnosis)
                on_done(len(episodes))
            return _report_again(out_dir, episodes[0], records)
    except Timeout:
        raise InputError(f"{out_dir}: an evaluation is running there") from None


def _keep(out_dir: Path, episode: StoredEpisode, diagnosis: Diagnosis) -> Record:
    earlier = episode.result.diagnosis
    if earlier and (earlier.basis, diagnosis.basis) == ("world", "trace"):
        return episode.record  # it knew more than can be known now
    outcome = episode.result.model_copy(update={"diagnosis": diagnosis})
    record = episode.record.model_copy(update={"outcome": outcome})
    if episode.protocol == PROTOCOL:
        write_record(episode_folder(out_dir, record.task_id), record)
    return record


def _report_again(out_dir: Path, first: StoredEpisode, records: dict[str, Record]) -> Json:
    """All but the diagnosis stays as it was, so that an earlier version's report does too."""
    report: Json = read_json(out_dir / REPORT)
    shown = []
    for task in report["tasks"]:
        task_id = task["task_id"]
        unplayed = Record(task_id=task_id, outcome=Failure(fault="platform", message="Not played"))
        shown.append(
            records.get(task_id) or read_record(episode_folder(out_dir, task_id)) or unplayed
        )
        task["diagnosis"] = diagnosis_entry(shown[-1])
        write_whole(out_dir / "reports" / f"{task_id}.json", pretty_json(task))
    report["diagnosis"] = diagnosis_profile(report["tasks"])
    write_whole(out_dir / REPORT, pretty_json(report))
    if first.protocol == PROTOCOL:
        write_whole(out_dir / PAGE, render_page(report, shown, first.options).encode())
    return report
