import time

from sim_worker.messages import CheckJob
from sim_worker.worker.slots import FAILURES_BEFORE_RESTING
from tests.sim_worker.worker.fake_server import wait_until
from tests.sim_worker.worker.running import working
from tests.sim_worker.worker.scripted_engine import ScriptedDriver, job


def test_one_wake_up_drains_the_queue_without_passing_the_slots(server, tmp_path):
    gate = tmp_path / "gate"
    held = [server.add(job(["say", "Started."], ["wait_for", str(gate)])) for _ in range(3)]

    with working(server, ScriptedDriver(), episodes=2, poll_s=1000):
        wait_until(lambda: held[0].events and held[1].events)
        assert list(server.due) == held[2:]
        assert server.claims[-1].kinds == ("check",)
        gate.touch()

        assert [each.wait().kind for each in held] == ["episode"] * 3


def test_a_worker_waits_for_a_server_that_is_not_ready(server):
    outage = [503, 502]
    server.before = lambda operation: outage and outage.pop()

    with working(server, ScriptedDriver()):
        assert server.add(CheckJob()).wait().kind == "check"


def test_a_broken_machine_rests_before_it_takes_another_episode(server):
    held = [server.add(job("crash")) for _ in range(FAILURES_BEFORE_RESTING + 1)]
    reported = []
    server.before = lambda step: step == "outcome" and reported.append(time.monotonic())

    with working(server, ScriptedDriver(), poll_s=1000):
        assert "the floor gave way" in held[-1].wait().log

    assert reported[-1] - reported[-2] >= 1
