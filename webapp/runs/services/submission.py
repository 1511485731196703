"""Starting a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from webapp.accounts.access import Actor, require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role, User
from webapp.catalog.models import Board, Engine, HumanPolicy, Provider, Task
from webapp.catalog.selectors import playable_tasks, suite_tasks
from webapp.core.errors import Refusal
from webapp.core.secrets import encrypt, fingerprint
from webapp.runs.endpoints import clean_key, clean_url
from webapp.runs.models import Episode, Job, Run
from webapp.runs.services.checks import ration_checks, start_or_check
from webapp.runs.services.progress import refresh_run

QUOTA_PERIOD = timedelta(days=7)


@dataclass(frozen=True, kw_only=True)
class Submission:
    """What a submitter asks for. None leaves a setting at the board's standard."""

    board: Board
    model: str
    name: str = ""
    provider: str = Provider.OPENAI_COMPATIBLE
    base_url: str = ""
    api_key: str = ""
    max_tokens: int | None = None
    reasoning_effort: str = ""
    send_temperature: bool = True
    timeout_s: int = 180
    concurrency: int = 4
    is_public: bool = False

    tasks: Sequence[str] = ()
    seed: int | None = None
    max_ticks: int | None = None
    frame_cap: int | None = None
    memory: str = Run.Memory.NONE
    human_provider: str = ""
    human_base_url: str = ""
    human_model: str = ""
    human_api_key: str = ""
    review_trial: bool = False

    def __repr__(self) -> str:
        return f"Submission({self.model} on {self.board})"


@dataclass(frozen=True)
class Plan:
    run: Run
    """Not saved."""
    tasks: list[Task]


@transaction.atomic
def submit_run(owner: User, submission: Submission) -> Run:
    """Create the run. Its episodes are queued once a worker has checked the endpoint."""
    plan = plan_run(owner, submission)
    _enforce_limits(owner, submission.board, len(plan.tasks))
    return _start(owner, plan.run, plan.tasks)


def plan_run(owner: User, submission: Submission) -> Plan:
    """The run that this submission asks for, or the error that it would get."""
    require_role(owner, Role.SUBMITTER)
    board = submission.board
    if not board.is_open:
        raise ValidationError({"board": "This board takes no submissions."})
    run = Run(
        board=board,
        owner=owner,
        name=submission.name or submission.model,
        is_public=submission.is_public,
        provider=submission.provider,
        base_url=clean_url(submission.provider, submission.base_url, field="base_url"),
        model=submission.model,
        key_encrypted=encrypt(clean_key(submission.api_key, field="api_key")),
        max_tokens=submission.max_tokens,
        reasoning_effort=submission.reasoning_effort,
        send_temperature=submission.send_temperature,
        timeout_s=submission.timeout_s,
        concurrency=submission.concurrency,
        seed=board.seed if submission.seed is None else submission.seed,
        max_ticks=submission.max_ticks,
        frame_cap=submission.frame_cap or board.frame_cap,
        memory=submission.memory,
    )
    _choose_human(run, submission)
    tasks = _choose_tasks(board, submission.tasks)
    run.departures = departures(run, tasks)
    if run.is_trial and board.suite.hidden:
        # Every task sent to an endpoint is disclosed to it, so hidden ones are rationed.
        raise ValidationError({"board": "A hidden suite takes no trials."})
    run.wants_review = submission.review_trial or not run.is_trial
    return Plan(run, tasks)


@transaction.atomic
def start_baselines(actor: Actor, board: Board) -> None:
    for control in (Run.Control.ORACLE_VERBAL, Run.Control.SILENT):
        start_baseline(actor, board, control)


@transaction.atomic
def start_baseline(
    actor: Actor, board: Board, control: Run.Control, *, drafts: Sequence[Task] = ()
) -> Run:
    """On the board's suite, in public; or on `drafts`, for curators alone."""
    require_role(actor, Role.CURATOR)
    if unplayable := [task.name for task in drafts if not task.playable]:
        raise Refusal(f"{unplayable[0]} has no TaskPack to play.")
    run = Run(
        board=board,
        name=control,
        control=control,
        is_public=not drafts,
        seed=board.seed,
        frame_cap=board.frame_cap,
    )
    if control == Run.Control.ORACLE_VERBAL and board.engine == Engine.ISAAC:
        # The release plays this baseline with no other Human, and without frames.
        run.human_policy = HumanPolicy.SCRIPTED
    else:
        _choose_human(run, Submission(board=board, model=""))
    tasks = drafts or _choose_tasks(board, ())
    run.departures = departures(run, tasks)
    run.wants_review = not (drafts or run.is_trial)
    return _start(actor, run, tasks)


