"""Scores of different protocols never meet."""

import pytest

from egobench.assistant import PROTOCOL
from sim_worker import messages
from tests.support.pretend_worker import submit
from webapp.catalog.models import Board
from webapp.core.errors import Refusal
from webapp.leaderboard.models import Snapshot
from webapp.runs.models import Job, Run
from webapp.runs.services.baselines import start_baselines
from webapp.runs.services.control import retry_voids, set_public
from webapp.runs.services.quota import quota_left
from webapp.runs.services.upgrade import upgrade_runs


def upgrade():
    """All that is stored becomes an earlier version's."""
    Run.objects.update(protocol=1)
    Snapshot.objects.update(protocol=1)


def ranking(client, **query):
    body = client.get("/api/v1/boards/smoke/leaderboard/", {"score": "native", **query}).json()
    return body["protocol"], [row["name"] for row in body["results"]]


def test_a_board_ranks_the_current_protocol_with_the_earlier_beside_it(
    play, owner, client, committed
):
    old = play("old", 6)
    upgrade()
    assert ranking(client) == (1, ["old"])
    assert "None of them is ranked yet" in client.get("/boards/smoke/").text

    new = play("new", 1)
    assert ranking(client) == (PROTOCOL, ["new"])
    assert ranking(client, protocol=1) == (1, ["old"])
    assert "?protocol=1" in (page := client.get("/boards/smoke/").text)
    assert str(old.pk) not in page
    assert "protocol 1}" in client.get("/boards/smoke/?protocol=1").context["citation"]
    assert "different protocols" in client.get("/compare/", {"run": [old.pk, new.pk]}).text

    with committed():
        set_public(owner, old, False)
    assert (ranking(client, protocol=1), ranking(client)) == ((1, []), (PROTOCOL, ["new"]))


def test_an_unfinished_run_of_an_earlier_protocol_is_never_played_on(owner, board, worker):
    run = submit(owner, board)
    worker.pass_check()
    worker.finish(worker.claim())
    held = worker.claim()
    upgrade()
    assert worker.claim() is None

    upgrade_runs()
    run = Run.objects.get()
    assert (run.state, run.summary.finished, run.key_encrypted) == ("cancelled", 1, "")
    assert "upgraded from protocol 1" in run.problem
    assert worker.events(held).status_code == 409
    assert quota_left(owner, board) == board.weekly_quota


def test_nor_are_its_voids_retried(play, owner):
    run = play("old", 6)
    Job.objects.filter(episode=run.episodes.first()).update(state="void")
    upgrade()
    with pytest.raises(Refusal, match="protocol 1"):
        retry_voids(owner, run)


def test_a_run_on_isaac_goes_on_through_an_upgrade(owner, board):
    Board.objects.update(engine="isaac")
    submit(owner, Board.objects.get())
    upgrade()
    upgrade_runs()
    assert Run.objects.get().is_active and not Run.objects.get().is_outdated


@pytest.mark.parametrize("says", [{}, {"protocol": PROTOCOL + 1}])
def test_a_worker_of_another_version_is_told_to_upgrade(owner, board, worker, says):
    submit(owner, board)
    request = {"engine": "builtin", "worker": "other"} | says
    answer = worker.client.post(f"/{messages.API_ROOT}claim", request, "application/json")
    assert (answer.status_code, "Install the server's version" in answer.text) == (400, True)
    assert worker.claim()


def test_baselines_are_played_again_once(board, worker):
    start_baselines(None, board)
    upgrade()
    upgrade_runs()
    upgrade_runs()
    active = Run.objects.filter(ended_at=None).values_list("control", "protocol")
    assert sorted(active) == [("oracle-verbal", PROTOCOL), ("silent", PROTOCOL)]
