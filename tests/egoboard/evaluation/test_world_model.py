import json
from dataclasses import asdict
from io import BytesIO

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from typer.testing import CliRunner

from egobench.tracks import WORLD_MODEL
from egobench.world_model.tasks import SUITES
from egobench.world_model.trajectories import training_task
from egoboard.cli import app
from egoboard.evaluation.options import Options
from egoboard.evaluation.records import Record
from egoboard.evaluation.world_model import drawn_tasks, suite_report
from sim_worker.messages import Failure
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint
from tests.support import played
from tests.support.world_model_endpoint import repeating, serving
from webapp.runs.summary import Tally, TaskResult


def egoboard(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def evaluate(out, model, *flags, suite="world-model"):
    return egoboard(
        "evaluate", "--suite", suite, "--world-model", model, "--output-dir", out, *flags
    )


def test_an_endpoint_is_scored_and_its_bad_reply_is_its_own_failure(tmp_path):
    def answer(query):
        is_check = len(query["image"]) < 2000
        return (
            repeating(query) if is_check or query["plans"][0]["actions"][0] > 4 else {"frames": []}
        )

    with serving(answer) as url:
        tasks = "navigation-kitchen-1,rearrangement-kitchen-5"
        assert evaluate(tmp_path, url, "--task-id", tasks, "--jobs", 1).exit_code == 0
    report = json.loads((tmp_path / "report.json").read_text())
    walk, table = report["tasks"]
    assert (walk["stop_reason"], walk["scores"]["success"]) == ("bad_reply", 0)
    assert "0 plans, but 4 were sent" in walk["error"]
    assert (table["scores"]["gain"], table["scores"]["rollouts"]) == (0, 32)
    figures = report["world_model"]
    assert figures["gain"]["low"] <= figures["gain"]["estimate"] <= figures["gain"]["high"]
    assert 0.5 < figures["controllability"] < 1 and figures["success_rate"] == figures["spl"] == 0
    assert (tmp_path / "episodes/rearrangement-kitchen-5/frames/decision-07.jpg").is_file()
    assert "decision-07.jpg" in (tmp_path / "report.html").read_text()


def test_a_void_task_counts_as_it_does_on_a_board():
    options = Options(suite="world-model", task_ids=("navigation-kitchen-1", "navigation-garage-2"))
    scores = {"gain": 1.0, "success": 1.0, "spl": 0.5, "controllability": 0.9, "rollouts": 8.0}
    outcomes = (played.result(scores=scores), Failure(fault="endpoint", message="It is down."))
    tasks = drawn_tasks(options)
    records = [Record(task_id="", outcome=outcome) for outcome in outcomes]
    figures = suite_report(tasks, records, options)["world_model"]

    results = [
        TaskResult.of(WORLD_MODEL, "", task.spec.scenario, own)
        for task, own in zip(tasks, (scores, {}), strict=True)
    ]
    on_a_board = Tally.of(results, WORLD_MODEL.metrics).metrics
    assert figures["metrics"] == {name: asdict(figure) for name, figure in on_a_board.items()}
    assert (figures["success_rate"], figures["gain"]["estimate"]) == (0.5, 0)


def test_a_vision_planner_plays_without_the_model_and_then_with_it(tmp_path):
    with FakeEndpoint(["ANSWER: 9", "ANSWER: 1", "PLAN: 2", "ANSWER: 2"]) as fake:
        flags = ("--planner-model", fake.model, "--planner-base-url", fake.url())
        chosen = ("--task-id", "question-garage-2", "--jobs", 1)
        done = evaluate(tmp_path, "frozen", *flags, *chosen, suite="world-model-vision")
    assert done.exit_code == 0, done.output
    assert [len(call.images) for call in fake.calls if call.role != "check"] == [2, 2, 6, 6]
    (task,) = json.loads((tmp_path / "report.json").read_text())["tasks"]
    assert (task["stop_reason"], task["scores"]["rollouts"]) == ("answered", 8)


@pytest.mark.parametrize(
    ("suite", "model", "said"),
    [
        ("smoke", "engine", "go with --suite world-model"),
        ("world-model", "", "Give --world-model"),
        ("world-model", "engin", "--world-model: should be none, frozen, engine or a URL"),
        ("world-model-vision", "none", "give --planner-model"),
    ],
)
def test_a_wrong_choice_is_explained(tmp_path, suite, model, said):
    assert said in str(evaluate(tmp_path, model, suite=suite).exception)


def test_trajectories_hold_a_frame_after_each_action_of_tasks_that_are_never_scored(tmp_path):
    flags = ("--suite", "world-model", "--count", 2, "--frame-max-side", 32, "--jobs", 1)
    assert (
        egoboard("data", "export", "--format", "trajectories", *flags, "--out", tmp_path).exit_code
        == 0
    )
    walk, table = pq.read_table(tmp_path / "data").to_pylist()
    assert set(walk["actions"]) == {1, 2, 3} and min(table["actions"]) >= 5
    frames = [np.asarray(Image.open(BytesIO(frame["bytes"]))) for frame in walk["frames"]]
    turn = walk["actions"].index(2)
    assert len(frames) == len(walk["texts"]) + 1 and (frames[turn] != frames[turn + 1]).any()
    suite = SUITES["world-model"]
    assert not {training_task(suite, 0, n) for n in range(120)} & set(suite.draw())
