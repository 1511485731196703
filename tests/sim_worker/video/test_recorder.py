import html
import re
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sim_worker.video import Recorder, VideoError, VideoWriter
from sim_worker.video.captions import Caption, spread, to_webvtt


def grey(level, size=(64, 45)):
    return np.full((size[1], size[0], 3), level, np.uint8)


def decode(path):
    reader = imageio_ffmpeg.read_frames(str(path))
    meta = next(reader)
    return meta, [round(np.frombuffer(frame, np.uint8)[:600].mean() / 50) * 50 for frame in reader]


def test_the_timeline_points_at_the_frames_of_each_step(tmp_path):
    with Recorder(tmp_path, fps=4) as recorder:
        recorder.speak(0, "Human", "Hello")
        for step, level in ((1, 50), (2, 200)):
            start_s = recorder.now_s
            recorder.show(grey(level))
            recorder.show(grey(level))
            recorder.mark(step, start_s)
        recorder.speak(3, "Assistant", "Well done")
        video = recorder.finish()

    meta, levels = decode(tmp_path / video.file)
    assert (meta["codec"], meta["fps"], meta["size"]) == ("h264", 4, (64, 46))
    assert meta["pix_fmt"].startswith("yuv420p")
    assert len(levels) == video.duration_s * 4
    shown = [set(levels[int(s.start_s * 4) : int(s.end_s * 4)]) for s in video.timeline]
    assert shown == [{50}, {50}, {200}, {200}]
    assert Image.open(tmp_path / video.poster).size == (64, 45)
    captions = (tmp_path / video.captions).read_text()
    assert "00:00:02.000 --> 00:00:03.000\n<v Assistant>Assistant: Well done" in captions


def test_a_browser_can_start_at_once_and_seek_to_any_second(tmp_path):
    path = tmp_path / "odd: name.mp4"
    with VideoWriter(path, fps=12) as writer:
        writer.add(grey(100), repeat=60)
    data = path.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", path, "-vf", "showinfo", "-f", "null", "-"]
    assert subprocess.run(command, capture_output=True).stderr.count(b"iskey:1") == 5


def test_frames_of_another_size_or_mode_are_fitted(tmp_path):
    with VideoWriter(tmp_path / "v.mp4", fps=4) as writer:
        writer.add(grey(50, (64, 48)))
        writer.add(Image.new("RGBA", (128, 96), (200, 200, 200, 255)))
    assert decode(tmp_path / "v.mp4")[1] == [50, 200]


def test_no_frames_give_no_video(tmp_path):
    with Recorder(tmp_path, fps=4) as recorder:
        recorder.speak(0, "Human", "Hello")
        assert recorder.finish() is None
    assert not list(tmp_path.iterdir())


def test_an_unfinished_recording_leaves_no_file(tmp_path):
    with Recorder(tmp_path, fps=4) as recorder:
        recorder.show(grey(0))
        recorder.hold(200)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("frames", [1, 2000])
def test_an_unwritable_path_gives_ffmpegs_reason(tmp_path, frames):
    with (
        pytest.raises(VideoError, match="No such file"),
        VideoWriter(tmp_path / "absent" / "v.mp4", fps=4) as writer,
    ):
        writer.add(grey(0), repeat=frames)


def test_a_long_speech_is_split_and_cut_short():
    cues = spread("Assistant", "word " * 500, 10, 22)
    assert [len(cue.text) <= 120 for cue in cues] == [True] * 3
    assert cues[-1].text.endswith("…")
    assert (cues[0].start_s, round(cues[-1].end_s, 6)) == (10, 22)


def test_a_speech_just_over_one_cue_is_halved():
    assert [cue.end_s > cue.start_s + 2 for cue in spread("Human", "word " * 25, 0, 6)] == [
        True
    ] * 2


@given(st.lists(st.sampled_from(["\n\n", "-->", "<b>", "&lt;", "\x00", "\ud800", "a", " "])))
def test_model_text_cannot_add_markup_or_cues(parts):
    cues = spread("Assistant", "x" + "".join(parts), 0, 1)
    _, *blocks = to_webvtt(cues).encode().decode().strip().split("\n\n")
    for cue, block in zip(cues, blocks, strict=True):
        text = re.fullmatch(r"\S+ --> \S+\n<v Assistant>Assistant: ([^<>\n]*)", block)[1]
        assert html.unescape(text) == cue.text


def test_times_carry_into_minutes_and_hours():
    assert "00:01:00.000 --> 01:01:01.500" in to_webvtt([Caption(59.9996, 3661.5, "Human", "Hi")])
