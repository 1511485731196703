"""Ranking, on the `web` queue."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from webapp.catalog.models import Board
from webapp.celery import app
from webapp.leaderboard.episode_lines import prepare_lines
from webapp.leaderboard.models import PendingRanking
from webapp.leaderboard.ranking import rank_board

FORGOTTEN_AFTER = timedelta(seconds=30)


@app.task(name="leaderboard.rank")
def rank(board_id: int) -> None:
    if PendingRanking.objects.filter(board=board_id).exists():
        refresh_board(Board.objects.get(pk=board_id))


def refresh_board(board: Board) -> None:
    rank_board(board)
    prepare_lines(board)


def queue_ranking(board_id: int, **_: Any) -> None:
    PendingRanking.objects.create(board_id=board_id)
    transaction.on_commit(lambda: rank.delay(board_id), robust=True)


def rank_forgotten_boards(**_: Any) -> None:
    forgotten = PendingRanking.objects.filter(created_at__lt=timezone.now() - FORGOTTEN_AFTER)
    for board_id in forgotten.order_by().values_list("board", flat=True).distinct():
        rank.delay(board_id)
