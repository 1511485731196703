import asyncio
import inspect
import json
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

import pytest

import egoboard
from egobench.assistant import PROTOCOL
from egoboard.environment.assistant import AssistantEnv
from rubric.statistics import mean_interval
from tests.egoboard.agents import REPLIES, guide, reply_at, turn_of


@pytest.fixture
def evaluate(short_suite, tmp_path):
    defaults = {"suite": short_suite, "output_dir": tmp_path / "out", "render": False}
    return lambda agent, **more: egoboard.evaluate(agent, **defaults | more)


def test_a_plain_function_plays_one_episode_after_another_on_the_callers_thread(evaluate):
    calls = []

    def agent(messages):
        calls.append((threading.current_thread(), turn_of(messages)))
        return guide(messages)

    report = evaluate(agent)
    assert (report.pass_rate, len(report.tasks), report.protocol) == (1, 4, PROTOCOL)
    assert calls == [(threading.current_thread(), turn) for turn in range(len(REPLIES))] * 4
    assert egoboard.read_report(report.output_dir) == report


def test_an_async_function_plays_episodes_at_once_inside_a_running_loop(evaluate):
    everybody = asyncio.Barrier(4)

    async def agent(messages):
        await asyncio.wait_for(everybody.wait(), 60)
        return guide(messages)

    async def notebook():
        return evaluate(agent)

    assert asyncio.run(notebook()).pass_rate == 1


def test_an_agent_that_raises_voids_that_episode_alone_and_resume_plays_it(evaluate):
    episodes = []

    def agent(messages):
        episodes.extend([messages] * (turn_of(messages) == 0))
        if len(episodes) == 2:
            raise KeyError("out of memory")
        return guide(messages)

    with pytest.warns(RuntimeWarning, match=r"1 of 4 .* KeyError: 'out of memory' \(test_api.py"):
        report = evaluate(agent)
    assert (report.pass_rate, report.completion, report.void) == (0.75, 0.75, 1)
    assert report.scored_pass_rate == 1 and report.interval.high < 1
    page = (report.output_dir / "report.html").read_text()
    assert "<b>75.0%</b>" in page and "leaves them out, is 100.0%" in page and "Traceback" in page
    assert (evaluate(agent, resume=True).void, len(episodes)) == (0, 5)


@pytest.mark.exhaustive
def test_an_agent_that_keeps_failing_stops_the_run_with_its_own_error(evaluate, tmp_path):
    replies = iter(REPLIES)
    with pytest.raises(egoboard.EvaluationFailed, match="resume=True") as failure:
        evaluate(lambda messages: next(replies))
    assert isinstance(failure.value.__cause__, StopIteration)
    assert egoboard.read_report(tmp_path / "out").void == 3


@pytest.mark.exhaustive
def test_an_agent_that_returns_no_text_is_told_so(evaluate):
    with pytest.raises(egoboard.EvaluationFailed, match="returned dict, not the reply's text"):
        evaluate(lambda messages: {"content": reply_at(0)}, task_ids="GUIDE-red-mug")


def test_draws_are_pooled_and_the_interval_counts_scenarios(evaluate):
    report = evaluate("oracle-verbal", suite="smoke", categories=["finding", "Decision"], draws=3)
    assert len({task["taskpack_sha256"] for task in report.tasks}) == 6
    assert [task["draw"] for task in report.tasks] == [1, 2, 3] * 2
    by_scenario, by_task = mean_interval([1] * 6, clusters="aaabbb"), mean_interval([1] * 6)
    assert report.interval == (by_scenario.low, by_scenario.high)
    assert report.interval.low < by_task.low


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"agent": "oracle"}, "should be a function, silent or oracle-verbal"),
        ({"suite": "hom"}, "should be smoke, home"),
        ({"draws": 0}, "draws: "),
        ({"draws": 2}, "Only a generated suite"),
        ({"task_ids": []}, "task_ids: is empty"),
        ({"categories": ["Cooking"]}, "Nearest: Guidance"),
        ({"jobs": 0}, "jobs: "),
    ],
)
def test_a_wrong_argument_is_named_and_nothing_is_written(evaluate, tmp_path, arguments, cause):
    with pytest.raises(egoboard.InputError, match=cause):
        evaluate(**{"agent": "silent"} | arguments)
    assert not (tmp_path / "out").exists()


def test_a_folder_from_0_1_0_opens_and_is_not_resumed(evaluate, tmp_path):
    with tarfile.open(Path(__file__).with_name("evaluation-0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path / "out", filter="data")
    files = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.json")}
    with pytest.raises(egoboard.InputError, match=f"protocol 1, .* protocol {PROTOCOL}"):
        evaluate("oracle-verbal", suite="smoke", resume=True)
    assert files == {path: path.read_bytes() for path in files}
    report = egoboard.read_report(tmp_path / "out")
    assert (report.protocol, report.pass_rate, report.interval) == (1, 1, None)
    assert report.tasks == json.loads(files[tmp_path / "out" / "report.json"])["tasks"]


def test_importing_egoboard_and_its_command_line_loads_nothing_heavy():
    program = (
        "import sys, egoboard, egoboard.cli\n"
        "print(*{'django', 'mujoco', 'openai', 'egobench', 'egoworld'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_every_public_function_gives_its_arguments_and_result():
    methods = [*vars(egoboard.Client).items(), *vars(AssistantEnv).items()]
    functions = [it for name, it in methods if inspect.isfunction(it) and name[0] != "_"]
    for function in (egoboard.evaluate, egoboard.read_report, *functions):
        signature = inspect.signature(function)
        for name in signature.parameters.keys() - {"self"}:
            assert f"{name}: " in function.__doc__, function
        assert signature.return_annotation is None or "Returns:" in function.__doc__, function
