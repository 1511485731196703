import io

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from sim_worker.messages import HumanAction, Note
from sim_worker.release_run import EpisodeFollower, convert_episode, read_run, unpack
from taskpacks import InputError
from tests.release_run.writer import REASONING, RunWriter, play
from tests.rubric.entries import PIN
from tests.taskpacks.packs import pack_of


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(tmp_path):
    return RunWriter(tmp_path / "run")


@pytest.fixture
def episode(run):
    return run.episode("ASK-1", PIN)


def convert(run, out, pack=None):
    episode = read_run(run.root).episodes["ASK-1"]
    return convert_episode(episode, episode.verify(), out, pack)


def steps(events):
    return [event for event in events if not isinstance(event, Note)]


def actions(events):
    return [event for event in events if isinstance(event, HumanAction)]


def colour_at(video, seconds):
    reader = imageio_ffmpeg.read_frames(str(video))
    meta, *frames = reader
    return np.frombuffer(frames[round(seconds * meta["fps"])], np.uint8).reshape(-1, 3).mean(axis=0)


def colour_of(png):
    return np.asarray(Image.open(io.BytesIO(png))).reshape(-1, 3).mean(axis=0)


def test_the_dialogue_becomes_numbered_steps_and_a_result(run, episode, out):
    row = play(episode, points=[{"id": "shelved", "kind": "world_state", "ok": True}])
    converted = convert(run, out, pack_of())
    assert [(step.step, step.tick, step.kind) for step in steps(converted.events)] == [
        *[(0, None, "human"), (1, None, "action"), (2, 0, "assistant"), (3, 0, "action")],
        *[(4, 1, "assistant"), (5, 1, "action"), (6, 1, "human"), (7, 2, "assistant")],
    ]
    turns = [step for step in converted.events if step.kind == "assistant"]
    assert [(turn.mode, len(turn.frames)) for turn in turns] == [
        ("speech", 3),
        ("silence", 5),
        ("done", 7),
    ]
    _, grab, put = actions(converted.events)
    assert (grab.held, grab.visible, put.held) == ("mug", ("table", "mug"), None)
    assert "red mug" in grab.text
    result = converted.result
    assert result.native.strict_success
    assert result.run_evidence_sha256 == row["run_evidence_sha256"]
    assert [(goal.kind, goal.id) for goal in result.goals] == [
        ("goal", ""),
        ("point", "shelved"),
        ("process", ""),
    ]
    assert result.goals[0].text == "The red mug is on the shelf"


def test_reasoning_and_progress_reach_only_notes(run, episode, out):
    episode._log("human", "utterance", REASONING, channel="one that we do not know")
    play(episode)
    converted = convert(run, out)
    notes = " ".join(event.text for event in converted.events if isinstance(event, Note))
    public = [step.model_dump_json() for step in steps(converted.events)]
    public += [converted.result.model_dump_json(), (out / "captions.vtt").read_text()]
    for secret in (REASONING, "1/2"):
        assert secret in notes
        assert secret not in " ".join(public)


def test_failed_rejected_and_retried_actions_are_one_step_each(run, episode, out):
    for command, how in (
        ("[Grab] <mug> (1)", {"result": "failed"}),
        ("[Juggle] <mug> (1)", {"result": "rejected"}),
        ("[Grab] <mug> (1)", {"retries": 2}),
        ("[Put] <mug> (1) <shelf> (1)", {"result": "failed"}),
    ):
        episode.request()
        episode.reply("Go on.")
        episode.act(command, **how)
    episode.finish(success=False)
    tried = actions(convert(run, out).events)
    assert {row.visible for row in tried} == {None}, "an empty list does not say what was in view"
    assert [(row.ok, row.code, row.held) for row in tried] == [
        (False, "GRASP_FAILED", None),
        (False, "REJECTED", None),
        (True, "OK", "mug"),
        (False, "GRASP_FAILED", "mug"),
    ]


