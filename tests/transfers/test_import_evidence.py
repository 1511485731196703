import codecs
import shutil
from pathlib import Path

import pytest

from taskpacks import InputError, pretty_json
from tests.taskpacks.packs import changed
from tests.transfers.helpers import episode_of, filled_evidence, import_as, review
from webapp.runs.models import Run


@pytest.fixture
def judge(run_dir, entries):
    """Saves evidence for ASK-1 in the run directory, as a Windows editor would."""

    def save(held=True, changes=None):
        data = pretty_json(changed(filled_evidence(run_dir, entries[0], held), changes or {}))
        path = run_dir / "evidence/adjudicated/ASK-1.json"
        path.write_bytes(codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n"))
        return path

    return save


def test_a_runs_own_evidence_scores_it_and_is_marked(owner, run_dir, judge):
    judge()
    run = import_as(owner, run_dir).run
    judged = episode_of(run, "ASK-1")
    assert (judged.rubric_pass, judged.review_basis, judged.awaits_review) == (
        True,
        "imported",
        False,
    )
    assert episode_of(run, "FIND-2").awaits_review
    assert run.summary.review_bases == ["imported"]


def test_it_can_be_set_aside(owner, run_dir, judge):
    judge()
    assert episode_of(import_as(owner, run_dir, use_evidence=False).run, "ASK-1").awaits_review


@pytest.mark.parametrize("form", ["file", "folder", "zip"])
def test_evidence_can_follow_its_run_and_be_corrected(owner, run_dir, judge, tmp_path, form):
    judge(True)
    run = import_as(owner, run_dir).run
    path = judge(False)
    if form == "zip":
        path = Path(shutil.make_archive(tmp_path / "mine", "zip", run_dir, "evidence"))
    report = import_as(owner, path.parent if form == "folder" else path)
    assert (report.run, report.verdicts) == (run, 1)
    assert episode_of(run, "ASK-1").rubric_pass is False


def test_evidence_that_powershell_saved_as_utf16_finds_its_run(owner, run_dir, judge):
    run = import_as(owner, run_dir).run
    path = judge(True)
    path.write_text(path.read_text("utf-8-sig"), "utf-16")
    assert import_as(owner, path).run == run
    assert episode_of(run, "ASK-1").rubric_pass is True


def test_it_never_replaces_a_review_made_here(owner, run_dir, judge):
    run = import_as(owner, run_dir).run
    review(episode_of(run, "ASK-1"), False)
    assert "reviews made here stand for ASK-1" in str(import_as(owner, judge(True)))
    assert episode_of(run, "ASK-1").rubric_pass is False


def test_nobody_judges_anothers_run_or_a_hosted_one_this_way(owner, outsider, run_dir, judge):
    import_as(owner, run_dir)
    with pytest.raises(InputError, match="belongs to no run that you have imported"):
        import_as(outsider, judge())
    Run.objects.update(source=Run.Source.HOSTED)
    with pytest.raises(InputError, match="belongs to no run that you have imported"):
        import_as(owner, judge())


def test_unfinished_evidence_leaves_the_episode_to_be_reviewed(owner, run_dir, judge):
    judge(changes={"release.adjudication_status": "PENDING"})
    report = import_as(owner, run_dir)
    assert "ASK-1 (adjudication_status is PENDING)" in str(report)
    assert episode_of(report.run, "ASK-1").awaits_review


@pytest.mark.parametrize(
    ("path", "value", "field"),
    [
        ("run_evidence_sha256", "sha256:" + "0" * 64, "run_evidence_sha256"),
        ("validity.simulator_ok", False, "validity"),
        ("native_taskpack.assistant_declared_done", False, "native_taskpack"),
        ("release.atom_results.shelved", "true", "release.atom_results.shelved"),
    ],
)
def test_evidence_that_does_not_fit_imports_nothing(owner, run_dir, judge, path, value, field):
    judge(changes={path: value})
    with pytest.raises(InputError) as error:
        import_as(owner, run_dir)
    assert str(error.value).startswith(f"evidence/adjudicated/ASK-1.json: {field}: ")
    assert not Run.objects.exists()
