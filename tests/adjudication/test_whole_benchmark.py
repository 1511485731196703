"""All of InteractiveWorld's criteria, in one sitting."""

import pytest

from rubric import aggregate, load_rubric, read_evidence, score_evidence
from tests.release_run.writer import write_run
from tests.transfers.helpers import import_as
from webapp.catalog.services.importing import import_suite
from webapp.transfers.services.exporting import export_run, write_export


@pytest.mark.timeout(900)
def test_464_criteria_take_at_most_600_keystrokes_and_export_their_score(
    release_dir, open_workbench, owner, reviewer, tmp_path
):
    rubric = load_rubric(release_dir / "benchmark/evaluation/rubric.json")
    failing = {entry.task_id for entry in rubric.tasks[::3]}
    # One that the world counts as failed and the reviewer passes, even on a second look.
    overruled = next(e.task_id for e in rubric.tasks[::3] if len(e.criteria) == 4)
    import_suite(None, release_dir, partial=True)
    run = import_as(owner, write_run(tmp_path / "run", rubric.tasks, failing=failing)).run

    bench = open_workbench(reviewer).start()
    judged = set()
    while shown := bench.shown():
        fails = shown["task"] in failing - {overruled}
        assert shown["fits"], shown["task"]
        bench.press(*("n" if fails else "y" for _ in shown["keys"]))
        judged |= {(shown["task"], key) for key in shown["keys"]}
        bench.submit()
    bench.expect_saving("saved")

    assert len(judged) == 464
    assert bench.keystrokes == 1 + 464 + 120 + (4 + 1) <= 600

    write_export(export_run(None, run), tmp_path / "export", overwrite=False)
    evidence = read_evidence([tmp_path / "export/evidence/score-batch.json"], rubric)
    results = [score_evidence(each) for each in evidence]
    failed = {each.entry.task_id for each in results if not each.score.strict_pass}
    assert failed == failing - {overruled}
    total = aggregate(results, rubric)
    assert total.status == "SCORED"
    assert total.overall.strict_pass_rate == pytest.approx(81 / 120)
    assert total.overall.mean_completion_rate == pytest.approx(81 / 120)