@pytest.mark.parametrize("control", ["model", "silent"])
def test_each_action_shows_its_own_frames(tmp_path, out, control):
    run = RunWriter(tmp_path / "run", control=control)
    play(episode := run.episode("ASK-1", PIN))
    converted = convert(run, out)
    video = converted.result.video
    assert [span.step for span in video.timeline] == list(range(8))
    for action in actions(converted.events):
        first = next(png for png, seen in episode.sent if seen["source"].endswith(action.command))
        shown = colour_at(out / video.file, video.timeline[action.step].start_s)
        assert shown == pytest.approx(colour_of(first), abs=6)


def test_a_frame_that_is_no_png_is_refused(run, episode, out):
    episode.request()
    episode.reply("$done$")
    (episode.io / "turn00_img00.png").write_text("<script>")
    episode.finish()
    with pytest.raises(InputError, match=r"turn00_img00\.png: is not a PNG"):
        convert(run, out)


@pytest.mark.parametrize("custom", [False, True])
def test_a_live_episode_arrives_piece_by_piece(tmp_path, out, custom):
    follower = EpisodeFollower(tmp_path / "run", out, None, "ASK-1")
    assert (follower.poll(), follower.new_frames()) == ([], [])
    episode = RunWriter(tmp_path / "run", custom=custom).episode("ASK-1", PIN)
    episode.say("Where does this go?")
    assert [event.text for event in follower.poll()] == ["Where does this go?"]
    episode.request()
    episode.reply("Take the mug.")
    (turn,) = follower.poll()
    assert (out / turn.frames[0]).read_bytes() == episode.sent[0][0]
    assert [jpeg[:2] for jpeg in follower.new_frames()] == [b"\xff\xd8"]
    episode.act("[Grab] <mug> (1)", result="failed")
    assert actions(follower.poll()) == [], "InteractiveWorld may yet retry it"
    episode.finish(success=False)

    ending = follower.finish()
    assert [(row.step, row.ok) for row in actions(ending.events)] == [(2, False)]
    assert [(row.step, row.code) for row in ending.outcome.amended] == [(2, "GRASP_FAILED")]
    assert ending.outcome.video.duration_s > 0
    unpack(out / ending.outcome.raw_archive, tmp_path / "copy")
    assert read_run(tmp_path / "copy").episodes["ASK-1"].verify().counters.n_ticks == 1


def test_what_was_in_view_comes_with_the_result_of_a_live_episode(run, episode, out):
    play(episode)
    grab, _ = EpisodeFollower(run.root, out, None, "ASK-1").finish().outcome.amended
    assert (grab.command, grab.visible) == ("[Grab] <mug> (1)", ("table", "mug"))


def test_a_half_written_request_is_read_again_later(run, episode, out):
    follower = EpisodeFollower(run.root, out, None, "ASK-1")
    episode.request()
    episode.reply("Hello.")
    request = episode.io / "turn00_request.json"
    whole = request.read_bytes()
    request.write_bytes(whole[:20])
    assert follower.poll() == []
    request.write_bytes(whole)
    assert [(turn.step, turn.text) for turn in follower.poll()] == [(0, "Hello.")]


def test_no_result_row_is_no_outcome(run, episode, out):
    assert EpisodeFollower(run.root, out, None, "ASK-1").finish().outcome is None


def test_a_crash_or_a_bad_digest_is_the_platforms_failure_with_the_log(run, episode, out):
    (run.folder() / "runner.log").write_text("x" * 30_000 + "out of memory")
    episode.crash()
    crashed = EpisodeFollower(run.root, out, None, "ASK-1").finish().outcome
    assert (crashed.fault, crashed.log[-13:]) == ("platform", "out of memory")
    play(again := run.episode("ASK-1", PIN))
    (again.io / "turn00_response.txt").unlink()
    assert "do not match" in EpisodeFollower(run.root, out, None, "ASK-1").finish().outcome.message


@pytest.mark.parametrize("doubted", [False, True])
def test_a_doubt_that_the_human_followed_the_assistant_is_kept(tmp_path, doubted):
    episode = RunWriter(tmp_path / "run").episode("ASK-1", PIN)
    play(episode, counters={"requires_causal_review": doubted})
    recorded = read_run(tmp_path / "run").episodes["ASK-1"]
    converted = convert_episode(recorded, recorded.verify(), tmp_path / "out", None)
    assert converted.result.requires_causal_review is doubted
