"""How many episodes a run gets at once, and what its page says of that."""

from datetime import timedelta

import pytest
from django.utils import timezone

from sim_worker.messages import Pace
from tests.support.pretend_worker import PretendWorker, submit
from webapp.runs.models import Worker
from webapp.runs.services.leases import note_viewers


@pytest.fixture
def start(owner, board, worker):
    def start(**changes):
        run = submit(owner, board, is_public=True, **changes)
        worker.pass_check()
        return run

    return start


def claims(worker, **request):
    return list(iter(lambda: worker.claim(paces={}, **request), None))


def test_by_default_the_worker_finds_the_endpoints_capacity(start, worker):
    run = start()
    first = worker.claim(paces={})
    assert run.finds_concurrency and first.calls_at_once is None
    assert worker.claim(paces={first.lane: Pace(calls=1, is_full=True)}) is None
    assert worker.claim(paces={first.lane: Pace(calls=2, is_full=False)})


def test_a_worker_that_limits_its_calls_gets_spare_episodes_while_it_is_alone(start, worker):
    start(concurrency=4)
    held = claims(worker)
    assert [claim.calls_at_once for claim in held] == [4] * 5
    worker.finish(held[0])
    assert claims(PretendWorker()) == []


def test_two_workers_never_hold_more_than_the_concurrency(start, worker):
    start(concurrency=4)
    worker.claim(paces={})
    assert len(claims(PretendWorker()) + claims(worker)) == 3


@pytest.mark.parametrize(
    ("busy", "bound", "joins"), [("", "", False), ("cores", "", True), ("slots", "refusals", False)]
)
def test_a_second_worker_joins_only_when_the_first_holds_the_run_back(
    start, worker, busy, bound, joins
):
    start()
    lane = worker.claim(paces={}).lane
    worker.claim(kinds=(), busy=busy, paces={lane: Pace(calls=4, is_full=False, bound=bound)})
    assert bool(PretendWorker().claim(paces={})) == joins


@pytest.mark.parametrize(
    ("concurrency", "busy", "bound", "limit", "words"),
    [
        (None, "", "", "search", "as long as the endpoint keeps up"),
        (None, "", "refusals", "refusals", "refused calls"),
        (None, "", "latency", "latency", "more slowly"),
        (None, "cores", "", "cores", "draw no faster"),
        (8, "slots", "", "slots", "Every slot"),
        (2, "", "", "concurrency", "the run&#x27;s concurrency"),
    ],
)
def test_the_page_says_what_is_running_and_why(
    start, worker, client, concurrency, busy, bound, limit, words
):
    run = start(concurrency=concurrency)
    (lane,) = {worker.claim(paces={}).lane for _ in range(2)}
    worker.claim(
        kinds=(), busy=busy, paces={lane: Pace(calls=concurrency or 2, is_full=True, bound=bound)}
    )
    outlook = client.get(f"/api/v1/runs/{run.pk}/outlook/").json()
    assert (outlook["playing"], outlook["calls_at_once"], outlook["limited_by"]) == (2, 2, limit)
    page = client.get(run.get_absolute_url()).text
    assert "2 playing" in page and "up to 2 calls at once" in page and words in page


def test_the_page_says_when_no_worker_is_there(start, client):
    run = start()
    Worker.objects.update(last_seen_at=timezone.now() - timedelta(minutes=2))
    assert "No worker" in client.get(run.get_absolute_url()).text


def test_a_worker_is_told_while_somebody_watches(start, worker):
    run = start()
    claim = worker.claim()
    assert worker.events(claim, ()).status_code == 204
    note_viewers(run.episodes.get(job__attempts=claim.attempt).pk)
    assert worker.events(claim, ()).status_code == 200
