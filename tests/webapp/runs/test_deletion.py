"""Deleting a run, and deleting old frames."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.serializers import serialize
from django.utils import timezone

from adjudication.models import Review
from tests.adjudication.reviewing import Desk
from tests.support.pretend_worker import submit
from tests.support.rankings import ranked
from tests.support.reviews import review
from webapp.core.storage import object_names
from webapp.runs.models import Attempt, Episode, Run, StoredEvent
from webapp.runs.services.cleanup import clear_abandoned_files, clear_old_frames
from webapp.runs.services.deletion import delete_run
from webapp.runs.services.quota import quota_left


@pytest.fixture
def run(owner, board, worker, committed):
    with committed():
        run = submit(owner, board, is_public=True, base_url="https://lab.example/v1")
        worker.drain()
    return Run.objects.get(pk=run.pk)


def files_of(run):
    attempts = Attempt.objects.filter(job__run=run)
    return [name for attempt in attempts for name in object_names(attempt.folder)]


def test_a_deleted_run_is_gone_for_everyone_files_and_all(run, owner, admin, as_user, committed):
    episode = run.episodes.first()
    video = as_user(None).get(f"/api/v1/episodes/{episode.pk}/").json()["video_url"]
    assert files_of(run)
    with committed():
        page = as_user(owner).post(f"/runs/{run.pk}/delete/", follow=True).text

    assert "The run is deleted." in page
    assert (files_of(run), StoredEvent.objects.count()) == ([], 0)
    rows = [*Run.objects.all(), *Attempt.objects.all()]
    assert not [word for word in ("lab.example", "mug") if word in serialize("json", rows)]
    for client in map(as_user, (None, owner, admin)):
        for path in (run.get_absolute_url(), episode.get_absolute_url(), video):
            assert client.get(path).status_code == 404
        for path in ("/runs/", "/live/", "/boards/smoke/", "/api/v1/runs/", "/api/v1/episodes/"):
            assert str(run.pk) not in client.get(path).text, path


def test_snapshots_and_the_quota_go_on_counting_it(run, owner, board, as_user, committed):
    snapshot, left = board.snapshots.first(), quota_left(owner, board)
    rows = [row.model_dump() | {"submitter": ""} for row in ranked(snapshot)]
    with committed():
        assert as_user(owner).delete(f"/api/v1/runs/{run.pk}/").status_code == 204

    assert rows
    assert [row.model_dump() for row in ranked(snapshot)] == rows
    assert "model-a" in as_user(None).get(snapshot.get_absolute_url()).text
    assert not ranked(board.snapshots.first())
    assert quota_left(owner, board) == left < board.weekly_quota
    assert Run.objects.get().summary_data == run.summary_data


def test_deleting_an_unfinished_run_stops_it_and_a_late_file_is_cleared(owner, board, worker):
    run = submit(owner, board)
    worker.pass_check()
    worker.upload(claim := worker.claim())
    delete_run(owner, run)
    assert (worker.events(claim).status_code, worker.claim()) == (409, None)
    assert Run.objects.get().key_encrypted == ""
    assert files_of(run)
    clear_abandoned_files()
    assert files_of(run) == []


def test_a_deleted_run_leaves_the_review_queue(run, owner, reviewer, as_user):
    work = Desk(reviewer).claim()
    delete_run(owner, run)
    client = as_user(reviewer)
    assert client.get(f"/api/v1/assignments/{work.id}/").status_code == 404
    assert not Episode.objects.filter(awaits_review=True).exists()
    for path in ("/review/", "/review/agreement/"):
        assert client.get(path).status_code == 200


def test_only_frames_that_are_old_and_that_no_reviewer_needs_are_deleted(
    run, owner, curator, settings, as_user
):
    old, young, gold, unreviewed = run.episodes.all()[:4]
    for episode in (old, young, gold):
        review(episode)
    Review.objects.create(episode=gold, attempt=gold.attempt, gold_by=curator)
    aged = Attempt.objects.exclude(pk=young.attempt_id)
    aged.update(ended_at=timezone.now() - timedelta(days=31))
    assert clear_old_frames() == 0

    settings.KEEP_FRAMES_DAYS = 30
    before = set(files_of(run))
    assert clear_old_frames() == 1
    assert before - set(files_of(run)) == {old.attempt.object_name("f0.png")}
    assert default_storage.exists(unreviewed.attempt.object_name("f0.png"))
    step = as_user(owner).get(f"{old.get_absolute_url()}steps/1/").text
    assert "have been deleted" in step
    assert "Take the mug." in step
