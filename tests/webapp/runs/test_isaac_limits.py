import pytest
from django.core.exceptions import ValidationError

from tests.support.pretend_worker import submit
from tests.taskpacks.packs import write_frozen_release
from webapp.catalog.services.boards import set_human_key
from webapp.catalog.services.importing import import_suite
from webapp.runs.models import Run
from webapp.runs.services.baselines import start_baselines

SILENT_BRANCH = 3
"""WATCH-3 opens with one action, and its Human's own plan has two."""


@pytest.fixture
def boards(db, tmp_path):
    suite = import_suite(None, write_frozen_release(tmp_path / "release")).suite
    official, rehearsal = suite.boards.all()
    set_human_key(None, official, "operators-key", submitter_pays=False)
    return official, rehearsal


@pytest.mark.parametrize(
    ("field", "least", "words"),
    [("frame_cap", 4, "at least 4"), ("max_ticks", SILENT_BRANCH, "3 ticks for WATCH-3")],
)
def test_a_cap_that_interactiveworld_refuses_is_refused_at_submission(
    owner, boards, field, least, words
):
    official, rehearsal = boards
    with pytest.raises(ValidationError, match=words) as refusal:
        submit(owner, official, **{field: least - 1})
    assert list(refusal.value.message_dict) == [field]
    submit(owner, official, **{field: least})
    submit(owner, rehearsal, **{field: least - 1})


def test_any_tick_cap_will_do_without_a_watch_task(owner, boards):
    assert submit(owner, boards[0], max_ticks=1, tasks=["ASK-1"]).episodes.count() == 1


def test_the_oracle_on_isaac_leaves_the_watch_tasks_out(boards):
    start_baselines(None, boards[0])
    played = {run.control: run.episodes.count() for run in Run.objects.all()}
    assert played == {"oracle-verbal": 1, "silent": 2}
