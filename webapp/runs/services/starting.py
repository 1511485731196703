"""What every new run goes through, whoever starts it."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError

from egobench.world_model.tasks import ROLLOUTS
from webapp.accounts.access import Actor
from webapp.accounts.audit import log
from webapp.catalog.models import Answers, HumanPolicy, Task
from webapp.catalog.selectors import playable_tasks, suite_tasks
from webapp.catalog.services.draws import draw_task
from webapp.core.secrets import fingerprint, new_token
from webapp.runs.models import Episode, Job, Run
from webapp.runs.services.checks import start_or_check
from webapp.runs.services.isaac_limits import check_caps
from webapp.runs.services.progress import refresh_run


def start_run(actor: Actor, run: Run, tasks: Sequence[Task]) -> Run:
    check_caps(run, tasks)
    if run.board.answers == Answers.DRAWN and not run.is_trial:
        run.draw_seed = new_token()
    run.has_empty_seat = run.is_relayed
    run.save()
    add_episodes(run, tasks)
    start_or_check(run)
    refresh_run(run)
    if not run.is_game:
        log(actor, "submitted", run, str(run.board))
    return run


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
        (run.rollouts not in (None, ROLLOUTS), f"{run.rollouts} rollouts"),
        (run.memory != Run.Memory.NONE, "running notes"),
        (run.halt_on_patience, "halts when patience runs out"),
        (human != boards, f"{board.track.partner}: {run.human_name}"),
    ]
    return [words for changed, words in changes if changed]


def add_episodes(run: Run, tasks: Sequence[Task]) -> list[Episode]:
    """An episode for each task, with a job that waits to be queued."""
    # Nobody here knows whether two relays call the same endpoint.
    place = run.pk if run.is_relayed else run.base_url
    shares = run.model and not run.is_game
    lane = fingerprint(f"{run.owner_id} {place} {run.model}") if shares else ""
    if run.is_baseline and run.track.lazy_baselines:
        # They wait for no model, so without a limit they would fill every slot of a worker.
        lane = fingerprint(f"baselines of {run.board_id}")
    jobs = Job.objects.bulk_create(
        Job(run=run, engine=run.board.engine, state=Job.State.WAITING, lane=lane) for _ in tasks
    )
    return Episode.objects.bulk_create(
        Episode(run=run, task=task, job=job) for task, job in zip(tasks, jobs, strict=True)
    )


def task_to_play(run: Run, episode: Episode) -> Task:
    """Tasks are drawn one by one as they are needed, so a rejected run costs none."""
    if run.draw_seed and episode.task.slot_id is None:
        episode.task = draw_task(run.board.suite, episode.task, run.draw_seed)
        episode.save(update_fields=["task"])
    return episode.task


def use_boards_human(run: Run, *, on_operators_key: bool) -> None:
    board = run.board
    run.human_policy, run.human_model = board.human_policy, board.human_model
    run.human_provider, run.human_base_url = board.human_provider, board.human_base_url
    run.on_operators_human = on_operators_key and board.human_policy == HumanPolicy.MODEL
    if run.on_operators_human and not (board.human_key_encrypted or board.human_base_url):
        message = f"An admin must first give this board a key for {board.human_model}."
        raise ValidationError({"board": message})
