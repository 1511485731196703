"""One launcher for several of a run's episodes."""

import io
import json
import signal
import subprocess
import tarfile

import pytest

from sim_worker.isaac import Install, IsaacDriver
from tests.sim_worker.gateway.calling import KEY
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint
from tests.sim_worker.isaac.machine import answering
from tests.sim_worker.worker.fake_server import FakeServer, wait_until
from tests.sim_worker.worker.running import alive, working


@pytest.fixture
def fake():
    with FakeEndpoint(answering, key=KEY) as fake:
        yield fake


@pytest.fixture
def server():
    with FakeServer() as server:
        yield server


@pytest.fixture
def packs(machine):
    by_id = {pack.task_id: pack for pack in machine.packs}
    return [by_id[task_id] for task_id in Install(machine.checkout).frozen_tasks()]


def queue(server, machine, fake, packs, **terms):
    ids = [pack.task_id for pack in packs]
    return [
        server.add(machine.job(fake, pack), following=ids[number:], **terms)
        for number, pack in enumerate(packs, 1)
    ]


def one_gpu(server, machine):
    return working(server, IsaacDriver(Install(machine.checkout), grace_s=1.5))


def processes(machine):
    return [pid for trace in machine.traces("started") for pid in trace["pids"]]


def test_each_episode_has_its_own_record_and_is_reported_as_it_ends(
    server, machine, fake, packs, tmp_path
):
    machine.behave(wait_for=str(tmp_path / "go on"), only=packs[2].task_id)
    fake.answers = lambda call: (
        answering(call)
        if call.turn or call.role == "human"
        else (f"$interrupt${call.turns[-1].text}")
    )
    held = queue(server, machine, fake, packs[:3])

    with one_gpu(server, machine):
        results = [held[0].wait(), held[1].wait()]
        wait_until(lambda: held[2].of_kind("assistant") and held[2].frames)
        assert held[2].outcome is None
        (tmp_path / "go on").touch()
        results.append(held[2].wait())

    assert len(machine.traces("started")) == 1
    assert not alive(processes(machine))
    for each, pack, result in zip(held, packs, results, strict=False):
        assert [call.role for call in each.of_kind("call")] == ["assistant", "human", "assistant"]
        assert pack.task_id in each.of_kind("call")[0].reply
        assert pack.task_id in each.of_kind("assistant")[0].text
        assert result.native.strict_success

    with tarfile.open(fileobj=io.BytesIO(held[1].files[results[1].raw_archive])) as archive:
        assert not any(packs[0].task_id in name for name in archive.getnames())
        archive.extractall(tmp_path / "run", filter="data")
    evidence = {"task_id": packs[1].task_id, "run_evidence_sha256": results[1].run_evidence_sha256}
    (tmp_path / "evidence.json").write_text(json.dumps(evidence))
    launcher = machine.checkout / "launch/interactiveworld.sh"
    flags = ["--output-dir", tmp_path / "run", "--adjudication", tmp_path / "evidence.json"]
    subprocess.run(
        [launcher, "--resume", *flags], env=Install(machine.checkout).environment(), check=True
    )


def test_no_model_is_called_for_a_task_that_the_server_withholds(server, machine, fake, packs):
    held = server.add(machine.job(fake, packs[0]), following=[packs[1].task_id])
    server.before = lambda operation: operation == "next" and wait_for_the_call()

    def wait_for_the_call():
        (trace,) = machine.traces("started")
        run = next(flag for flag in trace["arguments"] if flag.startswith("--output-dir="))
        folder = machine.root.joinpath(run.partition("=")[2])
        wait_until(lambda: any(folder.glob(f"workers/*/*{packs[1].task_id}*_io/*request.json")))

    with one_gpu(server, machine):
        assert held.wait().native.strict_success

    assert len(fake.calls) == 3
    assert not alive(processes(machine))


@pytest.mark.parametrize(
    "trouble",
    [
        {"signal": signal.SIGKILL},
        pytest.param({"raise": True}, marks=pytest.mark.exhaustive),
        pytest.param({"void": ["frames_usable"]}, marks=pytest.mark.exhaustive),
    ],
    ids=" ".join,
)
def test_a_crash_or_a_void_costs_only_its_own_episode(server, machine, fake, packs, trouble):
    machine.behave(only=packs[1].task_id, **trouble)
    held = queue(server, machine, fake, packs[:3])

    with one_gpu(server, machine):
        outcomes = [each.wait() for each in held]

    assert [each.kind for each in outcomes] == ["episode", "failure", "episode"]
    assert len(held[2].of_kind("call")) == 3
    assert len(machine.traces("started")) == 2


def test_a_cancellation_stops_the_launcher_and_takes_nothing_more(server, machine, fake, packs):
    machine.behave(wait_for="/never/there", only=packs[1].task_id)
    first = server.add(machine.job(fake, packs[0]), following=[p.task_id for p in packs[1:3]])
    second = server.add(machine.job(fake, packs[1]), lease_s=1)

    with one_gpu(server, machine):
        wait_until(lambda: second.of_kind("action"))
        second.cancelled = True
        wait_until(lambda: not alive(processes(machine)))
        assert first.wait().native.strict_success

    assert second.outcome is None


def test_an_early_done_in_a_watch_task_is_the_models_failure_and_isaac_plays_on(
    server, machine, fake, packs
):
    watch = next(pack for pack in packs if pack.family == "WATCH")
    at = min(packs.index(watch), len(packs) - 2)
    pair = packs[at : at + 2]
    fake.answers = ["$done$"] * 2
    held = queue(server, machine, fake, pair)

    with one_gpu(server, machine):
        outcomes = [each.wait() for each in held]

    assert outcomes[pair.index(watch)].fault == "model"
    assert len(machine.traces("started")) == 1
