"""Telling others, after commit. None of it must arrive: the sweeper and sockets catch up."""

from uuid import UUID

from django.db import transaction

from sim_worker.messages import WAKE_TASK
from webapp.celery import app
from webapp.runs import signals
from webapp.runs.models import Episode, Run

MAIL_TASK = "runs.mail_owner"
WAKE_UP_LIFETIME_S = 300


def wake_workers(engine: str, jobs: int = 1) -> None:
    def send() -> None:
        for _ in range(jobs):
            app.send_task(WAKE_TASK, queue=engine, expires=WAKE_UP_LIFETIME_S, retry=False)

    transaction.on_commit(send, robust=True)


def has_wake_ups(engine: str) -> bool:
    with app.connection_or_acquire() as connection:
        return bool(connection.default_channel.queue_declare(engine).message_count)


def tell_viewers(episode_id: UUID) -> None:
    transaction.on_commit(
        lambda: signals.episode_changed.send_robust(Episode, episode_id=episode_id)
    )


def tell_leaderboard(run: Run) -> None:
    signals.ranking_changed.send(Run, board_id=run.board_id)


def tell_owner(run: Run) -> None:
    if run.owner_id and run.source == Run.Source.HOSTED and not run.is_game:
        transaction.on_commit(lambda: app.send_task(MAIL_TASK, [str(run.pk)]), robust=True)
