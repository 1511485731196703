from datetime import timedelta

import pytest
from django.utils import timezone

from sim_worker import messages as m
from tests.support.played import EVENTS, result
from tests.support.pretend_worker import submit
from webapp.celery import app
from webapp.runs.models import Attempt, Episode, Run, StoredEvent
from webapp.runs.services.control import cancel_run
from webapp.runs.services.sweep import sweep


@pytest.fixture
def run(owner, board, worker):
    run = submit(owner, board, tasks=[board.suite.tasks.first().name])
    worker.pass_check()
    return run


def let_leases_lapse():
    Attempt.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def test_a_repeated_or_overlapping_batch_stores_each_event_once(run, worker):
    claim = worker.claim()
    for first, last in ((0, 3), (0, 3), (2, 6), (0, 1)):
        assert worker.events(claim, EVENTS[first:last], first).status_code == 204
    assert tuple(stored.event for stored in StoredEvent.objects.all()) == EVENTS


def test_a_gap_in_the_events_is_refused(run, worker):
    response = worker.events(worker.claim(), EVENTS[2:], first=2)
    assert (response.status_code, StoredEvent.objects.count()) == (400, 0)


def test_whatever_a_model_says_is_stored_unchanged(run, worker):
    turn = m.AssistantTurn(step=0, mode="speech", text="\0 \u2028 😀 </script>")
    worker.events(worker.claim(), [turn])
    assert StoredEvent.objects.get().event == turn


@pytest.mark.parametrize(
    ("route", "method", "body"), [("events", "POST", b"{}"), ("frame", "PUT", b"j")]
)
def test_any_request_keeps_the_lease(run, worker, route, method, body):
    claim = worker.claim()
    let_leases_lapse()
    assert worker.send(claim, route, body, method).status_code == 204
    sweep()
    assert Attempt.objects.get(pk=claim.attempt).state == "running"


def test_a_silent_worker_is_superseded_and_its_writes_are_refused(run, worker):
    frozen = worker.claim()
    worker.upload(frozen)
    let_leases_lapse()
    sweep()
    successor = worker.claim()
    refused = [
        worker.events(frozen),
        worker.send(frozen, "frame", b"jpeg", "PUT"),
        worker.send(frozen, "uploads", m.UploadRequest(names=("video.mp4",))),
        worker.report(frozen, result(passed=True)),
    ]
    assert [response.status_code for response in refused] == [409] * 4
    worker.finish(successor, passed=False)
    episode = Episode.objects.get()
    assert (episode.attempt_id, episode.native_pass) == (successor.attempt, False)


def test_a_worker_that_only_heartbeats_meets_the_time_limit(run, worker):
    claim = worker.claim()
    Attempt.objects.update(started_at=timezone.now() - timedelta(days=1))
    sweep()
    assert "time limit" in Attempt.objects.get(pk=claim.attempt).message


def test_cancelling_takes_the_lease_away_and_erases_the_key(run, owner, worker):
    claim = worker.claim()
    cancel_run(owner, run)
    run.refresh_from_db()
    assert (worker.events(claim).status_code, worker.claim()) == (409, None)
    assert (run.state, run.key_encrypted) == ("cancelled", "")


@pytest.mark.parametrize("name", ["../other/video.mp4", "/etc/passwd", "a/../../b", ".hidden", ""])
def test_an_upload_cannot_leave_its_attempts_folder(run, worker, name):
    body = f'{{"names": ["{name}"]}}'.encode()
    assert worker.send(worker.claim(), "uploads", body).status_code == 400


def test_the_sweeper_repeats_a_lost_wake_up_but_piles_none_up(run, committed):
    with app.connection() as broker:
        broker.default_channel.queue_purge("builtin")
        for _ in range(3):
            with committed():
                sweep()
        assert broker.default_channel.queue_purge("builtin") == 1


def test_a_run_that_no_worker_takes_ends_after_a_week_without_its_key(run):
    Run.objects.update(last_claimed_at=timezone.now() - timedelta(days=8))
    sweep()
    run.refresh_from_db()
    assert (run.state, run.key_encrypted) == ("cancelled", "")
    assert run.problem == "No worker took it for a week."
