import io
import json
import os
import signal
import subprocess
import sys
import tarfile
from functools import partial

import pytest

from sim_worker.isaac import Install, IsaacDriver
from sim_worker.messages import STEP_KINDS, EpisodeSettings
from tests.release_run.writer import REASONING
from tests.sim_worker.gateway.calling import KEY
from tests.sim_worker.gateway.fake_endpoint import Error, FakeEndpoint
from tests.sim_worker.isaac.machine import answering
from tests.sim_worker.worker.fake_server import TOKEN, FakeServer, wait_until
from tests.sim_worker.worker.running import alive, working

NEVER = "/never/there"
rarely = partial(pytest.param, marks=pytest.mark.exhaustive)


@pytest.fixture
def fake():
    with FakeEndpoint(answering, key=KEY, model="-lab/vlm 8b") as fake:
        yield fake


@pytest.fixture
def server():
    with FakeServer() as server:
        yield server


@pytest.fixture
def worker(server, machine):
    driver = IsaacDriver(Install(machine.checkout, gpu=2), grace_s=1.5)
    with working(server, driver, episodes=2) as slots:
        yield slots


def processes(machine):
    return [pid for trace in machine.traces("started") for pid in trace["pids"]]


def test_an_episode_is_watched_live_and_ends_in_our_own_record(
    server, worker, machine, fake, tmp_path
):
    machine.behave(wait_for=str(tmp_path / "go on"))
    held = server.add(machine.job(fake))

    wait_until(lambda: held.of_kind("assistant") and held.frames)
    assert held.outcome is None
    assert held.frames[0].startswith(b"\xff\xd8")
    (tmp_path / "go on").touch()
    result = held.wait()

    assert result.native.strict_success
    assert [call.role for call in fake.calls] == ["assistant", "human", "assistant"]
    assert [call.role for call in held.of_kind("call")] == ["assistant", "human", "assistant"]
    steps = [event for event in held.events if event.kind in STEP_KINDS]
    assert [step.step for step in steps] == list(range(len(steps)))
    assert [held.files[name] for name in held.of_kind("assistant")[0].frames] == fake.calls[
        0
    ].images
    assert held.files[result.video.file][4:8] == b"ftyp"
    public = f"{steps} {result} {held.files[result.video.captions]}"
    assert "Pick up the mug." in public
    assert REASONING not in public
    assert "1/2" not in public
    with tarfile.open(fileobj=io.BytesIO(held.files[result.raw_archive])) as archive:
        assert any(name.endswith("run_manifest.json") for name in archive.getnames())
    assert not alive(processes(machine))


def test_the_launcher_gets_the_boards_settings_and_no_secret_or_stray_variable(
    server, worker, machine, fake, monkeypatch
):
    stray = [
        "CUDA_VISIBLE_DEVICES",
        "ISAAC_VIS_GATE",
        "INTERACTIVEWORLD_HUMAN_TOKENS",
        "http_proxy",
    ]
    for name in (*stray, "GEMINI_API_KEY", "EGOBOARD_WORKER_TOKEN"):
        monkeypatch.setenv(name, "operators-own")
    settings = EpisodeSettings(seed=7, max_ticks=1, frame_cap=16)

    held = server.add(machine.job(fake, settings=settings))

    assert not held.wait().native.strict_success
    (trace,) = machine.traces("started")
    flags = dict(argument.split("=", 1) for argument in trace["arguments"][1:])
    assert flags.items() >= {
        ("--task-id", machine.packs[0].task_id),
        *{"--gpus": "2", "--seed": "7", "--max-ticks": "1", "--assistant-frame-cap": "16"}.items(),
        ("--assistant-model", "-lab/vlm 8b"),
    }
    assert float(flags["--assistant-timeout-s"]) > 2 * fake.endpoint().timeout_s
    assert trace["environment"]["PYTHONUTF8"] == "1"
    gateway_token = trace["environment"].pop(flags["--human-api-key-env"])
    for secret in ("operators-own", KEY, fake.origin, gateway_token):
        assert secret not in json.dumps(trace)
        assert secret.encode() not in server.received


def test_a_human_whose_thoughts_count_against_the_cap_has_room_to_answer(
    server, worker, machine, fake
):
    fake.model = "thinker"

    assert (
        server.add(machine.job(fake, human=fake.endpoint("gemini", max_tokens=8192)))
        .wait()
        .native.strict_success
    )

    configs = [call.json["generationConfig"] for call in fake.calls if call.role == "human"]
    assert {config["maxOutputTokens"] for config in configs} == {8192}


def test_the_gateway_retries_where_the_release_would_void(server, worker, machine, fake):
    hiccups = [Error(503), Error(429)]
    fake.answers = lambda call: hiccups.pop() if hiccups else answering(call)

    assert server.add(machine.job(fake)).wait().native.strict_success


