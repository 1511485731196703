from types import SimpleNamespace

import pytest

import egoboard
from egoboard import connection
from webapp.accounts.services import create_api_token
from webapp.celery import app as celery

ENDPOINT = "https://example.org/v1"


@pytest.fixture
def token(owner):
    return create_api_token(owner, "test")


@pytest.fixture
def api(live_server, token):
    with egoboard.Client(live_server.url, token) as client:
        yield client


def test_the_example_submits_waits_and_prints_the_board(
    example, live_server, token, board, worker, monkeypatch
):
    monkeypatch.setenv("EGOBOARD_SERVER_URL", live_server.url)
    monkeypatch.setenv("EGOBOARD_TOKEN", token)
    monkeypatch.setitem(celery.conf, "task_always_eager", True)
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=lambda _: worker.drain()))
    assert example("submit.py", board.slug, "my-vlm", ENDPOINT).endswith("\n1 my-vlm\n")


def test_a_run_can_be_found_again_and_waited_for_with_a_limit(api, board, monkeypatch):
    monkeypatch.setattr(connection, "POLL_S", 0)
    assert [it["slug"] for it in api.boards()] == [board.slug]
    run = api.submit(board.slug, "my-vlm", base_url=ENDPOINT, max_ticks=2)
    assert api.status(run["id"])["id"] == api.runs()[0]["id"] == run["id"]
    with pytest.raises(TimeoutError, match="is still checking"):
        api.wait(run, timeout_s=0)

    with pytest.raises(egoboard.InputError, match="max_tick: is not a known field"):
        api.submit(board.slug, "my-vlm", max_tick=2)
    with pytest.raises(egoboard.InputError, match="board"):
        api.submit("no-such-board", "my-vlm", base_url=ENDPOINT)
    with pytest.raises(egoboard.InputError, match="not a run's id"):
        api.status("../boards")


def test_a_wrong_token_is_named(live_server):
    with (
        egoboard.Client(live_server.url, "wrong") as client,
        pytest.raises(egoboard.InputError, match=r"API token .* in Client\(url, token\)"),
    ):
        client.runs()
