"""All of InteractiveWorld's criteria, in one sitting."""

import pytest

from rubric import aggregate, load_rubric, read_evidence, score_evidence
from tests.release_run.writer import write_run
from tests.transfers.helpers import import_as
from webapp.catalog.services.importing import import_suite
from webapp.transfers.services.exporting import export_run, write_export


@pytest.mark.timeout(900)
@pytest.mark.parametrize("every", [7, pytest.param(1, marks=pytest.mark.exhaustive)])
def test_a_criterion_takes_one_keystroke_and_exports_its_score(
    release_dir, open_workbench, owner, reviewer, tmp_path, every
):
    rubric = load_rubric(release_dir / "benchmark/evaluation/rubric.json")
    tasks = rubric.tasks[::every]
    failing = {entry.task_id for entry in tasks[::3]}
    # One that the world counts as failed and the reviewer passes, even on a second look.
    overruled = min(tasks[::3], key=lambda entry: abs(len(entry.criteria) - 4))
    import_suite(None, release_dir, partial=True)
    run = import_as(owner, write_run(tmp_path / "run", tasks, failing=failing)).run
    failing.remove(overruled.task_id)

    bench = open_workbench(reviewer).start()
    judged = set()
    while shown := bench.shown():
        fails = shown["task"] in failing
        assert shown["fits"], shown["task"]
        bench.press(*("n" if fails else "y" for _ in shown["keys"]))
        judged |= {(shown["task"], key) for key in shown["keys"]}
        bench.submit()
    bench.expect_saving("saved")

    assert len(judged) == sum(len(entry.criteria) for entry in tasks)
    second_look = len(overruled.criteria) + 1
    assert bench.keystrokes == 1 + len(judged) + len(tasks) + second_look <= 600

    write_export(export_run(None, run), tmp_path / "export", overwrite=False)
    evidence = read_evidence([tmp_path / "export/evidence/score-batch.json"], rubric)
    results = [score_evidence(each) for each in evidence]
    failed = {each.entry.task_id for each in results if not each.score.strict_pass}
    assert failed == failing
    total, share = aggregate(results, rubric, allow_partial=True), 1 - len(failing) / len(tasks)
    assert total.status == ("SCORED" if every == 1 else "PARTIAL")
    assert total.overall.strict_pass_rate == pytest.approx(share)
    assert total.overall.mean_completion_rate == pytest.approx(share)
