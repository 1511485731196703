import subprocess
import sys
from pathlib import Path

import pytest

from egobench.assistant import PROTOCOL
from egoboard.evaluation.tasks import suite_tasks
from rubric.statistics import mean_interval
from tests.egobench.assistant.packs import pack_text

pytestmark = pytest.mark.extras


def test_the_command_line_logs_frames_and_dialogue_that_can_be_scored_again(
    short_suite, tmp_path, openai_model, monkeypatch
):
    import inspect_ai
    from inspect_ai.log import read_eval_log

    from egoboard.integrations.inspect_task import strict_success

    monkeypatch.setenv("FAKE_API_KEY", "none")
    monkeypatch.setenv("FAKE_BASE_URL", openai_model.url())
    command = ["eval", "egoboard/assistant", "-T", f"suite={short_suite}", "--log-dir", "logs"]
    command += ["--model", f"openai-api/fake/{openai_model.model}"]
    subprocess.run([Path(sys.executable).with_name("inspect"), *command], cwd=tmp_path, check=True)

    log = read_eval_log(next(tmp_path.glob("logs/*.eval")), resolve_attachments=True)
    assert (log.status, log.eval.task_version, len(log.samples)) == ("success", PROTOCOL, 4)
    metrics = {name: it.value for name, it in log.results.scores[0].metrics.items()}
    assert metrics["accuracy"] == 1
    assert metrics["low"] == mean_interval([1] * 4, clusters="abcd").low
    system, opening, answer, *_ = log.samples[0].messages
    assert system.role == "system" and "What now?" in opening.text and "Pick up" in answer.text
    assert opening.content[-1].image.startswith("data:image/jpeg;base64,")
    assert [it for it in log.samples[0].events if it.event == "info" and "mug" in it.data]
    again = inspect_ai.score(log, strict_success(), action="overwrite", display="none")
    assert again.results.scores[0].metrics["accuracy"].value == 1


def test_it_plays_the_tasks_that_evaluate_does():
    from egoboard.integrations.inspect_task import assistant

    samples = assistant(suite="smoke", categories="Finding", draws=2).dataset
    assert [it.id for it in samples] == [
        it.task_id for it in suite_tasks("smoke", (), ["Finding"], 2)
    ]


def test_a_void_episode_counts_as_failed_and_says_why(tmp_path):
    import inspect_ai

    from egoboard.integrations.inspect_task import assistant

    (path := tmp_path / "met.json").write_text(pack_text(goals=[("on", "red_mug", "counter")]))
    task = assistant(taskpack=str(path), frames=False)
    [log] = inspect_ai.eval(task, model="mockllm/model", log_dir=str(tmp_path), display="none")
    assert log.samples[0].scores["strict_success"].explanation.startswith("Void: scene_setup_ok")
    metrics = log.results.scores[0].metrics
    assert (metrics["accuracy"].value, metrics["void"].value) == (0, 1)
