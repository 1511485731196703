import codecs
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from egoboard.cli.score import app
from rubric import load_rubric
from taskpacks import InputError, pretty_json
from tests.rubric.entries import RUBRIC, evidence


@pytest.fixture
def rubric_file(tmp_path):
    path = tmp_path / "rubric.json"
    path.write_bytes(pretty_json(RUBRIC.to_json()))
    return path


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "adjudicated"
    folder.mkdir()
    for task in RUBRIC.tasks:
        (folder / f"{task.task_id}.json").write_bytes(evidence(task).to_bytes())
    return folder


def score(rubric_file, *arguments):
    arguments = ["--rubric", rubric_file, *arguments]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_folder_scores_like_its_files_however_they_were_saved(rubric_file, folder):
    clean = score(rubric_file, *sorted(folder.iterdir())).stdout
    for file in folder.iterdir():
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    (folder / "summary.json").write_text("{}")
    assert score(rubric_file, folder).stdout == clean
    assert json.loads(clean)["aggregate"]["status"] == "SCORED"


def test_an_incomplete_set_says_how_to_get_its_rates(rubric_file, folder):
    assert "1 of 6 tasks are scored" in score(rubric_file, folder / "ASK-1.json").stderr
    allowed = json.loads(score(rubric_file, folder / "ASK-1.json", "--allow-partial").stdout)
    assert allowed["aggregate"]["strict_pass_rate"] == 1


def test_a_task_may_come_only_once(rubric_file, folder):
    with pytest.raises(InputError, match="ASK-1 already has evidence"):
        score(rubric_file, folder, folder / "ASK-1.json")


def test_bad_evidence_exits_2_with_one_message(rubric_file, folder):
    file = folder / "ASK-1.json"
    file.write_text(file.read_text().replace('"first": true', '"first": "true"'))
    command = [sys.executable, "-m", "egoboard.cli", "score", "--rubric", rubric_file, folder]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"error: {file}: release.atom_results.first: ")


def test_all_120_real_entries_score(release_dir, tmp_path):
    rubric_file = release_dir / "benchmark/evaluation/rubric.json"
    tasks = load_rubric(rubric_file).tasks
    batch = [evidence(task, task.assigned_category != "Finding").to_json() for task in tasks]
    (tmp_path / "batch.json").write_bytes(pretty_json(batch))
    total = json.loads(score(rubric_file, tmp_path / "batch.json").stdout)["aggregate"]
    assert (total["status"], total["strict_pass_rate"]) == ("SCORED", 100 / 120)
    assert total["mean_completion_rate"] == pytest.approx(100 / 120)
    assert total["categories"]["Finding"]["mean_completion_rate"] == 0