def test_two_slots_share_the_card_and_custom_packs_use_their_own_launcher(
    server, worker, machine, fake, tmp_path
):
    machine.behave(wait_for=str(tmp_path / "go on"))
    server.downloads["/labels/1"] = b"OATS"
    labels = {"jar.png": "/labels/1"}
    jobs = [machine.job(fake, control="silent", assistant=None)]
    jobs.append(machine.job(fake, frozen=False, label_urls=labels))
    silent, custom = map(server.add, jobs)

    wait_until(lambda: silent.events and custom.events)
    (tmp_path / "go on").touch()

    assert [held.wait().native.strict_success for held in (silent, custom)] == [False, True]
    launched = {trace["arguments"][0]: trace["labels"] for trace in machine.traces("started")}
    assert launched == {"interactiveworld": {}, "run_taskpack": {"jar.png": "OATS"}}


@pytest.mark.parametrize(("role", "fault"), [("assistant", "endpoint"), ("human", "human")])
def test_an_outage_ends_the_episode_at_once_and_names_whose_it_is(
    server, worker, machine, fake, role, fault
):
    machine.behave(wait_for=NEVER)
    fake.answers = lambda call: Error(500) if call.role == role else answering(call)

    failure = server.add(machine.job(fake)).wait()

    assert (failure.fault, "HTTP 500" in failure.message) == (fault, True)
    assert not alive(processes(machine))


@pytest.mark.parametrize(
    ("behaviour", "frozen", "message", "log"),
    [
        ({"refuse": True}, True, "refused to start", "error: the preflight failed"),
        ({"no_start": True}, True, "failed to start", "Vulkan found no device"),
        rarely({"no_start": True}, False, "failed to start", "Vulkan found no device"),
        rarely({"no_start": True, "exit": 0}, True, "without a result", ""),
        rarely({"no_start": True, "exit": 130}, True, "interrupted", ""),
        ({"signal": signal.SIGKILL}, False, "signal 9", ""),
        ({"raise": True}, True, "the scene broke", "Traceback"),
        rarely({"raise": True}, False, "the scene broke", "Traceback"),
        rarely({"void": ["simulator_ok"]}, False, "simulator", ""),
        ({"void": ["assistant_transport_ok"]}, True, "transport", ""),
        rarely({"tamper": True}, True, "changed, added or lost", ""),
    ],
)
def test_every_other_failure_is_the_platforms_with_the_logs_end(
    server, worker, machine, fake, behaviour, frozen, message, log
):
    machine.behave(**behaviour)

    failure = server.add(machine.job(fake, frozen=frozen)).wait()

    assert failure.fault == "platform"
    assert message in failure.message
    assert log in failure.log
    assert not alive(processes(machine))


@pytest.mark.exhaustive
def test_a_verified_result_stands_when_the_launchers_reports_fail(server, worker, machine, fake):
    machine.behave(exit=2)

    assert server.add(machine.job(fake)).wait().native.strict_success


def test_a_job_that_the_release_would_misplay_is_not_launched(server, worker, machine, fake):
    other_version = server.add(machine.job(fake, taskpack=machine.packs[0].text + "\n"))
    no_human = server.add(machine.job(fake, human=None, human_policy="literal"))

    assert "Check out the commit" in other_version.wait().message
    assert "the Human is a model" in no_human.wait().message
    assert machine.traces("started") == []


def test_nothing_is_launched_until_the_operator_accepts_the_licence(
    server, worker, machine, fake, monkeypatch
):
    monkeypatch.delenv("OMNI_KIT_ACCEPT_EULA")

    assert "licence" in server.add(machine.job(fake)).wait().message
    assert machine.traces("started") == []


@pytest.mark.parametrize("deaf", [rarely(False), True])
def test_a_cancellation_interrupts_the_launcher_and_leaves_nothing(
    server, worker, machine, fake, deaf
):
    machine.behave(wait_for=NEVER, deaf=deaf)
    held = server.add(machine.job(fake), lease_s=1)
    wait_until(lambda: held.of_kind("action"))

    held.cancelled = True

    wait_until(lambda: not alive(processes(machine)))
    assert machine.traces("interrupted")
    assert held.outcome is None


def test_a_hung_episode_ends_at_the_time_limit(server, worker, machine, fake):
    machine.behave(wait_for=NEVER, deaf=True)

    failure = server.add(machine.job(fake), time_limit_s=1.5).wait()

    assert (failure.fault, "time limit" in failure.message) == ("platform", True)
    assert not alive(processes(machine))


@pytest.mark.parametrize("ending", [signal.SIGTERM, rarely(signal.SIGKILL)])
def test_the_command_leaves_no_isaac_process_however_it_ends(server, machine, fake, ending):
    machine.behave(wait_for=NEVER)
    held = server.add(machine.job(fake))
    command = [sys.executable, "-m", "egoboard.cli", "worker", "--engine", "isaac", "--gpu", "2"]
    command += ["--server", server.url, "--token-env", "LAB_TOKEN"]
    environment = machine.environment | {"LAB_TOKEN": TOKEN}
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as worker:
        try:
            wait_until(lambda: held.of_kind("action"))
        finally:
            os.kill(worker.pid, ending)

    wait_until(lambda: not alive(processes(machine)))
    assert machine.traces("interrupted")
    assert (server.claims[0].engine, server.claims[0].gpu) == ("isaac", "2: NVIDIA A100")
    assert (held.outcome is not None) == (ending == signal.SIGTERM)
