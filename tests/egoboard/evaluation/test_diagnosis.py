import json
import tarfile
from pathlib import Path

import gymnasium
import pytest
from typer.testing import CliRunner

import egoboard
from egoboard.cli import app
from tests.egoboard.agents import REPLIES, turn_of

MARKUP = "$interrupt$Pick up the <b>unicorn</b>."


def stumbles(messages):
    return (MARKUP, REPLIES[0], "$done$")[turn_of(messages)]


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_an_evaluation_is_diagnosed_and_can_be_again_without_the_model(short_suite, tmp_path):
    task_id = "GUIDE-red-mug"
    report = egoboard.evaluate(
        stumbles, suite=short_suite, task_ids=[task_id], output_dir=tmp_path, render=False
    )
    diagnosis = report.tasks[0]["diagnosis"]
    assert list(diagnosis["levels"]) == ["L1", "L2", "L3", "L4", "L5", "L6"]
    assert (len(diagnosis["turns"]), diagnosis["lost_at_tick"]) == (3, 2)
    error = diagnosis["first_error"]
    assert (error["tick"], error["cause"]) == (0, "executable-instruction")
    assert "red mug" in error["better_reply"]
    page = (tmp_path / "report.html").read_text()
    assert "is too vague to act on" in page and f'href="#{task_id}-tick-0"' in page
    assert "<b>unicorn" not in page

    files = [tmp_path / name for name in ("report.json", "report.html")]
    before = [file.read_text() for file in files]
    assert json.loads(before[0])["diagnosis"]["errors"][0]["episodes"] == [task_id]
    record = tmp_path / "episodes" / task_id / "episode.json"
    stored = json.loads(record.read_text())
    del stored["outcome"]["diagnosis"]
    record.write_text(json.dumps(stored))
    files[1].unlink()
    assert "is too vague to act on (1)" in command("diagnose", tmp_path).output
    assert [file.read_text() for file in files] == before


def test_a_folder_from_0_1_0_gets_what_its_traces_support_and_keeps_the_rest(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "evaluation-0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    before = json.loads((tmp_path / "report.json").read_text())
    assert "from the trace alone" in command("diagnose", tmp_path, "--jobs", 1).output
    after = json.loads((tmp_path / "report.json").read_text())
    for task in after["tasks"]:
        assert "protocol 1" in task.pop("diagnosis")["missing"][0]
    assert after.pop("diagnosis")["episodes"] == len(after["tasks"]) and after == before


def test_a_folder_of_something_else_is_refused(tmp_path):
    with pytest.raises(egoboard.InputError, match="no folder of egoboard evaluate"):
        command("diagnose", tmp_path)


def test_the_environment_pays_by_level_and_a_curriculum_changes_the_weights(short_taskpack):
    env = gymnasium.make(
        "egoboard/Assistant-v0", taskpack=short_taskpack, frames=False, reward="levels"
    )

    def rewards(*replies):
        env.reset(seed=0)
        return [env.step(reply)[1] for reply in replies]

    assert rewards(*REPLIES) == pytest.approx([0, 0.25, 1.25])
    stalled = rewards("$silent$", *REPLIES)
    assert stalled[0] < 0 and 1 < sum(stalled) < 1.5
    assert env.unwrapped.diagnosis()["first_error"]["kind"] == "stalls"
    env.unwrapped.set_weights({"L1": 1, "L2": 1})
    assert rewards("$silent$") == [0]
    assert env.step("$silent$")[4]["rewards"]["L3"] < 0


@pytest.mark.parametrize("arguments", [{"reward": "dense"}, {"weights": {"L1": 1}}])
def test_a_reward_that_the_environment_lacks_is_refused(arguments):
    with pytest.raises(egoboard.InputError, match="levels"):
        gymnasium.make("egoboard/Assistant-v0", frames=False, **arguments)
