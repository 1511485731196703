"""A relay on one web process and a worker on another, with nothing between them but the stores."""

import signal

import pytest

from tests.cluster.clients import Api
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint, Say, attentive
from tests.support.cluster import Cluster
from tests.support.processes import Process
from tests.support.server import EGOBOARD, SMOKE_ONLY, clean_environment, wait_for

KEY = "sk-planted-relay-5c1e0b77"
GUIDANCE = ["$interrupt$Put the mug on the tray.", "$silent$", "$silent$", "$done$"]

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(900)]


def test_a_relayed_run_outlives_its_web_process_and_asks_each_turn_once(services, tmp_path):
    def answer(call):
        if call.role == "check":
            return attentive(call)
        if len(endpoint.episode_calls) == 2:
            cluster.webs[1].stop(signal.SIGKILL)
            cluster.webs[1].start()
        return Say(GUIDANCE[min(call.turn, 3)], input_tokens=None)

    cluster = Cluster(tmp_path, services.new_install(), workers=1, **SMOKE_ONLY)
    with cluster, FakeEndpoint(answer, key=KEY) as endpoint:
        token = cluster.command("admin", "api-token", "test").stdout.strip()
        (api := Api(cluster.urls, token)).prepare(cluster, tmp_path)
        command = [EGOBOARD, "submit", "--relay", "--server", cluster.urls[1], "--board", "short"]
        command += ["--model", endpoint.model, "--base-url", endpoint.url(), "--api-key-env", "K"]
        environment = clean_environment(EGOBOARD_TOKEN=token, K=KEY)
        with Process("relay", command, tmp_path, env=environment) as relay:
            wait_for(lambda: not relay.running, "the run", 600)
        said = relay.log_file.read_text()
        assert relay.process.returncode == 0, said
        (run,) = api.every("runs/", board="short")

    assert "Connected again." in said
    assert (run["summary"]["native"]["overall"]["passed"], run["is_trial"]) == (4, False)
    turns = [(call.headers["egoboard-episode"], call.turn) for call in endpoint.episode_calls]
    assert len(turns) == len(set(turns)) == run["summary"]["calls"]
    assert KEY not in cluster.log
    assert endpoint.origin not in cluster.log
