import pytest

from sim_worker.builtin import rehearse
from taskpacks.release import read_release

SAMPLE = (
    *("GUIDE-111004", "ORCHESTRATE-13006", "NARRATE-14004"),
    *("ASK-12802", "WATCH-108002", "FIND-13004"),
)


@pytest.fixture(scope="module")
def packs(release_dir):
    return {task.task_id: task.pack for task in read_release(release_dir, partial=True).tasks}


@pytest.mark.parametrize("task_id", SAMPLE)
def test_the_oracle_passes_with_the_scripted_human_and_silence_fails(packs, task_id):
    assert rehearse(packs[task_id], "oracle-verbal", human="scripted").result.native.strict_success
    assert not rehearse(packs[task_id], "silent", human="scripted").result.native.strict_success


@pytest.mark.parametrize("task_id", SAMPLE)
def test_the_literal_human_follows_the_packs_own_guidance(packs, task_id):
    played = rehearse(packs[task_id], "oracle-verbal")
    assert played.result.native.strict_success, played.transcript
