import json

import pytest
from typer.testing import CliRunner

from egoboard.cli import app
from sim_worker.isaac import Install
from taskpacks import InputError
from tests.sim_worker.worker.fake_server import TOKEN, FakeServer


def failures(*flags):
    done = CliRunner().invoke(app, ["doctor", "--engine", "isaac", "--json", *flags])
    report = json.loads(done.stdout)
    assert done.exit_code == (0 if report["ok"] else 1)
    return {
        c["name"]: f"{c['detail']} {c['fix']} {c['log']}" for c in report["checks"] if not c["ok"]
    }


def test_a_ready_machine_passes_and_plays_a_baseline(machine):
    done = CliRunner().invoke(app, ["doctor", "--engine", "isaac", "--episode"])

    assert done.exit_code == 0, done.output
    assert [line.split()[1] for line in done.stdout.splitlines()[:-1]] == [
        *("disk", "ffmpeg", "licence", "launchers", "checkout", "assets", "fonts", "gpu"),
        *("isaacsim", "omnigibson", "smplx", "torch", "episode"),
    ]
    assert "--assistant-control=oracle-verbal" in machine.traces("started")[0]["arguments"]


def test_each_fault_of_the_machine_is_named_with_its_fix(machine, monkeypatch, tmp_path):
    machine.write("InteractiveWorld/notes.txt", "")
    machine.report_assets({"name": "Walk", "environment_variable": "WALK_CLIP", "ok": False})
    (machine.checkout / "simulator/physical_world/fonts/DejaVuSans.ttf").unlink()
    monkeypatch.setenv("INTERACTIVEWORLD_FONT_REG", str(tmp_path / "absent.ttf"))
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(tmp_path / "absent"))

    found = failures("--slots", "3", "--episode")

    assert found.keys() == {"ffmpeg", "checkout", "assets", "fonts", "gpu"}
    assert "notes.txt was added" in found["checkout"]
    assert "WALK_CLIP Run InteractiveWorld's launch/prepare_assets.sh" in found["assets"]
    assert "9 GB free Each slot needs about 4 GB" in found["gpu"]
    assert machine.traces("started") == []


def test_a_package_that_is_broken_or_of_another_version_fails(machine):
    machine.install("isaacsim", "5.10.0")
    machine.install("smplx", "0.1.28", "import chumpy")

    found = failures()

    assert found.keys() == {"isaacsim", "smplx"}
    assert "5.10.0 Install isaacsim 5.1" in found["isaacsim"]
    assert "No module named 'chumpy'" in found["smplx"]


def test_the_oracles_known_failures_are_not_held_against_the_machine(machine, monkeypatch):
    tasks = Install(machine.checkout).frozen_tasks()
    sound = next(task for task in tasks.values() if not task.task_id.startswith("WATCH"))
    listed = dict.fromkeys(["GUIDE-14004", "WATCH-108002", "ASK-13000"], sound)
    monkeypatch.setattr(Install, "frozen_tasks", lambda self: listed)

    assert Install(machine.checkout).baseline_job().task_id == "ASK-13000"
    for task_id in ("GUIDE-14004", "WATCH-108002"):
        with pytest.raises(InputError, match="on any machine"):
            Install(machine.checkout).baseline_job(task_id)


def test_a_failed_baseline_shows_the_log(machine):
    machine.behave(no_start=True)

    assert "Vulkan found no device" in failures("--episode")["episode"]


@pytest.mark.parametrize("answer", ["", "NO"])
def test_none_of_the_releases_programs_runs_before_the_licence_is_accepted(
    machine, monkeypatch, tmp_path, answer
):
    monkeypatch.setenv("OMNI_KIT_ACCEPT_EULA", answer)
    machine.install("isaacsim", "5.1.0", f"open({str(tmp_path / 'imported')!r}, 'w')")

    assert failures("--episode").keys() == {"licence"}
    assert not (tmp_path / "imported").exists()


def test_a_worker_on_an_unready_machine_says_why_and_claims_nothing(machine, monkeypatch):
    machine.script("bin/nvidia-smi", "echo 'No devices were found'; exit 6")
    monkeypatch.setenv("EGOBOARD_WORKER_TOKEN", TOKEN)

    with FakeServer() as server:
        done = CliRunner().invoke(app, ["worker", "--engine", "isaac", "--server", server.url])

    assert (done.exit_code, server.claims) == (1, [])
    assert "No devices were found" in done.stderr
