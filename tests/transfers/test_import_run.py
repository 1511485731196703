import shutil
from pathlib import Path

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage

from rubric import TaskRubric
from taskpacks import InputError
from tests.release_run.writer import REASONING, RunWriter, give_up_early, play, write_run
from tests.transfers.helpers import episode_of, import_as, review
from webapp.operations.selectors import failed_attempts
from webapp.runs.models import Attempt, Run
from webapp.runs.services.diagnosing import diagnose_stored
from webapp.transfers.services import importing

HUMAN = "gemini-3.1-pro-preview"


def states(run):
    return {episode.task.name: episode.state for episode in run.episodes.all()}


def test_a_run_becomes_reviewable_self_reported_episodes(owner, isaac_board, run_dir):
    run = import_as(owner, run_dir).run
    assert (run.board, run.owner, run.name) == (isaac_board, owner, "lab/vlm-8b")
    assert (run.source, run.state, run.is_public) == ("self-reported", "finished", False)
    assert run.departures == []
    assert states(run) == {"ASK-1": "finished", "FIND-2": "finished", "WATCH-3": "void"}
    passed, failed = episode_of(run, "ASK-1"), episode_of(run, "FIND-2")
    assert (passed.native_pass, failed.native_pass) == (True, False)
    assert (passed.awaits_review, passed.rubric_pass) == (True, None)
    assert default_storage.size(passed.attempt.object_name(passed.attempt.result.video.file))
    assert episode_of(run, "WATCH-3").job.attempts.get().fault == "endpoint"


def test_the_public_never_gets_private_reasoning(owner, as_user, run_dir, objects):
    episode = episode_of(import_as(owner, run_dir, is_public=True).run, "ASK-1")
    page = as_user(None).get(episode.get_absolute_url()).text
    assert "Pick up the mug and put it on the shelf." in page
    assert REASONING not in page
    assert not any(REASONING.encode() in path.read_bytes() for path in objects())


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_imports_like_its_folder(owner, run_dir, tmp_path, kind):
    archive = Path(shutil.make_archive(tmp_path / "packed", kind, tmp_path, "run"))
    assert import_as(owner, archive).added == 2


def test_importing_again_changes_nothing(owner, run_dir, objects):
    first, stored = import_as(owner, run_dir), objects()
    again = import_as(owner, run_dir)
    assert (again.run, again.added, objects()) == (first.run, 0, stored)
    assert Attempt.objects.count() == 3


def test_a_resumed_run_fills_its_voids_and_keeps_its_verdicts(owner, run_dir, entries):
    run = import_as(owner, run_dir).run
    review(episode_of(run, "ASK-1"), True)
    write_run(run_dir, entries[2:], gpus=("0", "3"))
    report = import_as(owner, run_dir)
    assert (report.run, report.added, report.run.summary.void) == (run, 1, 0)
    assert episode_of(run, "ASK-1").rubric_pass is True
    filled = episode_of(run, "WATCH-3")
    assert filled.awaits_review
    assert [attempt.state for attempt in filled.job.attempts.all()] == ["void", "finished"]


def test_a_resumed_upload_takes_the_name_and_publishes(owner, run_dir):
    import_as(owner, run_dir)
    run = import_as(owner, run_dir, name="Second go", is_public=True).run
    assert (run.name, run.is_public) == ("Second go", True)
    run = import_as(owner, run_dir).run
    assert (run.name, run.is_public) == ("Second go", True)


@pytest.mark.parametrize("rows_kept", [True, False])
def test_resuming_gives_no_second_try_at_a_task_that_the_model_voided(
    owner, tmp_path, entries, rows_kept
):
    folder = write_run(tmp_path / "run", entries[:2])
    give_up_early(RunWriter(folder).episode("WATCH-3", entries[2].expected_taskpack_sha256))
    if not rows_kept:
        import_as(owner, folder)
        results = folder / "workers/gpu_00_0/results.jsonl"
        results.write_bytes(b"".join(results.read_bytes().splitlines(keepends=True)[:2]))

    report = import_as(owner, write_run(folder, entries[2:]))

    assert states(report.run)["WATCH-3"] == "void"
    assert episode_of(report.run, "WATCH-3").job.attempts.get().fault == "model"
    assert "first try at WATCH-3 invalid" in str(report)


def test_a_crash_on_the_uploaders_machine_is_not_our_fault(
    owner, admin, as_user, tmp_path, entries
):
    folder = write_run(tmp_path / "run", entries[:2])
    RunWriter(folder).episode("WATCH-3", entries[2].expected_taskpack_sha256).crash()
    episode = episode_of(import_as(owner, folder).run, "WATCH-3")

    assert "on the machine that ran it" in as_user(owner).get(episode.get_absolute_url()).text
    assert not failed_attempts().exists()


def test_the_humans_usual_cap_may_be_spelt_out(owner, tmp_path, entries):
    folder = write_run(tmp_path / "run", entries, human={"model": HUMAN, "tokens": 320})
    assert import_as(owner, folder).run.departures == []


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_of_evaluate_is_named_with_what_to_do_instead(owner, tmp_path, packed):
    (path := tmp_path / "scores").mkdir()
    (path / "run_manifest.json").write_text('{"schema_version": "egoboard-evaluation/1"}')
    if packed:
        path = Path(shutil.make_archive(path, "zip", tmp_path, "scores"))
    with pytest.raises(InputError, match=r"written by `egoboard evaluate`.*`egoboard submit`"):
        import_as(owner, path)


