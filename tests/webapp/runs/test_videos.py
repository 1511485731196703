"""An episode is scored first, and its video is made later."""

from datetime import timedelta

import pytest
from django.utils import timezone

from sim_worker import messages as m
from tests.adjudication.reviewing import Desk
from tests.support.played import FILES, PLAN, VIDEO
from tests.support.pretend_worker import PretendWorker, submit
from webapp.runs.models import Attempt, PendingVideo
from webapp.runs.services.cleanup import clear_old_frames
from webapp.runs.services.deletion import delete_run
from webapp.runs.services.workers import renew_own_token

FILM = {name: FILES[name] for name in m.FILM_FILES}


@pytest.fixture
def run(owner, board, worker):
    run = submit(owner, board, is_public=True)
    worker.drain(video=None, film_plan=PLAN, files={"f0.png": b"frame"})
    run.refresh_from_db()
    return run


def film(worker, claim):
    worker.upload(claim, FILM)
    assert worker.send(claim, "outcome", m.FilmReport(video=VIDEO)).status_code == 204


def later():
    PendingVideo.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_run_finishes_before_its_videos_and_then_gets_them_all(run, worker, client):
    def episodes():
        return client.get("/api/v1/episodes/", {"run": run.pk}).json()["results"]

    assert run.state == "finished" and worker.claim() is None
    assert {(each["video_url"], each["filming"]["state"]) for each in episodes()} == {
        (None, "queued")
    }
    while claim := worker.claim(films="all"):
        assert [step.kind for step in claim.job.steps] == [
            "human",
            "assistant",
            "action",
            "assistant",
        ]
        assert client.get(claim.job.still_urls["f0.png"]).status_code == 200
        film(worker, claim)
    for each in episodes():
        assert each["filming"] is None and client.get(each["video_url"]).status_code == 200


def test_an_episode_to_play_comes_before_a_video(run, owner, board, worker):
    submit(owner, board)
    assert worker.claim(films="all").job.kind == "check"


def test_the_video_that_a_visitor_opens_goes_first_and_shows_its_progress(run, worker, client):
    *_, opened, following = run.episodes.all()
    assert worker.claim(films="wanted") is None
    assert "next in line" in client.get(opened.get_absolute_url()).text

    claims = [worker.claim(films=room) for room in ("awaited", "awaited", "wanted")]
    assert [each and each.attempt for each in claims] == [
        opened.attempt_id,
        None,
        following.attempt_id,
    ]
    assert worker.send(claims[0], "progress", m.FilmProgress(done=0.4)).status_code == 200
    poll = f"{opened.get_absolute_url()}filming/"
    assert "40%" in client.get(poll).text
    film(worker, claims[0])
    assert client.get(poll)["HX-Refresh"] == "true"
    assert "<video" in client.get(opened.get_absolute_url()).text


def test_the_video_in_a_reviewers_hand_goes_before_those_wanted_earlier(
    run, worker, reviewer, as_user
):
    as_user(reviewer).get("/review/")
    assert PendingVideo.objects.exclude(wanted_at=None).exists()
    PendingVideo.objects.update(
        wanted_at=timezone.now(), wanted_until=timezone.now() + timedelta(1)
    )
    Desk(reviewer).claim()
    held = reviewer.assignments.get().review.attempt_id
    PendingVideo.objects.filter(pk=held).update(wanted_at=timezone.now())
    assert worker.claim(films="wanted").attempt == held


def test_a_dead_workers_video_goes_to_another_and_only_one_of_them_counts(run, worker):
    lost = worker.claim(films="all")
    assert worker.claim(films="all").attempt != lost.attempt
    later()
    taken = (other := PretendWorker()).claim(films="all")
    assert taken.attempt == lost.attempt
    assert worker.send(lost, "outcome", m.FilmReport(video=VIDEO)).status_code == 403
    film(other, taken)


def test_a_restart_frees_the_videos_of_the_installs_own_worker(run, worker):
    worker.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {renew_own_token()}"
    held = worker.claim(films="all")
    worker.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {renew_own_token()}"
    assert worker.claim(films="all").attempt == held.attempt


@pytest.mark.parametrize(
    "report",
    [m.FilmReport(video=VIDEO), m.FilmReport(failure=m.Failure(fault="platform", message=""))],
)
def test_a_video_that_failed_or_never_arrived_is_tried_again_and_again(run, worker, report):
    first = worker.claim(films="all")
    PendingVideo.objects.exclude(pk=first.attempt).delete()
    for _ in range(12):
        later()
        worker.send(worker.claim(films="all"), "outcome", report)
        assert worker.claim(films="all") is None
    assert PendingVideo.objects.get().due_at < timezone.now() + timedelta(minutes=61)


def test_a_film_job_cannot_replace_the_frames_or_reach_another_board(run, worker):
    assert PretendWorker(boards=[]).claim(films="all") is None
    claim = worker.claim(films="all")
    assert worker.send(claim, "uploads", m.UploadRequest(names=("f0.png",))).status_code == 400


def test_old_frames_stay_until_their_video_is_made(run, settings):
    settings.KEEP_FRAMES_DAYS = 1
    run.episodes.update(awaits_review=False)
    Attempt.objects.update(ended_at=timezone.now() - timedelta(days=2))
    assert clear_old_frames() == 0


def test_a_deleted_run_is_not_filmed(run, owner, worker):
    claim = worker.claim(films="all")
    delete_run(owner, run)
    assert worker.claim(films="all") is None
    assert worker.send(claim, "progress", m.FilmProgress(done=0.5)).status_code == 403
