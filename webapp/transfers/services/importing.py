"""Import a run of InteractiveWorld, or evidence for one: all of it, or nothing."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from rubric import Evidence, evidence_files
from sim_worker.messages import Failure
from sim_worker.release_run import ArchiveLimits, RunDirectory, find_run, read_run, unpack
from taskpacks import InputError
from taskpacks.json_files import read_limited
from webapp.accounts.access import Actor, require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role
from webapp.catalog.models import Board
from webapp.catalog.selectors import suite_tasks
from webapp.core.disk import spare_bytes
from webapp.runs.models import Attempt, Episode, Job, Run
from webapp.runs.services.progress import lock_run, refresh_run
from webapp.runs.services.records import count_attempt, store_events
from webapp.runs.services.starting import add_episodes
from webapp.transfers.models import RunOrigin
from webapp.transfers.services import matching, verdicts
from webapp.transfers.services.exporting import ADJUDICATED
from webapp.transfers.services.request import (
    SCRATCH_PREFIX,
    ImportRequest,
    Progress,
    RunImport,
    some_of,
)
from webapp.transfers.services.staging import Staging

Fault = Attempt.Fault
EVALUATION_SCHEMA = b'"egoboard-evaluation/'


def import_run(
    actor: Actor, request: ImportRequest, on_progress: Progress = lambda stage, share: None
) -> RunImport:
    require_role(actor, Role.SUBMITTER)
    name, folder = request.source_name, request.path
    if folder.is_file() and name.lower().endswith(".json"):
        return _import_evidence(actor, request, verdicts.read_files(folder, name=name))
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=settings.DATA_DIR) as scratch:
        if not folder.is_dir():
            folder = Path(scratch, "unpacked")
            unpack(
                request.path,
                folder,
                ArchiveLimits(room=spare_bytes),
                name=name,
                on_progress=lambda share: on_progress("Unpacking", share),
            )
        root = find_run(folder, name=name)
        if root and (recorded := read_run(root)).episodes:
            return _import_directory(actor, request, Staging(recorded, Path(scratch)), on_progress)
        _refuse_evaluation(folder, name)
        return _import_evidence(actor, request, _loose_evidence(folder, name))


def _refuse_evaluation(folder: Path, name: str) -> None:
    for path in (folder / "run_manifest.json", *folder.glob("*/run_manifest.json")):
        if path.is_file() and EVALUATION_SCHEMA in read_limited(path, source=path.name):
            raise InputError(
                f"{name}: was written by `egoboard evaluate`, on the built-in engine. Only runs of "
                "InteractiveWorld on Isaac Sim can be imported. Its scores are in its report.json. "
                "To have this model reviewed and ranked, submit it: choose Submit on the site, or "
                "use `egoboard submit`"
            )


def _loose_evidence(folder: Path, name: str) -> dict[str, bytes]:
    if not any(folder.glob("run_manifest.json")) and not any(folder.glob("*/run_manifest.json")):
        for pattern in (ADJUDICATED, f"*/{ADJUDICATED}", "adjudicated", "", "*/"):
            for place in sorted(folder.glob(pattern)) if pattern else [folder]:
                if evidence_files(place):
                    return verdicts.read_files(place, name=name)
    raise InputError(f"{name}: holds no finished episode: there is no workers/*/results.jsonl")


@transaction.atomic
def _import_evidence(actor: Actor, request: ImportRequest, files: dict[str, bytes]) -> RunImport:
    report = RunImport(lock_run(verdicts.run_judged_in(files, request.owner).pk))
    _name_and_publish(actor, report.run, request)
    refresh_run(report.run)
    verdicts.record_verdicts(report, verdicts.parse_files(files, report.run.board.suite))
    report.run = lock_run(report.run.pk)
    log(actor, "imported evidence for", report.run, f"{report.verdicts} episodes")
    return report


def _import_directory(
    actor: Actor, request: ImportRequest, staging: Staging, on_progress: Progress
) -> RunImport:
    recorded = staging.recorded
    board = matching.choose_board(actor, recorded, request.board)
    valid = {task: episode for task, episode in recorded.episodes.items() if not episode.failure}
    judged = _evidence_beside(recorded, request, board)
    for evidence in judged:
        row = valid[evidence.task_id].row if evidence.task_id in valid else None
        digest, native = (
            (row.run_evidence_sha256, row.native_taskpack_outcome) if row else (None, None)
        )
        verdicts.check_binding(evidence, digest, native or {})

    evaluations = {}
    for task, episode in valid.items():
        evaluations[task] = episode.verify()
        on_progress("Verifying digests", len(evaluations) / len(valid))

    earlier = matching.earlier_import(recorded, board, request)
    counted = matching.counted_digests(earlier) if earlier else {}
    new = {task: evaluation for task, evaluation in evaluations.items() if task not in counted}
    packs = {task.name: task.pack for task in board.suite.tasks.filter(name__in=new)}
    kept: set[UUID] = set()
    try:
        staging.stage(new, packs, on_progress)
        report = _commit(actor, request, staging, board, judged)
        kept = set(report.run.episodes.values_list("attempt_id", flat=True))
    finally:
        staging.discard(keep=kept)
    return report


def _evidence_beside(
    recorded: RunDirectory, request: ImportRequest, board: Board
) -> list[Evidence]:
    files = {}
    if request.adjudication:
        files = verdicts.read_files(request.adjudication, name=str(request.adjudication))
        if not files:
            raise InputError(f"{request.adjudication}: holds no evidence files (*.json)")
    elif request.use_evidence and (recorded.root / ADJUDICATED).is_dir():
        files = verdicts.read_files(recorded.root / ADJUDICATED, name=ADJUDICATED)
    judged = verdicts.parse_files(files, board.suite) if files else []
    return [evidence for evidence in judged if evidence.task_id not in recorded.second_tries]


@transaction.atomic
def _commit(
    actor: Actor, request: ImportRequest, staging: Staging, board: Board, judged: Sequence[Evidence]
) -> RunImport:
    recorded = staging.recorded
    # Two imports of one directory at once must end in one run.
    Board.objects.select_for_update(no_key=True).get(pk=board.pk)
    if not (run := matching.earlier_import(recorded, board, request)):
        run = matching.describe_run(recorded, board, request)
        run.save()
        RunOrigin.objects.create(run=run, identity=matching.identity_of(recorded))
    report = RunImport(run := lock_run(run.pk))
    _name_and_publish(actor, run, request)
    _note_what_differs(report, recorded)

    present = set(run.episodes.values_list("task__name", flat=True))
    tasks = list(suite_tasks(board.suite).filter(name__in=present | recorded.episodes.keys()))
    add_episodes(run, [task for task in tasks if task.name not in present])
    open_episodes = run.episodes.filter(attempt=None).exclude(job__attempts__fault=Fault.MODEL)
    for episode in open_episodes.select_related("task", "job"):
        if staged := staging.episodes.get(episode.task.name):
            attempt = _next_attempt(episode, id=staged.attempt_id)
            store_events(attempt, staged.converted.events)
            count_attempt(episode, attempt, staged.converted.result)
            report.added += 1
        elif (source := recorded.episodes.get(episode.task.name)) and source.failure:
            _record_void(episode, source.failure)
    run.departures = matching.departures_of(run, recorded, tasks)
    refresh_run(run)
    verdicts.record_verdicts(report, judged)
    report.run = Run.objects.get(pk=run.pk)
    log(actor, "imported", run, f"{report.added} episodes, verdicts for {report.verdicts}")
    return report


def _name_and_publish(actor: Actor, run: Run, request: ImportRequest) -> None:
    """Also for a run imported earlier. Leaving either out changes nothing. The caller saves."""
    run.name = matching.label(request.name) or run.name
    if request.is_public and not run.is_public:
        run.is_public = True
        log(actor, "published", run)


def _note_what_differs(report: RunImport, recorded: RunDirectory) -> None:
    failed = report.run.episodes.filter(job__attempts__fault=Fault.MODEL)
    again = recorded.second_tries | {
        task
        for task in failed.values_list("task__name", flat=True)
        if task in recorded.episodes and not recorded.episodes[task].failure
    }
    if again:
        report.notes.append(
            f"The model's own reply made its first try at {some_of(sorted(again))} invalid. "
            "That counts as failed, and later tries don't count."
        )
    replayed = [
        task
        for task, digest in matching.counted_digests(report.run).items()
        if task in recorded.episodes and recorded.episodes[task].row.run_evidence_sha256 != digest
    ]
    if replayed:
        report.notes.append(f"The episodes imported first still count for {some_of(replayed)}.")
    if not matching.has_same_rubric(recorded, report.run.board):
        report.notes.append(
            "The run was made with another version of the rubric than this board's, "
            "so its checkout may refuse the evidence exported here."
        )


def _next_attempt(episode: Episode, **fields: object) -> Attempt:
    number = episode.job.attempts.count() + 1
    return Attempt.objects.create(job=episode.job, number=number, **fields)


def _record_void(episode: Episode, failure: Failure) -> None:
    message = failure.message.replace("\0", "")
    if not episode.job.attempts.filter(message=message).exists():
        _next_attempt(
            episode,
            state=Attempt.State.VOID,
            ended_at=timezone.now(),
            fault=failure.fault if failure.fault in (Fault.MODEL, Fault.ENDPOINT) else Fault.RUNNER,
            message=message,
        )
    Job.objects.filter(pk=episode.job_id).update(state=Job.State.VOID)
