"""An evaluation from start to report, which can be stopped and taken up again."""

import errno
import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from egoboard.evaluation.options import Options, address_policy
from egoboard.evaluation.records import (
    Record,
    follow_the_parent,
    play_into,
    read_record,
    write_whole,
)
from egoboard.evaluation.report import Json, suite_report, task_report
from egoboard.evaluation.tasks import Task, select
from egoworld import check_graphics
from sim_worker.gateway import check_endpoints
from sim_worker.messages import CheckJob, EpisodeJob, Failure
from taskpacks import InputError, digest_of, pretty_json, read_json
from taskpacks.json_files import validate

MANIFEST, REPORT = "run_manifest.json", "report.json"
OUTAGES_IN_A_ROW = 3


class EvaluationFailed(Exception):
    """Nothing could be played. The text says what to fix."""


class _Manifest(BaseModel):
    schema_version: Literal["egoboard-evaluation/1"]
    configuration: Options
    tasks: dict[str, str]
    """A digest of each task that has been scheduled here, with its opening."""


def _read_manifest(out_dir: Path) -> _Manifest | None:
    path = out_dir / MANIFEST
    return validate(_Manifest, read_json(path), source=str(path)) if path.is_file() else None


def stored_options(out_dir: Path) -> Options | None:
    manifest = _read_manifest(out_dir)
    return manifest.configuration if manifest else None


