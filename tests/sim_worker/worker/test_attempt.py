import threading
from pathlib import Path

import pytest

from sim_worker.messages import CheckJob, EpisodeSettings, RecordedReply
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, Error, FakeEndpoint, Say
from tests.sim_worker.worker.fake_server import TOKEN, wait_until
from tests.sim_worker.worker.running import alive, spawned
from tests.sim_worker.worker.scripted_engine import job

pytestmark = pytest.mark.usefixtures("worker")

KEY = "sk-planted-0123456789"


def asking(fake, *steps, **fields):
    return job(*steps, assistant=fake.endpoint("http-json"), addresses=LOOPBACK, **fields)


def test_an_episode_sends_its_events_files_and_result(server):
    server.downloads["/labels/1"] = b"OATS"
    steps = (["read_label", "scans/a.png"], ["say", "Hi", 450], ["write", "frames/0.png", "png"])

    held = server.add(job(*steps, label_urls={"scans/a.png": "/labels/1"}))

    assert held.wait().native.strict_success
    assert [event.step for event in held.events] == list(range(451))
    assert held.events[0].text == "OATS"
    assert held.files == {"frames/0.png": b"png"}


def test_the_key_reaches_the_endpoint_and_nothing_else(server, caplog):
    caplog.set_level("DEBUG")
    with FakeEndpoint([f"Your key is {KEY}", Error(401, f"{KEY} was revoked")], key=KEY) as fake:
        held = server.add(asking(fake, "ask", "ask"))
        failure = held.wait()

    assert [call.key for call in fake.calls] == [KEY, KEY]
    assert (failure.fault, held.of_kind("call")[0].reply) == ("endpoint", "Your key is [key]")
    assert "[key] was revoked" in failure.message
    assert KEY.encode() not in server.received
    assert TOKEN.encode() not in server.received
    assert KEY not in caplog.text


def test_a_retry_replays_recorded_replies_before_it_asks(server):
    with FakeEndpoint(["Fresh."]) as fake:
        replay = (RecordedReply(role="assistant", text="Recorded."),)
        held = server.add(asking(fake, "ask", "ask", replay=replay))
        held.wait()

    assert [event.text for event in held.of_kind("human")] == ["Recorded.", "Fresh."]
    assert [call.replayed for call in held.of_kind("call")] == [True, False]
    assert [call.turn for call in fake.calls] == [1]


def test_events_survive_a_restart_and_a_lost_acknowledgement(server, tmp_path):
    gate = tmp_path / "gate"
    held = server.add(
        job(["say", "before"], ["wait_for", str(gate)], ["say", "during", 3], "spawn")
    )
    wait_until(lambda: held.events)
    lost = [503]
    server.after = lambda operation: operation == "events" and lost and lost.pop()
    server.stop()
    gate.touch()
    threading.Timer(0.4, server.start).start()

    assert held.wait().kind == "episode"
    assert [event.text for event in held.of_kind("human")] == ["before", *["during"] * 3]
    assert not lost
    assert not alive(spawned(held)[0])


def test_a_stalled_frame_holds_up_neither_engine_nor_result(server):
    release = threading.Event()
    server.before = lambda operation: operation == "frame" and not release.wait(60)

    held = server.add(job(["show", 5000], ["say", "Done."]))

    assert held.wait().kind == "episode"
    assert held.frames == []
    release.set()


def test_a_cancelled_attempt_stops_at_the_next_heartbeat_and_reports_nothing(server):
    held = server.add(job("spawn", ["show", 1000], "hang"), lease_s=0.8)
    pids, folder = spawned(held)
    wait_until(lambda: held.heartbeats and held.frames[-1:] == [b"frame 999"])
    assert len(held.frames) < 100
    assert alive(pids) == sorted(pids)

    held.cancelled = True

    wait_until(lambda: not Path(folder).exists())
    assert not alive(pids)
    assert held.outcome is None


def test_an_attempt_is_dropped_when_the_server_stays_away(server):
    held = server.add(job("spawn", "hang"), lease_s=0.2)
    pids, _ = spawned(held)

    server.before = lambda operation: 502

    wait_until(lambda: not alive(pids))


def test_the_time_limit_is_the_platforms_failure(server):
    failure = server.add(job("hang"), time_limit_s=0.3).wait()

    assert failure.fault == "platform"
    assert "time limit" in failure.message


def test_a_crash_is_the_platforms_failure_with_the_logs_end(server):
    held = server.add(job("spawn", "crash"))

    failure = held.wait()

    assert failure.fault == "platform"
    assert "the floor gave way" in failure.log
    assert not alive(spawned(held)[0])


def test_an_upload_is_repeated_until_storage_is_back(server):
    outage = [503, 503]
    server.before = lambda operation: operation == "store" and outage and outage.pop()

    held = server.add(job(["write", "video.mp4", "film"]))

    assert held.wait().kind == "episode"
    assert held.files == {"video.mp4": b"film"}


def test_a_result_without_its_files_is_not_reported(server):
    server.before = lambda operation: operation == "store" and 507

    failure = server.add(job(["write", "video.mp4", "film"])).wait()

    assert failure.fault == "platform"
    assert "disk is full" in failure.message


def test_a_label_cannot_be_written_outside_its_folder(server, tmp_path):
    server.downloads["/labels/1"] = b"OATS"

    failure = server.add(job(label_urls={str(tmp_path / "a.png"): "/labels/1"})).wait()

    assert "outside the labels' folder" in failure.log
    assert not (tmp_path / "a.png").exists()


def test_a_check_that_outlasts_its_limit_blames_the_endpoint(server):
    small = EpisodeSettings(frame_cap=1)
    with FakeEndpoint(lambda call: Say("ready", delay_s=60)) as fake:
        check = CheckJob(assistant=fake.endpoint("http-json"), settings=small, addresses=LOOPBACK)
        failure = server.add(check, time_limit_s=0.2).wait()

    assert failure.fault == "endpoint"
    assert "did not get through the check" in failure.message
