"""From what a submitter asks for to a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from django.core.exceptions import ValidationError
from django.db import transaction

from egobench.tracks import TRACKS
from webapp.accounts.access import require_role
from webapp.accounts.models import Role, User
from webapp.catalog.models import Board, Engine, HumanPolicy, Provider, Task
from webapp.catalog.selectors import playable_tasks
from webapp.core.secrets import encrypt
from webapp.runs.endpoints import clean_key, clean_url
from webapp.runs.models import Run
from webapp.runs.services.baselines import start_lazy_baselines
from webapp.runs.services.checks import ration_checks
from webapp.runs.services.lanes import ISAAC_EPISODES, MOST_CALLS
from webapp.runs.services.quota import require_quota
from webapp.runs.services.starting import departures, start_run, use_boards_human

_SETTINGS = {name for track in TRACKS.values() for name in track.trial_settings}
OTHER_SETTINGS = {name: sorted(_SETTINGS - set(it.trial_settings)) for name, it in TRACKS.items()}
"""By track, the trial settings that only other tracks have."""


@dataclass(frozen=True, kw_only=True)
class Submission:
    """What a submitter asks for. None leaves a setting at the board's standard."""

    board: Board
    model: str
    name: str = ""
    provider: str = Provider.OPENAI_COMPATIBLE
    base_url: str = ""
    api_key: str = ""
    relay: bool = False
    max_tokens: int | None = None
    reasoning_effort: str = ""
    send_temperature: bool = True
    timeout_s: int = 180
    concurrency: int | None = None
    is_public: bool = False
    trained_on_scenarios: bool = False

    tasks: Sequence[str] = ()
    seed: int | None = None
    max_ticks: int | None = None
    frame_cap: int | None = None
    rollouts: int | None = None
    memory: str = Run.Memory.NONE
    halt_on_patience: bool = False
    human_provider: str = ""
    human_base_url: str = ""
    human_model: str = ""
    human_api_key: str = ""
    review_trial: bool = False

    def __repr__(self) -> str:
        return f"Submission({self.model} on {self.board})"


@dataclass(frozen=True)
class RunPlan:
    run: Run
    """Not saved."""
    tasks: list[Task]


@transaction.atomic
def submit_run(owner: User, submission: Submission) -> Run:
    """Create the run. Its episodes are queued once a worker has checked the endpoint."""
    plan = plan_run(owner, submission)
    require_quota(owner, submission.board, len(plan.tasks))
    ration_checks(owner)
    if not plan.run.is_trial:
        start_lazy_baselines(submission.board)
    return start_run(owner, plan.run, plan.tasks)


def plan_run(owner: User, submission: Submission) -> RunPlan:
    """The run that this submission asks for, or the error that it would get."""
    require_role(owner, Role.SUBMITTER)
    board = submission.board
    if not board.is_open:
        raise ValidationError({"board": "This board takes no submissions."})
    if not board.admits(owner):
        message = "This board's tasks are hidden. Ask an admin to approve you as a submitter."
        raise ValidationError({"board": message})
    _check_settings(submission)
    submission = replace(submission, provider=board.track.provider or submission.provider)
    on_isaac = board.engine == Engine.ISAAC
    run = Run(
        board=board,
        owner=owner,
        name=submission.name or submission.model,
        is_public=submission.is_public,
        provider=submission.provider,
        assistant_seat=Run.Seat.RELAY if submission.relay else Run.Seat.ENDPOINT,
        base_url=_url_to_call(owner, submission),
        model=submission.model,
        key_encrypted=encrypt(clean_key(submission.api_key, field="api_key")),
        max_tokens=submission.max_tokens,
        reasoning_effort=submission.reasoning_effort,
        send_temperature=submission.send_temperature,
        timeout_s=submission.timeout_s,
        concurrency=submission.concurrency or (ISAAC_EPISODES if on_isaac else MOST_CALLS),
        finds_concurrency=not (submission.concurrency or on_isaac),
        seed=board.seed if submission.seed is None else submission.seed,
        max_ticks=submission.max_ticks,
        frame_cap=submission.frame_cap or board.frame_cap,
        memory=submission.memory,
        halt_on_patience=submission.halt_on_patience,
        trained_on_scenarios=submission.trained_on_scenarios,
        rollouts=submission.rollouts,
    )
    _choose_human(run, submission)
    # Looking up a hidden suite's tasks by name would tell which of them it has.
    tasks = _choose_tasks(board, () if board.suite.hidden else submission.tasks)
    run.departures = departures(run, tasks)
    if board.suite.hidden and (run.is_trial or submission.tasks):
        # Every task sent to an endpoint is disclosed to it, so hidden ones are rationed.
        raise ValidationError({"board": "A hidden suite takes no trials."})
    run.wants_review = board.track.is_reviewed and (submission.review_trial or not run.is_trial)
    return RunPlan(run, tasks)


def _url_to_call(owner: User, submission: Submission) -> str:
    if not submission.relay:
        return clean_url(submission.provider, submission.base_url, field="base_url", named_by=owner)
    for field in ("base_url", "api_key"):
        if getattr(submission, field):
            raise ValidationError({field: "Leave this out: with a relay it stays on your machine."})
    return ""


def _check_settings(submission: Submission) -> None:
    track = submission.board.track
    if not track.provider and submission.provider in {each.provider for each in TRACKS.values()}:
        raise ValidationError({"provider": f"This board measures an {track.subject}."})
    for name in OTHER_SETTINGS[track.name]:
        if getattr(submission, name) != getattr(Submission, name):
            raise ValidationError({name: "This board has no such setting."})


def _choose_tasks(board: Board, names: Sequence[str]) -> list[Task]:
    tasks = list(playable_tasks(board))
    if not tasks:
        raise ValidationError({"board": "This board has no TaskPack to play."})
    wanted = {name.casefold(): name for name in names}
    known = {task.name.casefold() for task in tasks}
    if unknown := [name for key, name in wanted.items() if key not in known]:
        nearest = get_close_matches(unknown[0], [task.name for task in tasks], cutoff=0)
        refusal = f"This board can't play {', '.join(unknown[:5])}. Nearest: {', '.join(nearest)}"
        raise ValidationError({"tasks": refusal})
    return [task for task in tasks if not wanted or task.name.casefold() in wanted]


def _choose_human(run: Run, submission: Submission) -> None:
    board = run.board
    key = clean_key(submission.human_api_key, field="human_api_key")
    if submission.human_model:
        run.human_policy, run.human_model = HumanPolicy.MODEL, submission.human_model
        run.human_provider = submission.human_provider or Provider.OPENAI_COMPATIBLE
        run.human_base_url = clean_url(
            run.human_provider,
            submission.human_base_url,
            field="human_base_url",
            named_by=run.owner,
        )
    elif submission.human_base_url:
        # Were it ignored, a key meant for that URL would go to the board's Human.
        raise ValidationError({"human_model": "Name the Human's model too, or leave its URL out."})
    else:
        use_boards_human(run, on_operators_key=not board.submitter_pays_human)
        if run.human_model and board.submitter_pays_human and not key:
            message = f"On this board you bring the key for the Human, {board.human_model}."
            raise ValidationError({"human_api_key": message})
    if run.human_model and not run.on_operators_human:
        run.human_key_encrypted = encrypt(key)
