"""The stand-in launcher, the real worker command and the real server, over HTTP."""

import subprocess
import sys

import pytest
from django.core.files.storage import default_storage

from egoboard.connection import Connection
from egoboard.relay import RelayServer
from tests.release_run.writer import REASONING
from tests.sim_worker.gateway.calling import KEY
from tests.sim_worker.gateway.fake_endpoint import Error, FakeEndpoint
from tests.sim_worker.isaac.machine import answering
from tests.sim_worker.worker.fake_server import wait_until
from tests.support.seats import relaying
from webapp.accounts.services import create_api_token
from webapp.catalog.models import Task
from webapp.catalog.services.boards import open_board, set_human_key
from webapp.catalog.services.importing import import_suite
from webapp.runs.models import Attempt, StoredEvent
from webapp.runs.services.submission import Submission, submit_run
from webapp.runs.services.workers import issue_worker_token

HUMANS_KEY = "operators-planted-key"


def isaac_board(machine, human):
    suite = import_suite(None, machine.checkout, title="Stand-in").suite
    Task.objects.update(frozen=True)
    humans = {"provider": "http-json", "base_url": human.url("http-json"), "model": human.model}
    humans = {f"human_{name}": value for name, value in humans.items()}
    board = open_board(None, suite, engine="isaac", human_policy="model", **humans)
    set_human_key(None, board, HUMANS_KEY, submitter_pays=False)
    return board


def play(episode, machine, live_server):
    """Gives the worker's log."""
    command = [sys.executable, "-m", "egoboard.cli", "worker", "--engine", "isaac"]
    environment = machine.environment | {
        "EGOBOARD_SERVER_URL": live_server.url,
        "EGOBOARD_WORKER_TOKEN": issue_worker_token(None, "a lab's GPU", [episode.run.board]),
    }
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as worker:
        try:
            wait_until(lambda: episode.refresh_from_db() or episode.attempt)
        finally:
            worker.terminate()
        return worker.stderr.read()


@pytest.mark.exhaustive
def test_a_relayed_model_plays_beside_the_boards_own_human(live_server, machine, owner, settings):
    settings.ALLOWED_ENDPOINTS = ("127.0.0.1",)
    with FakeEndpoint(answering) as assistant, FakeEndpoint(answering, key=HUMANS_KEY) as human:
        own = {"model": assistant.model, "tasks": [machine.packs[0].task_id], "frame_cap": 4}
        run = submit_run(owner, Submission(board=isaac_board(machine, human), relay=True, **own))
        connection = Connection(live_server.url, create_api_token(owner, "t"), "", "")
        with relaying(RelayServer(connection, run.pk), assistant):
            play(episode := run.episodes.get(), machine, live_server)

    assert episode.attempt.result.native.strict_success
    assert len(assistant.episode_calls) == episode.calls > 0


def test_a_submission_is_checked_voided_once_played_and_shown(
    live_server, machine, owner, as_user, settings
):
    settings.ALLOWED_ENDPOINTS = ("127.0.0.1",)
    outage = [Error(401, f"{KEY} is not active yet")]

    def failing_once(call):
        return outage.pop() if outage and call.role == "assistant" else answering(call)

    with (
        FakeEndpoint(failing_once, key=KEY) as assistant,
        FakeEndpoint(answering, key=HUMANS_KEY) as human,
    ):
        board = isaac_board(machine, human)
        submission = Submission(
            board=board,
            provider="http-json",
            base_url=assistant.url("http-json"),
            model=assistant.model,
            api_key=KEY,
            tasks=[machine.packs[0].task_id],
            frame_cap=4,
            is_public=True,
        )
        episode = submit_run(owner, submission).episodes.get()
        log = play(episode, machine, live_server)

    attempts = Attempt.objects.filter(job=episode.job).order_by("number")
    assert [(each.state, each.fault) for each in attempts] == [
        ("void", "endpoint"),
        ("finished", ""),
    ]
    result = episode.attempt.result
    assert result.native.strict_success
    assert default_storage.exists(episode.attempt.object_name(result.raw_archive))
    stored = f"{list(Attempt.objects.values())} {list(StoredEvent.objects.values())}"
    assert REASONING in stored
    assert "planted" not in stored + log

    visitor = as_user(None)
    page = visitor.get(episode.get_absolute_url()).text
    assert "Pick up the mug." in page
    assert REASONING not in page
    assert result.raw_archive not in page