def departures(run: Run, tasks: Sequence[Task]) -> list[str]:
    """How the run differs from its board's standard settings."""
    board = run.board
    standard = (suite_tasks(board.suite) if board.is_ranked else playable_tasks(board)).count()
    human = (run.human_policy, run.human_model, run.human_provider, run.human_base_url)
    boards = (board.human_policy, board.human_model, board.human_provider, board.human_base_url)
    changes = [
        (len(tasks) < standard, f"{len(tasks)} of {standard} tasks"),
        (run.seed != board.seed, f"seed {run.seed}"),
        (run.max_ticks is not None, f"tick cap {run.max_ticks}"),
        (run.frame_cap != board.frame_cap, f"frame cap {run.frame_cap}"),
        (run.memory != Run.Memory.NONE, "running notes"),
        (human != boards, f"Human: {run.human_name}"),
    ]
    return [words for changed, words in changes if changed]


def add_episodes(run: Run, tasks: Sequence[Task]) -> list[Episode]:
    """An episode for each task, with a job that waits to be queued."""
    lane = fingerprint(f"{run.owner_id} {run.base_url} {run.model}") if run.model else ""
    jobs = Job.objects.bulk_create(
        Job(run=run, engine=run.board.engine, state=Job.State.WAITING, lane=lane) for _ in tasks
    )
    return Episode.objects.bulk_create(
        Episode(run=run, task=task, job=job) for task, job in zip(tasks, jobs, strict=True)
    )


def quota_left(owner: User, board: Board) -> int:
    """An episode costs quota unless it was dropped before it started or lost by our fault."""
    recent = Episode.objects.filter(
        run__owner=owner,
        run__board=board,
        run__source=Run.Source.HOSTED,
        run__created_at__gt=timezone.now() - QUOTA_PERIOD,
    )
    refunded = recent.filter(job__state=Job.State.CANCELLED, job__attempts=None).count()
    refunded += recent.filter(job__in=Job.objects.void_by_our_fault()).count()
    return max(0, board.weekly_quota - recent.count() + refunded)


def _start(actor: Actor, run: Run, tasks: Sequence[Task]) -> Run:
    run.save()
    add_episodes(run, tasks)
    start_or_check(run)
    refresh_run(run)
    log(actor, "submitted", run, str(run.board))
    return run


def _choose_tasks(board: Board, names: Sequence[str]) -> list[Task]:
    tasks = list(playable_tasks(board))
    if not tasks:
        raise ValidationError({"board": "This board has no TaskPack to play."})
    wanted = {name.casefold(): name for name in names}
    known = {task.name.casefold() for task in tasks}
    if unknown := [name for key, name in wanted.items() if key not in known]:
        raise ValidationError({"tasks": f"This board can't play {', '.join(unknown[:5])}."})
    return [task for task in tasks if not wanted or task.name.casefold() in wanted]


def _choose_human(run: Run, submission: Submission) -> None:
    board = run.board
    key = clean_key(submission.human_api_key, field="human_api_key")
    if submission.human_model:
        run.human_policy, run.human_model = HumanPolicy.MODEL, submission.human_model
        run.human_provider = submission.human_provider or Provider.OPENAI_COMPATIBLE
        run.human_base_url = clean_url(
            run.human_provider, submission.human_base_url, field="human_base_url"
        )
    else:
        run.human_policy, run.human_model = board.human_policy, board.human_model
        run.human_provider, run.human_base_url = board.human_provider, board.human_base_url
        if board.human_policy != HumanPolicy.MODEL:
            return
        run.on_operators_human = not board.submitter_pays_human
        if board.submitter_pays_human and not key:
            message = f"On this board you bring the key for the Human, {board.human_model}."
            raise ValidationError({"human_api_key": message})
        if board.lacks_human_key:
            message = f"An admin must first give this board a key for {board.human_model}."
            raise ValidationError({"board": message})
    run.human_key_encrypted = "" if run.on_operators_human else encrypt(key)


def _enforce_limits(owner: User, board: Board, episodes: int) -> None:
    if owner.is_admin:
        return
    # Two submissions at once must not both fit into what is left.
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)
    ration_checks(owner)
    if episodes > (left := quota_left(owner, board)):
        raise Refusal(
            f"This run needs {episodes} episodes, and you have {left} left of this board's "
            f"{board.weekly_quota} a week."
        )
