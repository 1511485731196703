"""The worker with real engines, and the process that films."""

import os
import signal
import threading
from contextlib import closing
from pathlib import Path

import imageio_ffmpeg
import pytest

from sim_worker.messages import STEP_KINDS, EpisodeJob, FilmJob
from sim_worker.worker.builtin_driver import BuiltinDriver
from tests.egoboard.agents import REPLIES
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint
from tests.sim_worker.worker.fake_server import wait_until
from tests.sim_worker.worker.running import short_job, working
from tests.support.server import descendants
from tests.support.short_suite import short_pack

KEY = "sk-planted-0123456789"


@pytest.fixture(scope="module")
def driver():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setattr("sim_worker.worker.builtin_driver.MOST_ENGINES", 1)
        driver = BuiltinDriver()
    with closing(driver):
        yield driver


def engines():
    return {pid for pid, line in descendants(os.getpid()).items() if "engines.host" in line}


def test_episodes_wait_in_one_keyless_engine_and_outlive_its_crash(server, driver):
    before, go_on = engines(), threading.Event()

    def answer(call):
        go_on.wait(60)
        return REPLIES[call.turn]

    with FakeEndpoint(answer, key=KEY) as fake, working(server, driver, episodes=80):
        held = [server.add(short_job(fake), lane="one", calls_at_once=2) for _ in range(4)]
        wait_until(lambda: len(fake.calls) == 2 and held[2].events)
        pace = wait_until(
            lambda: server.claims[-1].paces["one"].is_full and server.claims[-1].paces
        )
        assert (pace["one"].calls, len(fake.calls), list(server.due)) == (2, 2, held[3:])
        (engine,) = engines() - before
        if (environment := Path(f"/proc/{engine}/environ")).exists():
            assert KEY.encode() not in environment.read_bytes()

        os.kill(engine, signal.SIGKILL)
        go_on.set()

        assert all(each.wait().native.strict_success for each in held)
    assert len(fake.calls) == 4 * len(REPLIES)
    assert not held[0].outcome.video
    assert set(held[0].files) == {still.file for still in held[0].outcome.film_plan.stills}


def test_episodes_that_call_no_model_are_taken_one_for_each_engine(server, driver):
    pack, most = short_pack(), []
    job = EpisodeJob(task_id=pack.task_id, taskpack=pack.text, control="oracle-verbal")
    held = [server.add(job) for _ in range(3)]
    server.before = lambda _: most.append(sum(not it.outcome for it in held) - len(server.due))
    with working(server, driver, episodes=80):
        assert all(each.wait().native.strict_success for each in held)
    assert max(most) == 1


def test_a_video_is_made_later_and_places_every_step(server, driver, tmp_path):
    with FakeEndpoint(REPLIES) as fake, working(server, driver):
        played = server.add(job := short_job(fake))
        plan = played.wait().film_plan
        steps = [event for event in played.events if event.kind in STEP_KINDS]
        film = FilmJob(task_id=job.task_id, taskpack=job.taskpack, steps=steps, plan=plan)
        filmed = server.add(film.model_copy(update={"wanted": True}))
        video = filmed.wait().video

        assert [span.step for span in video.timeline] == [event.step for event in steps]
        (tmp_path / "v.mp4").write_bytes(filmed.files[video.file])
        frames, _ = imageio_ffmpeg.count_frames_and_secs(str(tmp_path / "v.mp4"))
        assert frames == round(video.duration_s * video.fps)
        for event, span in zip(steps, video.timeline, strict=True):
            is_silence = getattr(event, "mode", "") == "silence"
            assert span.end_s == span.start_s if is_silence else span.end_s - span.start_s > 0.5
        assert b"Human: What now?" in filmed.files[video.captions]

        # After an upgrade, the worker fetches the frames that the model was sent.
        server.downloads |= {f"/{name}": data for name, data in played.files.items()}
        upgraded = {
            "plan": plan.model_copy(update={"protocol": 1}),
            "still_urls": {name: f"/{name}" for name in played.files},
            "wanted": True,
        }
        stills = server.add(film.model_copy(update=upgraded)).wait().video
    assert len(stills.timeline) == len(steps) and stills.duration_s != video.duration_s
