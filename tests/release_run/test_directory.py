import json
import shutil

import pytest

from sim_worker.release_run import find_run, read_run
from sim_worker.release_run.files import EpisodeFiles
from taskpacks import InputError
from tests.release_run.writer import RunWriter, play, write_run
from tests.rubric.entries import PIN, RUBRIC


@pytest.fixture
def run(tmp_path):
    return RunWriter(tmp_path / "run", gpus=("0", "3"))


@pytest.fixture
def played(run):
    episode = run.episode("ASK-1", PIN)
    play(episode)
    return episode


def counted(run):
    return read_run(run.root).episodes["ASK-1"]


def test_the_digest_matches_the_known_vector(tmp_path):
    for end in ("dialogue", "eval", "manifest", "taskpack_eval"):
        (tmp_path / f"T_{end}.json").write_text("{}")
    (tmp_path / "T_io").mkdir()
    (tmp_path / "T_io/a.txt").write_text("hi")
    assert EpisodeFiles(tmp_path, tmp_path, "T").digest() == (
        "sha256:c0231f7d3ad0eaee171b20e8770f4a2050af3eae071117f1fa7e06e5f4d4304a"
    )


def test_a_moved_run_of_several_gpus_verifies(tmp_path):
    write_run(tmp_path / "run", RUBRIC.tasks, gpus=("0", "3"), void=["FIND-1"])
    episodes = read_run(shutil.move(tmp_path / "run", tmp_path / "elsewhere")).episodes
    assert episodes.keys() == RUBRIC.entries.keys()
    assert [task for task, episode in episodes.items() if episode.failure] == ["FIND-1"]
    assert episodes["ASK-1"].verify().counters.n_ticks == 3


def test_resaved_json_and_a_file_managers_litter_do_not_break_the_digest(run, played):
    dialogue = played.folder / f"{played.tag}_dialogue.json"
    dialogue.write_bytes(dialogue.read_bytes().replace(b"\n", b"\r\n"))
    (played.io / ".DS_Store").write_bytes(b"\0")
    (played.io / "._index.json").write_bytes(b"\0")
    assert counted(run).verify().task_goal.progress == 1


@pytest.mark.parametrize(
    "tamper",
    [
        lambda io: (io / "turn00_response.txt").write_text("$done$"),
        lambda io: (io / "turn01_img00.png").unlink(),
        lambda io: (io / "notes.txt").write_text("mine"),
    ],
    ids=["changed", "lost", "added"],
)
def test_any_change_to_the_files_is_found(run, played, tamper):
    tamper(played.io)
    with pytest.raises(InputError, match=r"ASK-1: the files workers/gpu_00_0/IW_.* do not match"):
        counted(run).verify()


@pytest.mark.parametrize(
    ("field", "value"), [("progress", 0.5), ("assistant_model", "other"), ("task_id", "ASK-2")]
)
def test_an_edited_result_row_is_found(run, played, field, value):
    results = played.folder / "results.jsonl"
    results.write_text(json.dumps(json.loads(results.read_text()) | {field: value}))
    (episode,) = read_run(run.root).episodes.values()
    with pytest.raises(InputError, match=f"results.jsonl line 1: {field}: differs"):
        episode.verify()


def test_a_symbolic_link_is_not_followed(run, played, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (played.io / "extra.txt").symlink_to(tmp_path / "private.txt")
    with pytest.raises(InputError, match=r"extra\.txt: is a symbolic link"):
        counted(run).verify()


def test_a_tag_cannot_leave_its_folder(run):
    (run.folder() / "results.jsonl").write_text('{"task_id": "ASK-1", "tag": "../../x"}')
    with pytest.raises(InputError, match="line 1: tag: "):
        read_run(run.root)


def test_a_line_separator_in_a_row_does_not_end_it(run):
    run.episode("ASK-1", PIN).crash("one\u2028two")
    assert "one\u2028two" in counted(run).failure.message


def test_a_row_cut_short_by_a_kill_is_passed_over_only_at_the_end(run, played):
    results = played.folder / "results.jsonl"
    whole = results.read_bytes()
    cut = '{"task_id": "FIND-1", "error": "é'.encode()[:-1]
    for content in (whole + cut, whole.rstrip()):
        results.write_bytes(content)
        assert read_run(run.root).episodes.keys() == {"ASK-1"}
    for content in (cut + b"\n" + whole, (whole * 2).replace(b"\n", b"\r")):
        results.write_bytes(content)
        with pytest.raises(InputError, match=r"results\.jsonl line 1"):
            read_run(run.root)


@pytest.mark.parametrize(("void_on", "valid_on"), [(0, 0), (0, 1), (1, 0)])
def test_after_a_resume_the_valid_episode_counts_on_whichever_gpu(run, void_on, valid_on):
    play(run.episode("ASK-1", PIN, worker=void_on), failed_checks=["simulator_ok"])
    row = play(run.episode("ASK-1", PIN, worker=valid_on))
    assert counted(run).row.run_evidence_sha256 == row["run_evidence_sha256"]


def test_two_valid_episodes_of_a_task_are_refused_unless_one_lost_its_files(run, played):
    again = play(run.episode("ASK-1", PIN, worker=1), success=False)
    with pytest.raises(InputError, match="two valid episodes"):
        read_run(run.root)
    shutil.rmtree(played.io)
    assert counted(run).row.tag == again["tag"]


@pytest.mark.parametrize(
    ("check", "counters", "fault"),
    [
        ("assistant_transport_ok", {}, "endpoint"),
        ("human_executor_ok", {"human_http_fail": 1}, "human"),
        ("human_executor_ok", {}, "platform"),
        ("scene_setup_ok", {}, "platform"),
    ],
)
def test_a_void_is_blamed_on_the_right_party(run, check, counters, fault):
    play(run.episode("ASK-1", PIN), failed_checks=[check], counters=counters)
    assert counted(run).failure.fault == fault
    assert check in counted(run).failure.message


def test_a_run_is_found_inside_wrapping_folders_if_there_is_just_one(tmp_path):
    assert find_run(tmp_path, name="runs.zip") is None
    first = write_run(tmp_path / "home/lab/first", RUBRIC.tasks[:1])
    assert find_run(tmp_path, name="runs.zip") == first
    write_run(tmp_path / "home/lab/second", RUBRIC.tasks[:1])
    with pytest.raises(InputError, match=r"holds 2 runs \(home/lab/first, home/lab/second\)"):
        find_run(tmp_path, name="runs.zip")
