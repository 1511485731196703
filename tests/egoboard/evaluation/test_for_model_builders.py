import json
import sys

import pytest
from typer.testing import CliRunner

from egoboard.cli import app
from taskpacks import InputError

AGENTS = "tests.egoboard.agents"


@pytest.fixture
def evaluate(short_taskpack, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(*flags):
        arguments = ["evaluate", "--taskpack", short_taskpack, "--output-dir", tmp_path, *flags]
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run


def test_a_failure_is_explained_in_the_console_the_report_and_the_page(evaluate, tmp_path):
    result = evaluate("--agent", f"{AGENTS}:give_up", "--min-pass-rate", 0.5)
    assert result.exit_code == 1 and "below --min-pass-rate 0.5" in result.stderr
    assert "FAIL GUIDE-red-mug: Not met: " in result.stdout
    assert "Empty: 2. Cut off by the token cap: 1. Questions from the wearer: 1." in result.stdout
    assert "L3 Moves the task on" in result.stdout

    report = json.loads((tmp_path / "report.json").read_text())
    assert report["status"] == "PENDING" and "rubric score is pending" in report["status_reason"]
    assert "PENDING" not in result.output
    episode = tmp_path / "episodes" / "GUIDE-red-mug"
    assert "$interrupt$" in (episode / "system_prompt.txt").read_text()

    page = (tmp_path / "report.html").read_text()
    assert report["tasks"][0]["why_not_passed"][0] in page and "Take the unicorn." in page
    assert "&lt;think&gt;Cut off" in page and "<think>" not in page
    frames = [path.relative_to(tmp_path) for path in episode.glob("frames/*")]
    assert frames and all(f'<img src="{path}"' in page for path in frames)

    with pytest.raises(InputError, match=f"add --agent {AGENTS}:give_up"):
        evaluate("--resume")
    assert evaluate("--resume", "--agent", f"{AGENTS}:give_up", "--min-pass-rate", 0).exit_code == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--seed 1 --seed 2", "--seed is given more than once"),
        ("--render --no-render", "--render or --no-render is given more than once"),
        ("--model a --assistant-model b", "--assistant-model is given more than once"),
        ("--model m --base-url nowhere", "--assistant-base-url"),
        ("--min-pass-rate 60", "a share from 0 to 1"),
        ("--min-pass-rate nan", "a share from 0 to 1"),
        ("--draws 2 --assistant-control silent", "--draws goes with a generated --suite"),
        ("--agent guide", "should be MODULE:FUNCTION"),
        ("--agent no_such_module:reply", "No module named 'no_such_module'"),
        (f"--agent {AGENTS}:REPLIES", "is a tuple, not a function"),
        (f"--agent {AGENTS}:guide --assistant-model m", "leave out the other --assistant flags"),
    ],
)
def test_a_wrong_flag_is_named_and_nothing_is_written(evaluate, tmp_path, flags, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(*flags.split())
    assert not list(tmp_path.iterdir())
