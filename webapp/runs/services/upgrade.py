"""Bringing the runs that an earlier version stored up to this one. Safe to repeat."""

from django.db import transaction

from webapp.catalog.models import Engine, HumanPolicy
from webapp.catalog.selectors import listed_boards
from webapp.runs import summary
from webapp.runs.models import Run
from webapp.runs.services.baselines import start_baseline
from webapp.runs.services.notify import tell_owner
from webapp.runs.services.progress import end_run, lock_run, recount, refresh_run


def upgrade_runs() -> None:
    _recount_runs()
    _end_outdated_runs()
    _replay_baselines()


def _recount_runs() -> None:
    current = Run.objects.filter(summary_data__format=summary.FORMAT)
    for run_id in Run.objects.filter(deleted_at=None).exclude(pk__in=current).values_list("pk"):
        with transaction.atomic():
            recount(run := lock_run(*run_id))
            run.save()


def _end_outdated_runs() -> None:
    """Their other episodes can't be played as the first were, and two protocols make no score."""
    unfinished = Run.objects.filter(ended_at=None, board__engine=Engine.BUILTIN)
    for stale in (run for run in unfinished.select_related("board") if run.is_outdated):
        with transaction.atomic():
            run = lock_run(stale.pk)
            problem = (
                f"The server was upgraded from protocol {run.protocol} to {run.board.protocol} "
                "before this run had finished. Submit it again: it no longer counts against your "
                "quota."
            )
            end_run(run, Run.State.CANCELLED, problem)
            refresh_run(run)
            if run.state == Run.State.CANCELLED:
                tell_owner(run)


def _replay_baselines() -> None:
    # A model Human's calls cost money, so there a curator starts them.
    boards = listed_boards().filter(engine=Engine.BUILTIN).exclude(human_policy=HumanPolicy.MODEL)
    for board in boards:
        baselines = board.runs.filter(owner=None, source=Run.Source.HOSTED)
        played = set(baselines.filter(protocol=board.protocol).values_list("control", flat=True))
        shown = set(baselines.filter(is_public=True).values_list("control", flat=True))
        for control in sorted(shown - played - {Run.Control.MODEL}):
            start_baseline(None, board, Run.Control(control))
