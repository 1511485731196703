"""An evaluation from start to report, which can be stopped and taken up again."""

import errno
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from egoboard.errors import EvaluationFailed
from egoboard.evaluation import world_model
from egoboard.evaluation.agents import Agent
from egoboard.evaluation.options import Options, address_policy
from egoboard.evaluation.page import render_page
from egoboard.evaluation.playing import Player, ScheduledTask
from egoboard.evaluation.records import (
    MANIFEST,
    PAGE,
    REPORT,
    Manifest,
    Record,
    episode_folder,
    read_manifest,
    read_record,
    write_record,
    write_whole,
)
from egoboard.evaluation.report import Json, suite_report, task_report
from egoboard.evaluation.tasks import Task, Warn, read_pack, select, suite_tasks
from sim_worker.gateway import check_endpoints
from sim_worker.messages import CheckJob, EpisodeJob, Failure
from taskpacks import InputError, pretty_json

OUTAGES_IN_A_ROW = 3
AnyTask = Task | world_model.DrawnTask


def stored_options(out_dir: Path) -> Options | None:
    """The options of the run in `out_dir`, if there is one. It must be one that can be resumed."""
    manifest = read_manifest(out_dir)
    if manifest and manifest.protocol != (protocol := manifest.configuration.track.protocol):
        raise InputError(
            f"{out_dir}: was played under protocol {manifest.protocol}, and this version of "
            f"Egoboard plays protocol {protocol}. Their scores don't compare, so the run cannot "
            "be resumed. It is left as it is: evaluate again in a new folder"
        )
    return manifest.configuration if manifest else None


