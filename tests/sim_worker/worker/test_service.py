import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from celery import Celery

from sim_worker.messages import WAKE_TASK, CheckJob
from sim_worker.worker import broker_options
from taskpacks.errors import InputError
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint, Say
from tests.sim_worker.worker.fake_server import TOKEN, wait_until
from tests.sim_worker.worker.running import alive, short_job, spawned
from tests.sim_worker.worker.scripted_engine import job
from tests.support.server import descendants

WORKER = """
import sys
from sim_worker.worker import service
from sim_worker.worker.builtin_driver import BuiltinDriver
from tests.sim_worker.worker.scripted_engine import ScriptedDriver

service.POLL_WITH_BROKER_S = 1000  # so that only a message can wake it
url, token, broker, engine = sys.argv[1:]
driver = BuiltinDriver() if engine == "real" else ScriptedDriver()
service.run_worker(driver, server_url=url, token=token, broker_url=broker)
"""


@contextmanager
def process(command, **options):
    with subprocess.Popen(command, **options) as running:
        try:
            yield running
        finally:
            running.kill()


def worker_process(server, broker="", engine="scripted"):
    command = [sys.executable, "-c", WORKER, server.url, TOKEN, broker, engine]
    return process(command, cwd=Path(__file__).parents[3])


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.exhaustive)])
def broker(request, tmp_path):
    if request.param == "sqlite":
        yield f"sqla+sqlite:///{tmp_path}/broker.sqlite3"
        return
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with process(redis, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as running:
        assert any("Ready to accept" in line for line in running.stdout)
        yield f"redis://127.0.0.1:{port}/0"


def test_celery_wakes_a_worker_and_repeated_messages_claim_nothing_twice(server, broker):
    sender = Celery(set_as_current=False, fixups=[])
    sender.conf.update(broker_options(broker))
    waiting = server.add(CheckJob())
    with sender, worker_process(server, broker) as worker:
        assert waiting.wait().kind == "check"
        wait_until(lambda: len(server.claims) >= 2)
        long_episode = server.add(job(["say", "Started."], "hang"))
        sender.send_task(WAKE_TASK, queue="builtin")
        wait_until(lambda: long_episode.events)

        check = server.add(CheckJob())
        for _ in range(5):
            sender.send_task(WAKE_TASK, queue="builtin")

        assert check.wait().kind == "check"
        assert (len(long_episode.events), long_episode.outcome) == (1, None)
        worker.terminate()
        assert worker.wait(30) == 0


def test_sigterm_hands_the_episode_back_and_leaves_no_process(server):
    held = server.add(job("spawn", "hang"))
    with worker_process(server) as worker:
        pids, folder = spawned(held)
        worker.terminate()
        assert worker.wait(30) == 0

    assert (held.outcome.fault, held.outcome.message) == ("platform", "The worker was shut down.")
    assert not alive(pids)
    assert not Path(folder).exists()


def test_sigkill_leaves_no_process_and_no_files(server):
    held = server.add(job("spawn", "hang"))
    with worker_process(server) as worker:
        pids, folder = spawned(held)
        worker.send_signal(signal.SIGKILL)

    wait_until(lambda: not alive(pids))
    assert not Path(folder).exists()


def test_sigkill_leaves_no_built_in_engine_and_none_of_its_frames(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with FakeEndpoint([Say("Hi.", delay_s=60)]) as fake:
        server.add(short_job(fake))
        with worker_process(server, engine="real") as worker:
            wait_until(lambda: fake.calls)
            children = descendants(worker.pid)
            assert list(tmp_path.rglob("*.jpg")) and "engines.host" in str(children)
            worker.send_signal(signal.SIGKILL)

    wait_until(lambda: not (alive(children) or list(tmp_path.iterdir())))


def test_an_unknown_kind_of_broker_is_refused_without_quoting_its_password():
    with pytest.raises(InputError, match="must start with redis://") as refusal:
        broker_options("amqp://guest:hunter2@localhost")

    assert "hunter2" not in str(refusal.value)


def test_the_command_exits_when_its_token_is_refused(server):
    command = [sys.executable, "-m", "egoboard.cli", "worker", "--server", f" {server.url}/ "]
    environment = {"PATH": os.environ["PATH"], "EGOBOARD_WORKER_TOKEN": "revoked"}

    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)

    assert done.returncode == 2
    assert "refused the worker's token" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_container_can_read_the_log_and_see_that_the_worker_is_alive(server, tmp_path):
    alive_file = tmp_path / "alive"
    environment = {"EGOBOARD_SERVER_URL": server.url, "EGOBOARD_WORKER_TOKEN": TOKEN}
    environment |= {"EGOBOARD_ALIVE_FILE": str(alive_file), "EGOBOARD_LOG_FORMAT": "json"}
    command = [sys.executable, "-m", "egoboard.cli", "worker"]
    server.before = lambda operation: 503

    with process(command, env=environment, stderr=subprocess.PIPE) as worker:
        lines = [json.loads(worker.stderr.readline()) for _ in range(2)]
        assert not alive_file.exists()
        server.before = lambda operation: None
        wait_until(alive_file.exists)

    assert [line["levelname"] for line in lines] == ["INFO", "WARNING"]
    assert lines[1]["message"].startswith("Waiting for the server.")