class Evaluation:
    """Making one checks all the input and changes nothing."""

    def __init__(
        self, tasks: Sequence[Task], options: Options, out_dir: Path, *, resume: bool
    ) -> None:
        self.tasks = select(tasks, options.task_ids, options.categories)
        self.report_path = out_dir.resolve() / REPORT
        self._options = options
        self._out_dir = out_dir.resolve()
        is_model = options.assistant_control == "model"
        self._assistant = options.assistant.endpoint("assistant") if is_model else None
        self._human = options.human.endpoint("human") if options.chosen_human == "model" else None
        self._digests = {
            task.task_id: digest_of([task.pack.digest, task.pack.opening]) for task in self.tasks
        }
        self._take_up(_read_manifest(out_dir), resume=resume)
        found = (read_record(self._folder(task)) for task in self.tasks)
        self._records = {record.task_id: record for record in found if record}

    @property
    def pending(self) -> list[Task]:
        done = {task_id for task_id, record in self._records.items() if record.result}
        return [task for task in self.tasks if task.task_id not in done]

    @property
    def passed(self) -> int:
        results = (record.result for record in self._records.values())
        return sum(result.native.strict_success for result in results if result)

    def check(self) -> tuple[str, ...]:
        """Find out now what would void every episode. Gives any warnings."""
        if self.pending and self._options.render and not (graphics := check_graphics()).ok:
            raise EvaluationFailed(f"{graphics.detail} {graphics.fix}")
        if not (self.pending and (self._assistant or self._human)):
            return ()
        settings, human_frame_cap = self._options.settings, self._options.human.frame_cap
        if not self._options.render:
            settings, human_frame_cap = settings.model_copy(update={"frame_cap": 0}), 0
        result = check_endpoints(
            CheckJob(
                assistant=self._assistant,
                human=self._human,
                settings=settings,
                addresses=address_policy(),
            ),
            human_frame_cap=human_frame_cap,
        )
        if isinstance(result, Failure):
            raise EvaluationFailed(result.message)
        self._assistant = self._assistant and result.adjusted(self._assistant, "assistant")
        self._human = self._human and result.adjusted(self._human, "human")
        return result.warnings

    def run(self, *, jobs: int, on_record: Callable[[Record], None]) -> Json:
        try:
            (self._out_dir / "reports").mkdir(parents=True, exist_ok=True)
            with FileLock(self._out_dir / ".lock", blocking=False):
                manifest = _Manifest(
                    schema_version="egoboard-evaluation/1",
                    configuration=self._options,
                    tasks=self._digests,
                )
                write_whole(self._out_dir / MANIFEST, pretty_json(manifest.model_dump(mode="json")))
                self.report_path.unlink(missing_ok=True)
                if self.pending:
                    self._play(min(jobs, len(self.pending)), on_record)
                return self._report()
        except Timeout:
            raise InputError(f"{self._out_dir}: another evaluation is running there") from None
        except OSError as error:
            refused = isinstance(error, PermissionError) or error.errno == errno.EROFS
            kind = InputError if refused else EvaluationFailed
            raise kind(f"{error.filename or self._out_dir}: {error.strerror}") from None

    def _take_up(self, earlier: _Manifest | None, *, resume: bool) -> None:
        if earlier is None:
            if self._out_dir.is_file():
                raise InputError(f"--output-dir {self._out_dir}: is a file")
            if any((self._out_dir / name).exists() for name in (REPORT, "reports", "episodes")):
                raise InputError(f"{self._out_dir}: holds other results. Choose another folder")
            return
        if not resume:
            raise InputError(f"{self._out_dir}: holds a run. Add --resume, or use another folder")
        before, now = earlier.configuration.scoring_terms(), self._options.scoring_terms()
        for name in (name for name in now if now[name] != before[name]):
            raise InputError(
                f"--resume: the run was started with {name} {before[name]!r}, not {now[name]!r}"
            )
        for task_id, digest in self._digests.items():
            if earlier.tasks.get(task_id, digest) != digest:
                raise InputError(f"--resume: {task_id} has changed since the run was started")
        self._digests = earlier.tasks | self._digests

    def _play(self, jobs: int, on_record: Callable[[Record], None]) -> None:
        # A GL context does not survive a fork.
        context = multiprocessing.get_context("spawn")
        others = set(context.active_children())
        pool = ProcessPoolExecutor(jobs, context, follow_the_parent)
        # The longest first, so that no core is left to finish alone.
        queue = sorted(self.pending, key=lambda task: -task.pack.runtime.tick_budget)
        outages = 0
        try:
            futures = [
                pool.submit(
                    play_into, self._folder(task), self._job(task), task.labels_dir, self._options
                )
                for task in queue
            ]
            for future in as_completed(futures):
                record = self._records[future.result().task_id] = future.result()
                on_record(record)
                down = isinstance(record.outcome, Failure) and record.outcome.fault != "platform"
                outages = outages + 1 if down else 0
                if outages == OUTAGES_IN_A_ROW:
                    break
        except BrokenProcessPool:
            raise EvaluationFailed("An episode's process died. Carry on with --resume") from None
        finally:
            for process in set(context.active_children()) - others:
                process.terminate()
            pool.shutdown(cancel_futures=True)

    def _job(self, task: Task) -> EpisodeJob:
        void = self._records.get(task.task_id)
        return EpisodeJob(
            task_id=task.task_id,
            taskpack=task.pack.text,
            opening=task.pack.opening,
            control=self._options.assistant_control,
            assistant=self._assistant,
            human_policy=self._options.chosen_human,
            human=self._human,
            settings=self._options.settings,
            addresses=address_policy(),
            replay=void.replies if void and _was_cut_off(void) else (),
        )

    def _report(self) -> Json:
        unplayed = Failure(fault="platform", message="Not played, as the endpoint kept failing")
        reports = []
        for task in self.tasks:
            record = self._records.get(task.task_id) or Record(
                task_id=task.task_id, outcome=unplayed
            )
            reports.append(task_report(task, record, self._folder(task), self._options))
            path = self._out_dir / "reports" / f"{task.task_id}.json"
            write_whole(path, pretty_json(reports[-1]))
        report = suite_report(reports, self._out_dir / MANIFEST, self._options)
        write_whole(self.report_path, pretty_json(report))
        return report

    def _folder(self, task: Task) -> Path:
        return self._out_dir / "episodes" / task.task_id


def _was_cut_off(void: Record) -> bool:
    """Replaying a Human's refused replies would only void the episode again."""
    return isinstance(void.outcome, Failure) and void.outcome.fault != "platform"
