"""`egoboard evaluate`, with guidance that is always right and only sent in different ways."""

import json

import pytest
from typer.testing import CliRunner

from egoboard.cli import app
from tests.egobench.assistant.packs import pack_text
from tests.sim_worker.gateway.fake_endpoint import Error, Raw, Say, attentive

GUIDANCE = ["$interrupt$Put the red mug on the table.", "$silent$", "$silent$", "$done$"]
ACTION = "<action>[Grab] <red_mug> (1), [Put] <red_mug> (1) <table> (1)</action>"
THOUGHT = "Not <action>[Drop]</action>, and not $interrupt$Stop."


@pytest.fixture
def evaluate(fake, tmp_path):
    def run(*roles):
        (tmp_path / "task.json").write_text(pack_text())
        flags = ["--taskpack", tmp_path / "task.json", "--output-dir", tmp_path / "out"]
        for role in roles:
            flags += [f"--{role}-model", fake.model, f"--{role}-base-url", fake.url()]
        result = CliRunner().invoke(app, ["evaluate", "--no-render", *map(str, flags)])
        assert result.exit_code == 0, result.output
        return json.loads((tmp_path / "out" / "report.json").read_text())

    return run


def right_answer(call):
    if call.role == "check":
        return attentive(call)
    return ACTION if call.role == "human" else GUIDANCE[min(call.turn, len(GUIDANCE) - 1)]


def test_thinking_models_in_both_roles_pass_and_their_raw_replies_are_kept(
    fake, evaluate, tmp_path
):
    def answer(call):
        if call.role == "assistant" and len(fake.episode_calls) == 1:
            return Raw({"choices": [{"message": {"content": "Drop"}, "finish_reason": "abort"}]})
        if call.json.get("max_tokens", 5000) < 5000:
            return Say(THOUGHT, truncated=True)
        return f"{THOUGHT}</think><|begin_of_box|>{right_answer(call)}<|end_of_box|><|im_end|>"

    fake.answers = answer

    assert evaluate("assistant", "human")["native_taskpack"]["strict_pass_rate"] == 1
    assert not any(THOUGHT in call.text for call in fake.calls)
    assert any(THOUGHT in path.read_text() for path in tmp_path.rglob("episode.json"))


def test_a_model_served_only_through_responses_passes(fake, evaluate):
    refusal = Error(404, "This model is only supported in v1/responses.")
    fake.answers = lambda call: right_answer(call) if call.api == "responses" else refusal

    assert evaluate("assistant")["native_taskpack"]["strict_pass_rate"] == 1
