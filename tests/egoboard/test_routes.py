"""The same replies are sent the same requests, and earn the same score, by every route."""

import json
from functools import cache

import gymnasium
import pytest
from typer.testing import CliRunner

import egoboard
from egoboard.cli import app
from tests.egoboard.agents import fake_model, give_up, guide
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint

TASK = "GUIDE-red-mug"


def scored(task):
    outcome = task["native_taskpack_outcome"]
    return {
        "strict_success": outcome["strict_success"],
        "completion": outcome["completion_score"],
        "stop_reason": task["counters"]["stop_reason"],
        "ticks": task["counters"]["n_ticks"],
        "why_not_passed": task["why_not_passed"],
    }


def by_gymnasium(agent, suite, *_):
    with gymnasium.make("egoboard/Assistant-v0", suite=suite) as env:
        _, info = env.reset(options={"task_id": TASK})
        while "result" not in info:
            _, reward, _, _, info = env.step(agent(env.unwrapped.messages()))
    assert reward == info["result"]["strict_success"]
    return info["result"]


def by_endpoint(agent, suite, out, _):
    with FakeEndpoint(fake_model(agent)) as fake:
        flags = ["--suite", suite, "--task-id", TASK, "--output-dir", out]
        flags += ["--assistant-model", fake.model, "--assistant-base-url", fake.url()]
        CliRunner().invoke(app, ["evaluate", *map(str, flags)], catch_exceptions=False)
    return scored(json.loads((out / "report.json").read_text())["tasks"][0])


def by_python(agent, suite, out, _):
    return scored(egoboard.evaluate(agent, suite=suite, task_ids=[TASK], output_dir=out).tasks[0])


def by_inspect(agent, suite, out, _):
    import inspect_ai

    with FakeEndpoint(fake_model(agent)) as fake:
        [log] = inspect_ai.eval(
            "egoboard/assistant",
            task_args={"suite": str(suite), "task_ids": TASK},
            model=f"openai-api/fake/{fake.model}",
            model_base_url=fake.url(),
            model_args={"api_key": "none"},
            log_dir=str(out),
            display="none",
        )
    assert not log.samples[0].error, log.samples[0].error.traceback
    score = log.samples[0].scores["strict_success"]
    assert (score.value == "C") == score.metadata["strict_success"]
    return score.metadata


def by_openenv(agent, suite, out, serve_openenv):
    from openenv import GenericEnvClient

    with GenericEnvClient(base_url=serve_openenv("--suite", suite)).sync() as env:
        step = env.reset(task_id=TASK)
        while not step.done:
            step = env.step({"reply": agent(step.observation["messages"])})
    assert step.reward == step.observation["info"]["result"]["strict_success"]
    return step.observation["info"]["result"]


def play(route, agent, *arguments):
    """The result, and the system prompt and the wearer's turns of each request."""
    requests = []

    def listener(messages):
        requests.append([parts_of(it) for it in messages if it["role"] != "assistant"])
        return agent(messages)

    return route(listener, *arguments), requests


def parts_of(message):
    if isinstance(message["content"], str):
        return [message["content"]]
    return [part.get("text") or part["image_url"]["url"] for part in message["content"]]


reference = cache(lambda agent, suite: play(by_gymnasium, agent, suite))


@pytest.mark.parametrize("agent", [guide, pytest.param(give_up, marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize(
    "route",
    [
        by_endpoint,
        by_python,
        pytest.param(by_inspect, marks=pytest.mark.extras),
        pytest.param(by_openenv, marks=pytest.mark.extras),
    ],
)
def test_a_route_plays_as_gymnasium_does(route, agent, short_suite, tmp_path, serve_openenv):
    expected, sent = reference(agent, short_suite)
    assert expected["strict_success"] is (agent is guide)
    assert sent[0][1][1].startswith("data:image/jpeg;base64,")
    result, requests = play(route, agent, short_suite, tmp_path / "out", serve_openenv)
    assert result == expected
    assert requests == sent
