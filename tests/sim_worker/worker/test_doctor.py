import json

import pytest
from typer.testing import CliRunner

from egoboard.cli import app
from sim_worker.messages import CheckJob
from sim_worker.worker.doctor import check_server
from tests.sim_worker.worker.fake_server import TOKEN


@pytest.mark.exhaustive
def test_the_built_in_engine_plays_its_baseline_in_a_child_process():
    done = CliRunner().invoke(app, ["doctor", "--episode"], env={"EGOBOARD_SERVER_URL": None})

    assert done.exit_code == 0, done.output
    assert "the oracle passed" in done.stdout


@pytest.mark.parametrize(("token", "ok"), [(TOKEN, True), ("revoked", False)])
def test_trying_the_token_takes_no_job(server, token, ok):
    waiting = server.add(CheckJob())

    assert check_server(server.url, token, "builtin").ok == ok
    assert list(server.due) == [waiting]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--server URL"),
        (["--server", "127.0.0.1"], "must start with https://"),
        (["--server", "{url}", "--token-env", "ego_pasted"], "--token-env names"),
        (["--server", "{url}", "--engine", "isaac"], "--release-dir"),
    ],
)
def test_a_worker_says_what_it_lacks(server, flags, cause):
    flags = [flag.format(url=server.url) for flag in flags]
    environment = {"EGOBOARD_SERVER_URL": None, "EGOBOARD_RELEASE_DIR": None}

    done = CliRunner().invoke(
        app, ["worker", *flags], env=environment | {"EGOBOARD_WORKER_TOKEN": TOKEN}
    )

    assert cause in str(done.exception)
    assert "ego_pasted" not in str(done.exception)


def test_the_built_in_engine_needs_only_disk_ffmpeg_and_graphics():
    done = CliRunner().invoke(app, ["doctor", "--json"], env={"EGOBOARD_SERVER_URL": None})

    checks = [(check["name"], check["ok"]) for check in json.loads(done.stdout)["checks"]]
    assert checks == [("disk", True), ("ffmpeg", True), ("graphics", True)]
