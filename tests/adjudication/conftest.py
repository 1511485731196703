from functools import partial

import pytest

from tests.adjudication import reviewing


@pytest.fixture
def play(owner, board):
    """`play(tasks=2, passed=False)`. The first task has two graded criteria and a gate."""
    return partial(reviewing.play, owner, board)


@pytest.fixture
def episode(play):
    return play(run={"is_public": True}).episodes.get()


@pytest.fixture
def hire(django_user_model):
    def new_reviewer(name):
        return reviewing.Desk(django_user_model.objects.create_user(name, is_reviewer=True))

    return new_reviewer


@pytest.fixture
def desk(reviewer):
    return reviewing.Desk(reviewer)


@pytest.fixture
def double(board):
    board.review_policy = "double"
    board.save()


@pytest.fixture
def open_workbench(live_server, transactional_db, new_page):
    """Without motion the video waits to be played, so tests know where it is."""
    from tests.adjudication.workbench import Workbench

    def open_for(user, **options):
        return Workbench(new_page(live_server.url, user, **{"reduced_motion": "reduce"} | options))

    return open_for