class Evaluation:
    """Making one checks all the input and changes nothing."""

    def __init__(
        self, options: Options, out_dir: Path, *, agent: Agent | None, resume: bool, warn: Warn
    ) -> None:
        self.out_dir = out_dir.resolve()
        self.agent_error: BaseException | None = None
        """The first exception that the agent raised."""
        self.stopped_early = False
        self._options, self._agent, self._warn = options, agent, warn
        earlier = self._earlier_digests(resume=resume)
        self.tasks = tasks_of(options, warn)
        has_endpoint = options.assistant_control == "model" and not agent
        self._assistant = options.assistant.endpoint("assistant") if has_endpoint else None
        self._human = options.human.endpoint("human") if options.chosen_human == "model" else None
        self._digests = dict(earlier)
        for task in self.tasks:
            if self._digests.setdefault(task.task_id, task.digest) != task.digest:
                raise InputError(f"Can't resume: {task.task_id} has changed since the run began")
        found = (read_record(self._folder(task)) for task in self.tasks)
        self._records = {record.task_id: record for record in found if record}

    @property
    def pending(self) -> list[AnyTask]:
        done = {task_id for task_id, record in self._records.items() if record.result}
        return [task for task in self.tasks if task.task_id not in done]

    @property
    def passed(self) -> int:
        return sum(record.verdict == "pass" for record in self._records.values())

    def run(self, *, jobs: int | None, on_record: Callable[[Record, int], None]) -> Json:
        """Play what is pending, and report. `on_record` also gets the calls allowed at once."""
        try:
            with closing(Player(self._options, self._agent, jobs)) as player:
                if self.pending:
                    self._check(player, jobs)
                (self.out_dir / "reports").mkdir(parents=True, exist_ok=True)
                with FileLock(self.out_dir / ".lock", blocking=False):
                    self._begin()
                    self._play(player, on_record)
                    return self._report()
        except Timeout:
            raise InputError(f"{self.out_dir}: another evaluation is running there") from None
        except OSError as error:
            refused = isinstance(error, PermissionError) or error.errno == errno.EROFS
            kind = InputError if refused else EvaluationFailed
            raise kind(f"{error.filename or self.out_dir}: {error.strerror}") from None

    def _check(self, player: Player, jobs: int | None) -> None:
        """Find out now what would void every episode."""
        engine = player.pool.warm_up(len(self.pending))
        if self._assistant or self._human:
            player.open_ahead(self._schedule())
            self._check_endpoints(jobs)
        if self._options.render and not (graphics := engine.call("check_graphics")).ok:
            raise EvaluationFailed(f"{graphics.detail} {graphics.fix}")

    def _check_endpoints(self, jobs: int | None) -> None:
        settings, human_frame_cap = self._options.settings, self._options.human.frame_cap
        if not self._options.render:
            settings, human_frame_cap = settings.model_copy(update={"frame_cap": 0}), 0
        result = check_endpoints(
            CheckJob(
                track=self._options.track.name,
                rollouts=self._options.rollouts,
                assistant=self._assistant,
                human=self._human,
                settings=settings,
                addresses=address_policy(),
            ),
            human_frame_cap=human_frame_cap,
            calls_at_once=jobs,
        )
        if isinstance(result, Failure):
            raise EvaluationFailed(result.message)
        self._assistant = self._assistant and result.adjusted(self._assistant, "assistant")
        self._human = self._human and result.adjusted(self._human, "human")
        for warning in result.warnings:
            self._warn(warning)

    def _earlier_digests(self, *, resume: bool) -> dict[str, str]:
        earlier = read_manifest(self.out_dir)
        if earlier is None:
            if self.out_dir.is_file():
                raise InputError(f"{self.out_dir}: is a file, and the output needs a folder")
            if any((self.out_dir / n).exists() for n in (REPORT, PAGE, "reports", "episodes")):
                raise InputError(f"{self.out_dir}: holds other results. Choose another folder")
            return {}
        if not resume:
            raise InputError(
                f"{self.out_dir}: holds a run. Use another folder, or carry on with --resume "
                "(in Python, resume=True)"
            )
        stored_options(self.out_dir)
        before, now = earlier.configuration.scoring_terms(), self._options.scoring_terms()
        for name in (name for name in now if now[name] != before[name]):
            raise InputError(
                f"Can't resume: the run was started with {name} {before[name]!r}, not {now[name]!r}"
            )
        return earlier.tasks

    def _begin(self) -> None:
        manifest = Manifest(
            schema_version="egoboard-evaluation/1",
            protocol=self._options.track.protocol,
            configuration=self._options,
            tasks=self._digests,
        )
        write_whole(self.out_dir / MANIFEST, pretty_json(manifest.model_dump(mode="json")))
        for name in (REPORT, PAGE):
            (self.out_dir / name).unlink(missing_ok=True)

    def _schedule(self) -> list[ScheduledTask]:
        """The longest first, so that none is left to finish alone."""
        queue = sorted(self.pending, key=lambda task: -task.tick_budget)
        return [ScheduledTask(self._job(it), self._folder(it), it.labels_dir) for it in queue]

    def _play(self, player: Player, on_record: Callable[[Record, int], None]) -> None:
        outages = 0
        for record in player.play(self._schedule()):
            write_record(episode_folder(self.out_dir, record.task_id), record)
            self._records[record.task_id] = record
            on_record(record, player.limit.limit)
            outages = outages + 1 if record.was_cut_off else 0
            if outages == OUTAGES_IN_A_ROW:
                self.stopped_early = True
                break
        self.agent_error = player.agent_error

    def _job(self, task: AnyTask) -> EpisodeJob:
        void = self._records.get(task.task_id)
        return EpisodeJob(
            task_id=task.task_id,
            track=self._options.track.name,
            rollouts=self._options.rollouts,
            taskpack=task.text,
            opening=task.opening,
            control=self._options.assistant_control,
            assistant=self._assistant,
            human_policy=self._options.chosen_human,
            human=self._human,
            settings=self._options.settings,
            addresses=address_policy(),
            # Replaying a Human's refused replies would only void the episode again, and an agent
            # that has been mended may now say something else.
            replay=void.replies if void and void.was_cut_off and not self._agent else (),
        )

    def _report(self) -> Json:
        who = "agent" if self._agent else "endpoint"
        unplayed = Failure(fault="platform", message=f"Not played, as the {who} kept failing")
        records = [
            self._records.get(task.task_id) or Record(task_id=task.task_id, outcome=unplayed)
            for task in self.tasks
        ]
        if drawn := [task for task in self.tasks if isinstance(task, world_model.DrawnTask)]:
            report = world_model.suite_report(drawn, records, self._options)
            page = world_model.render_page(report, records, self._options)
        else:
            reports = [
                task_report(task, record, self._folder(task), self._options)
                for task, record in zip(self.tasks, records, strict=True)
                if isinstance(task, Task)
            ]
            report = suite_report(reports, self.out_dir / MANIFEST, self._options)
            page = render_page(report, records, self._options)
        for row in report["tasks"]:
            write_whole(self.out_dir / "reports" / f"{row['task_id']}.json", pretty_json(row))
        write_whole(self.out_dir / REPORT, pretty_json(report))
        write_whole(self.out_dir / PAGE, page.encode())
        return report

    def _folder(self, task: AnyTask) -> Path:
        return episode_folder(self.out_dir, task.task_id)


def tasks_of(options: Options, warn: Warn = lambda _: None) -> Sequence[AnyTask]:
    if not options.track.plays_taskpacks:
        return world_model.drawn_tasks(options)
    if options.suite:
        return suite_tasks(options.suite, options.task_ids, options.categories, options.draws, warn)
    task = read_pack(Path(options.taskpack), Path(options.openings) if options.openings else None)
    return select([task], options.task_ids, options.categories)
