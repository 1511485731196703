import json

import pytest
from typer.testing import CliRunner

from egoboard.cli import runs
from taskpacks import InputError, pretty_json
from tests.transfers.helpers import filled_evidence
from webapp.runs.models import Run


@pytest.fixture
def command(db, monkeypatch):
    """Runs against the tests' database, which is already open."""
    monkeypatch.setattr(runs, "open_server", lambda data_dir: None)
    return lambda *words: CliRunner().invoke(
        runs.app, list(map(str, words)), catch_exceptions=False
    )


def test_a_run_goes_in_with_its_evidence_and_the_same_evidence_comes_out(
    command, owner, run_dir, entries, tmp_path
):
    judged = [filled_evidence(run_dir, entry, True) for entry in entries[:2]]
    (tmp_path / "mine.json").write_bytes(pretty_json(judged))
    options = ("--owner", "Owner", "--public", "--adjudication", tmp_path / "mine.json")
    imported = command("import", run_dir, *options).stdout
    run = Run.objects.get(owner=owner, is_public=True)
    assert "Imported 2 new episodes and verdicts for 2 episodes." in imported
    assert str(run.pk) in imported

    exported = command("export", run.pk, "--output-dir", tmp_path / "out").stdout
    assert "2 of 2 valid episodes are reviewed" in exported
    assert json.loads((tmp_path / "out/evidence/score-batch.json").read_bytes()) == judged


@pytest.mark.parametrize("option", ["--owner", "--board", "--adjudication"])
def test_a_name_that_is_unknown_is_bad_input(command, run_dir, option):
    with pytest.raises(InputError, match="nothing-here"):
        command("import", run_dir, option, "nothing-here")
    assert not Run.objects.exists()
