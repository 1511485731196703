import shutil
from pathlib import Path

import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from taskpacks import InputError
from tests.support.pretend_worker import submit
from tests.taskpacks.packs import GOAL, write_frozen_release
from webapp.catalog.models import Board, Suite, Task
from webapp.catalog.selectors import playable_tasks
from webapp.catalog.services.importing import SuiteChange, import_suite

pytestmark = pytest.mark.django_db


@pytest.fixture
def copy(smoke_dir, tmp_path):
    return shutil.copytree(smoke_dir, tmp_path / "suite")


def a_pack(folder):
    return sorted(folder.rglob("*.taskpack.json"))[0]


def test_importing_twice_changes_nothing(smoke_dir):
    first, second = import_suite(None, smoke_dir), import_suite(None, smoke_dir)
    assert (second.suite, second.change) == (first.suite, SuiteChange.NONE)
    assert (Task.objects.count(), Board.objects.count()) == (6, 1)


def test_other_hashes_make_the_suites_next_version_with_a_board_of_its_own(smoke_dir, copy):
    rubric = copy / "benchmark/evaluation/rubric.json"
    rubric.write_bytes(rubric.read_bytes() + b"\n")
    (copy / "release_manifest.json").unlink(missing_ok=True)
    versions = [import_suite(None, each, title="Smoke").suite.version for each in (smoke_dir, copy)]
    assert versions == [1, 2]
    assert list(Board.objects.values_list("slug", flat=True)) == ["smoke", "smoke-v2"]


@pytest.mark.parametrize("partial", [False, True])
def test_a_wrong_hash_names_the_file_and_imports_nothing(copy, partial):
    (pack := a_pack(copy)).write_bytes(pack.read_bytes() + b" ")
    with pytest.raises(InputError, match=pack.name):
        import_suite(None, copy, partial=partial)
    assert not Task.objects.exists()


def test_a_partial_suite_is_filled_in_by_a_whole_one_and_never_emptied(smoke_dir, copy, owner):
    a_pack(copy).unlink()
    suite = import_suite(None, copy, partial=True).suite
    assert suite.tasks.filter(playable=True).count() == 5
    assert submit(owner, suite.boards.get()).departures == ["5 of 6 tasks"]

    assert import_suite(None, smoke_dir).change == SuiteChange.FILLED_IN
    assert import_suite(None, copy, partial=True).change == SuiteChange.NONE
    assert (Suite.objects.get().missing, Task.objects.filter(playable=True).count()) == ([], 6)


POOLED = {f"{GOAL}.negatives": [{"kind": "all_placed", "objs_expr": {"of": {"pool": "items"}}}]}


def test_a_pinned_pack_that_we_cannot_read_is_kept_for_isaac_alone(tmp_path, as_user):
    report = import_suite(None, write_frozen_release(tmp_path / "release", POOLED))

    (warning,) = report.warnings
    assert warning.startswith("ASK-1 can't be played on the built-in engine")
    assert "objs_expr" in warning
    assert report.suite.missing == []
    played = [[task.name for task in playable_tasks(board)] for board in report.suite.boards.all()]
    assert played == [["ASK-1", "WATCH-3"], ["WATCH-3"]]
    page = as_user(None).get(Task.objects.get(name="ASK-1").get_absolute_url())
    assert "The built-in engine can't play this task" in page.text


def test_importing_again_takes_up_a_pack_that_can_now_be_read(tmp_path):
    folder = write_frozen_release(tmp_path / "release")
    import_suite(None, folder)
    Task.objects.filter(name="ASK-1").update(playable=False, unfair_reasons=["unknown field"])

    assert import_suite(None, folder).change == SuiteChange.FILLED_IN
    assert Task.objects.filter(playable=True, unfair_reasons=[]).count() == 2


def test_public_tasks_cannot_become_a_hidden_suite(board, smoke_dir):
    with pytest.raises(InputError, match="already public"):
        import_suite(None, smoke_dir, hidden=True)


def test_only_an_admin_imports(curator, smoke_dir):
    with pytest.raises(PermissionDenied):
        import_suite(curator, smoke_dir)


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_an_admin_imports_an_archive_in_the_browser(admin, as_user, copy, tmp_path, form):
    archive = shutil.make_archive(tmp_path / "release", form, tmp_path, copy.name)
    with Path(archive).open("rb") as file:
        page = as_user(admin).post("/curate/release/", {"archive": file}, follow=True)
    assert "6 playable TaskPacks" in page.text


@pytest.mark.parametrize(
    ("lost", "advice"),
    [("*.taskpack.json", "Tolerate missing files"), ("rubric.json", "release.zip: not a suite")],
)
def test_the_browser_is_told_no_flag_and_no_path_of_the_server(
    admin, as_user, copy, tmp_path, lost, advice
):
    next(copy.rglob(lost)).unlink()
    with Path(shutil.make_archive(tmp_path / "release", "zip", copy)).open("rb") as file:
        form = as_user(admin).post("/curate/release/", {"archive": file}).context["form"]
    (error,) = form.errors["archive"]
    assert advice in error
    assert "--partial" not in error


def test_a_file_that_is_no_archive_gets_a_message_at_its_field(admin, as_user, copy):
    with a_pack(copy).open("rb") as file:
        form = as_user(admin).post("/curate/release/", {"archive": file}).context["form"]
    assert list(form.errors) == ["archive"]


def test_the_release_gets_its_isaac_board_and_an_unranked_rehearsal(release_dir, owner):
    suite = import_suite(None, release_dir, partial=True).suite
    assert (suite.tasks.count(), sum(task.criteria_count for task in suite.tasks.all())) == (
        120,
        464,
    )
    official, rehearsal = suite.boards.all()
    assert (official.is_official, official.human_model) == (True, "gemini-3.1-pro-preview")
    assert (rehearsal.is_official, rehearsal.is_ranked, rehearsal.engine) == (
        False,
        False,
        "builtin",
    )
    packs = len(list(release_dir.rglob("*.taskpack.json")))
    assert submit(owner, rehearsal).episodes.count() == packs
    if absent := suite.tasks.filter(playable=False).first():
        with pytest.raises(ValidationError, match=absent.name):
            submit(owner, rehearsal, tasks=[absent.name])


def test_a_copy_without_its_openings_takes_none_away(release_dir, tmp_path):
    suite = import_suite(None, release_dir, partial=True).suite
    playable = suite.tasks.filter(playable=True).count()
    without = shutil.ignore_patterns("interaction_openings.json")
    shutil.copytree(release_dir / "benchmark", tmp_path / "benchmark", ignore=without)
    assert import_suite(None, tmp_path, partial=True).change == SuiteChange.NONE
    assert suite.tasks.filter(playable=True).count() == playable
