"""Seeded faults on real processes, after which nothing may be lost.

EGOBOARD_FAULTS sets how many (the default is each kind once), and EGOBOARD_FAULT_SEED the seed.
"""

import os
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from tests.cluster.clients import Api, Viewer, decodes, review_next
from tests.cluster.faults import LEASE_S, ClusterFaults, EmbeddedFaults, Model
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint
from tests.support.cluster import Cluster
from tests.support.server import SMOKE_ONLY, Server, descendants, is_alive, wait_for

COUNT = int(os.environ.get("EGOBOARD_FAULTS", 0))
SEED = int(os.environ.get("EGOBOARD_FAULT_SEED", 0))
KEY = "sk-planted-faults-3be19d04aa"

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(900 + 30 * COUNT)]


def test_a_cluster_loses_nothing(services, tmp_path):
    variables = {"EGOBOARD_LEASE_SECONDS": str(LEASE_S), "EGOBOARD_ALLOWED_ENDPOINTS": "127.0.0.1"}
    with Cluster(tmp_path, services.new_install(), **variables, **SMOKE_ONLY) as cluster:
        faults = ClusterFaults(Random(SEED), Model(Random(SEED)), cluster, services)
        seen = Ordeal(cluster, cluster.urls, faults, tmp_path).run()
    wait_for(lambda: not any(map(is_alive, seen)), "every child process to end", 30)
    assert KEY not in cluster.log


@pytest.mark.exhaustive
def test_the_embedded_install_loses_nothing(tmp_path):
    variables = {"EGOBOARD_LEASE_SECONDS": str(LEASE_S), **SMOKE_ONLY}
    with Server(tmp_path, "--slots", "2", **variables) as server:
        faults = EmbeddedFaults(Random(SEED), Model(Random(SEED)), server)
        seen = Ordeal(server, [server.url], faults, tmp_path).run()
    wait_for(lambda: not any(map(is_alive, seen)), "every child process to end", 30)
    assert KEY.encode() not in server.stored_bytes()


class Ordeal:
    """A submitter, viewers and a reviewer, who keep at it while the faults come."""

    def __init__(self, install, urls, faults, folder):
        self.urls, self.faults, self.folder = urls, faults, folder
        self.api = Api(urls, install.command("admin", "api-token", "faults").stdout.strip())
        self.api.prepare(install, folder)
        self.viewers, self.confirmed, self.processes = {}, {}, set()

    def run(self):
        """Gives the id of every process that it saw."""
        over = threading.Event()
        with (
            FakeEndpoint(self.faults.model, key=KEY, model="m") as endpoint,
            ThreadPoolExecutor() as pool,
        ):
            reviewer = pool.submit(self.review_until, over)
            try:
                injected = self.inject(endpoint)
                wait_for(lambda: not self.active_runs(), "the runs to end", 600)
            finally:
                over.set()
            reviewer.result()
        print(f"{injected.total()} faults: {dict(injected)}\n{self.check()}")
        return self.processes

    def inject(self, endpoint):
        injected, due = Counter(), []
        while injected.total() < (COUNT or len(self.faults.all())):
            if not self.active_runs():
                self.submit(endpoint)
            self.faults.pause(3)
            for root in self.faults.roots():
                self.processes |= {root, *descendants(root)}
            due = due or self.faults.random.sample(self.faults.all(), len(self.faults.all()))
            if due[-1]() is not False:
                injected[due.pop().__name__.removeprefix("fault_")] += 1
        return injected

    def submit(self, endpoint):
        address = {"provider": "http-json", "base_url": endpoint.url("http-json"), "api_key": KEY}
        trial = {"frame_cap": 2, "review_trial": True, "is_public": True}
        self.api.post("runs/", board="short", model="m", **address, **trial)
        for episode in self.api.every("episodes/", board="short"):
            if episode["id"] not in self.viewers:
                self.viewers[episode["id"]] = Viewer(self.urls, episode["id"])

    def active_runs(self):
        runs = [run for run in self.api.every("runs/") if not run["ended_at"]]
        for run in runs:
            if run["state"] == "paused":
                self.api.send("POST", f"runs/{run['id']}/resume/", {})
        return runs

    def review_until(self, over):
        while review_next(self.api, self.confirmed) or not over.is_set():
            time.sleep(1)

    def check(self):
        tally = Counter()
        for episode in self.api.every("episodes/", board="short"):
            states = [attempt["state"] for attempt in episode["attempts"]]
            tally.update(
                [episode["state"], *(a["fault"] for a in episode["attempts"] if a["fault"])]
            )
            assert "running" not in states
            assert states.count("finished") == (episode["state"] == "finished")
            if episode["state"] == "finished":
                assert decodes(self.api.video_url(episode), self.folder / "video.mp4")
                self.check_viewer(episode["id"])
            elif episode["state"] == "void":
                assert all(attempt["fault"] for attempt in episode["attempts"])
            else:
                run = self.api.get(f"runs/{episode['run']}/")
                assert episode["state"] == "cancelled"
                assert run["problem"]
        assert all(failure["message"] for failure in self.api.every("operations/failures/"))
        for (path, key), revision in self.confirmed.items():
            stored = {
                v["criterion"]: v["revision"] for v in self.api.get(path)["sheet"]["verdicts"]
            }
            assert stored[key] >= revision
        assert tally["finished"] > 0
        assert self.confirmed
        return f"Episodes and void attempts: {dict(tally)}. Verdicts: {len(self.confirmed)}."

    def check_viewer(self, episode_id):
        (viewer := self.viewers[episode_id]).join(60)
        steps = [step["step"] for step in self.api.every(f"episodes/{episode_id}/steps/")]
        assert (viewer.state, viewer.steps) == ("finished", steps)
        assert steps == list(range(len(steps)))
