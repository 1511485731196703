"""Stored keys that can't be read, because the secret key that encrypted them is gone.

Sent without its key, a call would fail as the endpoint's fault, so such a run pauses instead.
"""

from django.db import transaction

from webapp.catalog.models import Board
from webapp.core.secrets import is_lost
from webapp.runs.models import Job, Run
from webapp.runs.services.checks import pause_run
from webapp.runs.services.progress import drop_jobs, lock_run

OWN_KEY_LOST = (
    "The server's secret key has changed, so this run's stored key can't be read. "
    "Nothing was sent without it. Give the key again to go on."
)
BOARDS_KEY_LOST = (
    "The server's secret key has changed, so the key of this board's Human can't be read. "
    "The run goes on once an admin has given that key again."
)


def lost_key_problem(run: Run) -> str:
    """Empty if every key that the run needs can be read."""
    if is_lost(run.key_encrypted) or is_lost(run.human_key_encrypted):
        return OWN_KEY_LOST
    if run.on_operators_human and is_lost(run.board.human_key_encrypted):
        return BOARDS_KEY_LOST
    return ""


def pause_if_keys_lost(run: Run) -> bool:
    """Pause and save a locked run that lacks a key, and say whether it does."""
    if not (run.is_active and (problem := lost_key_problem(run))):
        return False
    checks = run.jobs.filter(kind=Job.Kind.CHECK)
    checks.filter(state=Job.State.QUEUED, attempts=None).delete()
    drop_jobs(checks)
    pause_run(run, problem)
    run.save()
    return True


def pause_runs_with_lost_keys() -> None:
    for run in _runs_with_lost_keys():
        with transaction.atomic():
            pause_if_keys_lost(lock_run(run.pk))


def lost_keys_warning() -> str:
    """What the operator must know, or nothing."""
    runs = len(_runs_with_lost_keys())
    boards = [board.slug for board in Board.objects.all() if is_lost(board.human_key_encrypted)]
    if not (runs or boards):
        return ""
    losses = [f"{runs} unfinished run{'s' * (runs > 1)}"] if runs else []
    losses += [f"the Human of board {slug}" for slug in boards]
    return (
        f"The secret key has changed, so the stored keys of {' and '.join(losses)} can't be read, "
        "and their runs pause. Put the earlier secret key in EGOBOARD_OLD_SECRET_KEYS and restart, "
        "or have the keys given again."
    )


def _runs_with_lost_keys() -> list[Run]:
    unfinished = Run.objects.filter(ended_at=None).select_related("board")
    return [run for run in unfinished if lost_key_problem(run)]
