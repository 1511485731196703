import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from egobench.assistant import scenarios
from egoboard.cli import app
from taskpacks import InputError
from tests.egobench.assistant.packs import pack_text
from tests.sim_worker.gateway.fake_endpoint import Error, FakeEndpoint

ORACLE = ("--assistant-control", "oracle-verbal")
KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def taskpack(tmp_path):
    path = tmp_path / "task.json"
    path.write_text(pack_text())
    return "--taskpack", str(path)


@pytest.fixture
def evaluate(out):
    def run(*flags, folder=out):
        arguments = ["evaluate", "--output-dir", str(folder), *map(str, flags)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


def report_in(out):
    return json.loads((out / "report.json").read_text())


def model_at(fake):
    return (
        *("--assistant-provider", "http-json", "--assistant-model", "fake-model"),
        *("--assistant-base-url", fake.url("http-json")),
    )


def test_a_suite_is_reported_in_interactiveworlds_shape(evaluate, out):
    result = evaluate("--suite", "smoke", *ORACLE, "--no-render")
    report = report_in(out)
    assert (result.exit_code, report["status"], report["task_count"]) == (0, "PENDING", 6)
    assert report["native_taskpack"]["strict_pass_rate"] == 1
    assert report["release_rubric"]["strict_pass_rate"] is None
    assert report["categories"]["Finding"]["native_strict_pass_rate"] == 1
    for task in report["tasks"]:
        assert task["run_status"] == "COMPLETED"
        assert task["native_taskpack_outcome"]["strict_success"] is True
        assert task["participants"]["human"]["policy"] == "literal"
        assert json.loads((out / "reports" / f"{task['task_id']}.json").read_text()) == task
    assert "Prevention" in result.stdout and "100.0%" in result.stdout


@pytest.mark.exhaustive
def test_failing_every_task_is_still_a_finished_run(evaluate, out):
    flags = ("--category", "finding", "--assistant-control", "silent", "--max-ticks", 2)
    assert evaluate("--suite", "smoke", "--no-render", *flags).exit_code == 0
    report = report_in(out)
    assert (report["task_count"], report["native_taskpack"]["strict_pass_rate"]) == (1, 0)
    assert report["tasks"][0]["counters"]["n_ticks"] == 2


@pytest.mark.exhaustive
def test_a_failure_gets_its_video(evaluate, out, taskpack):
    evaluate(*taskpack, "--assistant-control", "silent", "--video", "failures")
    [task] = report_in(out)["tasks"]
    assert task["video"]["path"] == str(out / "episodes" / "GUIDE-1" / "video.mp4")
    assert (out / "episodes" / "GUIDE-1" / "video.mp4").stat().st_size > 1000
    assert task["transcript"][-1]["time_s"] > 0


def test_a_void_is_left_out_and_resume_replays_its_replies(evaluate, out, taskpack, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    with FakeEndpoint(["Put the red mug on the table.", Error(503)], key=KEY) as fake:
        flags = (*taskpack, *model_at(fake), "--assistant-api-key-env", "MY_KEY", "--no-render")
        assert evaluate(*flags).exit_code == 1
        report = report_in(out)
        assert report["native_taskpack"]["strict_pass_rate"] is None
        assert report["tasks"][0]["run_validity"]["failed_checks"] == ["assistant_transport_ok"]

        fake.answers = ["$done$"]
        assert evaluate("--resume").exit_code == 0
        assert report_in(out)["native_taskpack"]["strict_pass_rate"] == 1

        calls = len(fake.calls)
        assert evaluate(*flags, "--resume").exit_code == 0
        assert len(fake.calls) == calls
        with pytest.raises(InputError, match="started with seed 0, not 5"):
            evaluate("--resume", "--seed", 5)
        with pytest.raises(InputError, match="holds a run"):
            evaluate(*flags)
    assert not [path for path in out.rglob("*.*") if KEY.encode() in path.read_bytes()]


@pytest.mark.exhaustive
def test_human_flags_make_the_human_a_model(evaluate, out, taskpack):
    action = "<action>[Grab] <red_mug> (1), [Put] <red_mug> (1) <table> (1)</action>"
    with FakeEndpoint([action]) as fake:
        human = [flag.replace("assistant", "human") for flag in model_at(fake)]
        assert evaluate(*taskpack, *ORACLE, *human, "--no-render").exit_code == 0
    [task] = report_in(out)["tasks"]
    assert task["participants"]["human"]["policy"] == "model"
    assert task["native_taskpack_outcome"]["strict_success"]


def test_a_wrong_key_is_found_before_anything_is_written(evaluate, out, taskpack):
    with FakeEndpoint(["$done$"], key=KEY) as fake:
        result = evaluate(*taskpack, *model_at(fake), "--no-render")
    assert result.exit_code == 1 and "401" in result.stderr
    assert not out.exists()


@pytest.mark.exhaustive
def test_an_interrupted_run_stops_at_once_and_says_how_to_go_on(out, taskpack):
    playing, release = threading.Event(), threading.Event()

    def hang(call):
        if call.role == "assistant":
            playing.set()
            release.wait(60)
        return "$done$"

    with FakeEndpoint(hang) as fake:
        flags = ["--output-dir", str(out), "--no-render", *taskpack, *model_at(fake)]
        command = [sys.executable, "-m", "egoboard.cli", "evaluate", *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert playing.wait(60)
            process.send_signal(signal.SIGTERM)
            _, errors = process.communicate(timeout=30)
        release.set()
    assert process.returncode == 130
    assert "--resume" in errors and "Traceback" not in errors


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "either --suite"),
        ("--suite hom", "should be smoke, home.* or a folder"),
        ("PACK", "Give --assistant-model"),
        ("PACK --assistant-model m", "--assistant-base-url"),
        ("--suite smoke --assistant-model m --human-policy scripted", "cannot evaluate a model"),
        ("PACK --assistant-control silent --category Cooking", "Nearest: "),
        ("PACK --assistant-control silent --task-id ASK-1", "not among the tasks"),
        ("--suite smoke --assistant-control loud", "--assistant-control: "),
        ("--suite smoke --assistant-frame-cap 0", "--assistant-frame-cap: "),
        ("--suite smoke --video all --no-render", "needs frames"),
        ("--suite smoke --jobs 0", "--jobs"),
        ("--taskpack absent.json --assistant-control silent", "absent.json"),
        (
            "PACK --assistant-model m --assistant-base-url http://127.0.0.1:9/v1 "
            "--assistant-api-key-env NO_SUCH_VARIABLE",
            "not set",
        ),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(evaluate, out, taskpack, flags, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(*flags.replace("PACK", " ".join(taskpack)).split())
    assert not out.exists()


@pytest.mark.parametrize(
    ("folder", "cause"),
    [
        ("task.json/out", "Not a directory"),
        ("n" * 300, "File name too long"),
        ("loop/out", "symbolic links"),
        ("caf\udce9", "UTF-8"),
    ],
)
def test_an_unusable_output_folder_is_bad_input(evaluate, tmp_path, taskpack, folder, cause):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=cause):
        evaluate(*taskpack, *ORACLE, "--no-render", folder=tmp_path / folder)


@pytest.mark.parametrize(("flags", "images"), [("--no-render", 0), ("--human-frame-cap 1", 1)])
def test_the_humans_check_sends_no_more_images_than_an_episode(evaluate, taskpack, flags, images):
    with FakeEndpoint(["Ready."]) as fake:
        fake.answers = lambda call: Error(401) if len(fake.calls) > 1 else "Ready."
        human = [flag.replace("assistant", "human") for flag in model_at(fake)]
        assert evaluate(*taskpack, *ORACLE, *human, *flags.split()).exit_code == 1
    assert max(len(call.images) for call in fake.calls) == images


def test_an_unfair_task_is_flagged(evaluate, out, tmp_path):
    pack = json.loads(pack_text())
    pack["executable_spec"]["world"]["objects"]["milk"]["cue"] = "native_nutrition"
    (path := tmp_path / "unfair.json").write_text(json.dumps(pack))
    result = evaluate("--taskpack", path, *ORACLE, "--no-render")
    [task] = report_in(out)["tasks"]
    assert "BEHAVIOR texture" in task["unfair"][0]
    assert "not fair on this engine: GUIDE-1" in result.stdout


def test_a_partial_suite_says_what_it_lacks(evaluate, tmp_path):
    scenarios.SMOKE.write(suite := tmp_path / "suite")
    next(suite.rglob("*.taskpack.json")).unlink()
    with FakeEndpoint(["$done$"], key=KEY) as fake:
        result = evaluate("--suite", suite, *model_at(fake), "--no-render")
    assert "1 of 6 TaskPacks are missing" in result.stderr


@pytest.mark.exhaustive
def test_no_episode_outlives_a_killed_run(out, taskpack):
    playing, release = threading.Event(), threading.Event()

    def hang(call):
        if call.role == "assistant":
            playing.set()
            release.wait(60)
        return "$done$"

    with FakeEndpoint(hang) as fake:
        flags = ["--output-dir", str(out), "--no-render", *taskpack, *model_at(fake)]
        command = [sys.executable, "-m", "egoboard.cli", "evaluate", *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
            try:
                assert playing.wait(60)
                process.kill()
                process.communicate(timeout=10)  # the pipe ends when its last holder does
            finally:
                release.set()
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
