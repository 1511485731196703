"""A lost secret key, a clock that jumps, and what a paused run says."""

from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.utils import timezone

from tests.support.pretend_worker import KEY, submit
from tests.support.sockets import Socket
from webapp.catalog.models import Board
from webapp.catalog.services.boards import set_human_key
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.services.keys import lost_keys_warning, pause_runs_with_lost_keys
from webapp.runs.services.sweep import sweep


@pytest.fixture
def advance(monkeypatch):
    """Moves the wall clock."""
    real, offset = timezone.now, [timedelta()]
    monkeypatch.setattr(timezone, "now", lambda: real() + offset[0])

    def advance(**time):
        offset[0] += timedelta(**time)

    return advance


@pytest.mark.parametrize("checked", [False, True])
def test_with_the_secret_key_lost_a_run_pauses_before_any_attempt_until_it_gets_its_key(
    checked, owner, board, worker, settings, as_user
):
    run = submit(owner, board)
    if checked:
        worker.pass_check()
    assert lost_keys_warning() == ""
    settings.SECRET_KEY = "another"
    assert "1 unfinished run can't be read" in lost_keys_warning()
    assert worker.claim() is None
    assert (Run.objects.get().state, Attempt.objects.count()) == ("paused", checked)

    client = as_user(owner)
    assert "it needs a key again" in client.get(run.get_absolute_url()).text
    resume = f"/api/v1/runs/{run.pk}/resume/"
    assert client.post(resume, {}, "application/json").status_code == 409
    client.post(resume, {"api_key": "new"}, "application/json")
    worker.pass_check()
    assert worker.claim().job.assistant.api_key.get_secret_value() == "new"


def test_it_goes_on_by_itself_once_the_old_secret_key_is_back(
    owner, board, worker, settings, advance
):
    submit(owner, board)
    old, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    pause_runs_with_lost_keys()
    assert Run.objects.get().state == "paused"
    settings.SECRET_KEY_FALLBACKS = [old]
    advance(minutes=11)
    assert worker.claim().job.assistant.api_key.get_secret_value() == KEY


def test_a_boards_lost_key_pauses_its_runs_too(owner, admin, board, worker, settings, advance):
    Board.objects.update(human_policy="model", human_provider="gemini", human_model="wearer")
    set_human_key(admin, Board.objects.get(), "first", submitter_pays=False)
    submit(owner, Board.objects.get(), api_key="")
    settings.SECRET_KEY = "another"
    assert "the Human of board smoke" in lost_keys_warning()
    assert worker.claim() is None
    assert "an admin" in Run.objects.get().problem
    set_human_key(admin, Board.objects.get(), "second", submitter_pays=False)
    advance(minutes=11)
    assert worker.claim().job.human.api_key.get_secret_value() == "second"


@pytest.mark.parametrize("jumps", [[30], [30, -30], [-30, 30]])
def test_a_clock_that_jumps_costs_no_run_and_no_attempt(jumps, owner, board, worker, advance):
    submit(owner, board)
    worker.pass_check()
    claim = worker.claim()
    submit(owner, board, model="never-claimed")
    for days in jumps:
        advance(days=days)
        sweep()
        sweep()
    assert not Run.objects.exclude(ended_at=None).exists()
    worker.finish(claim)
    worker.drain()
    assert {run.state for run in Run.objects.all()} == {"finished"}
    assert not Attempt.objects.filter(state="void").exists()


def test_only_watched_time_counts_toward_the_week(owner, board, advance, monkeypatch):
    monkeypatch.setattr("webapp.runs.services.sweep.LONGEST_GAP", timedelta(days=2))
    submit(owner, board)
    for days in (1, 1, 1, 30, 1, 1, 1):
        advance(days=days)
        sweep()
    assert Run.objects.get().state == "checking"
    advance(days=1.5)
    sweep()
    assert (Run.objects.get().state, Run.objects.get().key_encrypted) == ("cancelled", "")


@pytest.mark.django_db(transaction=True)
def test_a_paused_run_and_its_episodes_say_so_and_why(owner, board, worker, as_user):
    run = submit(owner, board)
    worker.pass_check()
    for _ in ("episode", "check"):
        worker.fail(worker.claim(), "endpoint", "HTTP 401: the key was refused.")
    client = as_user(owner)
    page = client.get(run.get_absolute_url()).text
    assert "HTTP 401" in page
    assert not [words for words in ("stopped answering", "queued\n") if words in page]
    assert "0 playing, 0 queued" in client.get("/live/").text
    episode = run.episodes.filter(job__state=Job.State.QUEUED).last()

    @async_to_sync
    async def first_message():
        async with Socket(f"/ws/episodes/{episode.pk}/", client=client) as socket:
            return await socket.receive()

    assert first_message() == {"type": "state", "state": "queued", "attempt": 0, "paused": True}