def test_an_interrupted_run_is_a_trial_until_the_rest_arrives(owner, tmp_path, entries):
    folder = write_run(tmp_path / "run", entries[:1])
    assert import_as(owner, folder).run.departures == ["1 of 3 tasks"]
    run = import_as(owner, write_run(folder, entries[1:])).run
    assert (Run.objects.count(), run.departures, run.summary.finished) == (1, [], 3)


def test_playing_a_failed_task_again_gains_nothing(owner, run_dir, entries):
    run = import_as(owner, run_dir).run
    second_try = RunWriter(run_dir, gpus=("0", "3"))
    play(second_try.episode("FIND-2", entries[1].expected_taskpack_sha256, worker=1))
    assert "imported first still count for FIND-2" in str(import_as(owner, run_dir))
    assert episode_of(run, "FIND-2").native_pass is False


def test_a_repeat_of_the_experiment_or_another_owner_makes_a_new_run(
    owner, outsider, run_dir, tmp_path, entries
):
    repeat = write_run(tmp_path / "repeat", entries, gpus=("0", "3"), failing=["ASK-1"])
    pairs = ((owner, run_dir), (owner, repeat), (outsider, run_dir))
    assert len({import_as(user, folder).run.pk for user, folder in pairs}) == 3


@pytest.mark.parametrize(
    ("options", "departure"),
    [
        ({"seed": 4}, "seed 4"),
        ({"max_ticks": 99}, "tick cap 99"),
        ({"human_model": "small-human"}, "Human: small-human"),
        ({"frame_max_side": 960}, "frames of 960 px"),
        ({"frames_per_tick": 8}, "8 frames a tick"),
        ({"frame_budget": 200}, "frame budget 200"),
        ({"max_frames": 64}, "a history of 64 frames"),
        ({"human": {"model": HUMAN, "tokens": 4000}}, "Human's token cap 4000"),
        ({"human": {"model": HUMAN, "frame_cap": 4}}, "Human's frame cap 4"),
        ({"human_invalid_attempt_limit": 50}, "Human's limit of 50 invalid replies"),
        ({"human_http_attempt_limit": 9}, "Human's limit of 9 HTTP attempts"),
        ({"custom": True}, "no run manifest"),
    ],
)
def test_other_settings_make_a_trial_that_is_still_reviewed(
    owner, tmp_path, entries, options, departure
):
    run = import_as(owner, write_run(tmp_path / "run", entries[:1], **options)).run
    assert run.departures.count(departure) == 1
    assert episode_of(run, "ASK-1").awaits_review


def test_one_bad_digest_imports_nothing(owner, run_dir, objects):
    next(run_dir.glob("workers/*/*FIND-2*_io/turn00_response.txt")).write_text("$done$")
    with pytest.raises(InputError, match=r"FIND-2: the files .* do not match"):
        import_as(owner, run_dir)
    assert (Run.objects.count(), objects()) == (0, set())


def test_a_failure_at_the_last_moment_leaves_nothing(
    owner, run_dir, objects, monkeypatch, settings
):
    def fail(*arguments):
        assert objects(), "the videos were already stored"
        raise OSError("No space left on device")

    monkeypatch.setattr(importing, "log", fail)
    with pytest.raises(OSError, match="No space"):
        import_as(owner, run_dir)
    assert (Run.objects.count(), objects()) == (0, set())
    assert not list(settings.DATA_DIR.glob("import-*"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"task_id": "ASK-9"}, "Small on Isaac has no task ASK-9"),
        ({"expected_taskpack_sha256": "sha256:" + "0" * 64}, "other versions of ASK-1"),
    ],
)
def test_a_run_of_other_tasks_is_refused(owner, tmp_path, entries, change, message):
    folder = write_run(tmp_path / "run", [TaskRubric.from_json(entries[0].to_json() | change)])
    with pytest.raises(InputError, match=message):
        import_as(owner, folder)


def test_two_models_in_one_folder_are_refused(owner, tmp_path, entries):
    write_run(tmp_path / "run", entries[:1])
    write_run(tmp_path / "run", entries[1:], assistant_model="another")
    with pytest.raises(InputError, match="line 2: assistant_model: differs"):
        import_as(owner, tmp_path / "run")


def test_a_run_that_never_started_says_so(owner, isaac_board, tmp_path):
    with pytest.raises(InputError, match="run: holds no finished episode"):
        import_as(owner, RunWriter(tmp_path / "run").root)


def test_a_closed_board_takes_runs_only_from_staff(owner, admin, isaac_board, run_dir):
    isaac_board.is_open = False
    isaac_board.save()
    with pytest.raises(InputError, match="No board takes runs"):
        import_as(owner, run_dir)
    assert import_as(admin, run_dir).run.board == isaac_board


def test_only_a_submitter_imports(owner, run_dir):
    owner.is_submitter = False
    with pytest.raises(PermissionDenied):
        import_as(owner, run_dir)


def test_an_isaac_episode_is_diagnosed_from_its_trace(owner, as_user, run_dir):
    run = import_as(owner, run_dir).run
    diagnose_stored(60)
    passed, failed = (
        as_user(owner).get(f"/api/v1/episodes/{episode_of(run, it).pk}/diagnosis/").json()
        for it in ("ASK-1", "FIND-2")
    )
    assert [turn["to_go"] for turn in passed["diagnosis"]["turns"]] == [1, 0, 0]
    # Its words and actions are those of the one that passed.
    assert "does not show where" in failed["diagnosis"]["missing"][-1]
    assert "played by InteractiveWorld" in passed["diagnosis"]["missing"][0]
