from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone

from sim_worker import messages as m
from tests.support.played import EVENTS, result
from tests.support.pretend_worker import PretendWorker, submit
from tests.support.reviews import review
from webapp.catalog.models import Board
from webapp.core.errors import Refusal
from webapp.runs.models import Attempt, Episode, Job, Run
from webapp.runs.services.control import cancel_run, resume_run, retry_voids
from webapp.runs.services.quota import quota_left
from webapp.runs.services.reviews import void_episode
from webapp.runs.services.sweep import sweep
from webapp.runs.tasks import mail_owner


@pytest.fixture
def single(owner, board, worker):
    """A checked run of one episode."""
    run = submit(owner, board, tasks=[board.suite.tasks.first().name])
    worker.pass_check()
    return run


def now(run):
    return Run.objects.get(pk=run.pk)


def claim_without_waiting(worker):
    Job.objects.update(due_at=timezone.now())
    return worker.claim()


def test_a_finished_run_sums_its_episodes(owner, board, worker):
    failing = board.suite.tasks.get(category="Finding").name
    run = submit(owner, board)
    worker.drain(lambda task_id: task_id != failing)
    summary = now(run).summary
    assert (summary.native.overall.passed, summary.native.overall.scored) == (5, 6)
    assert summary.native.categories["Finding"].mean_completion == 0.25
    assert (summary.calls, summary.input_tokens, summary.mean_latency_s) == (6, 540, 2)
    assert summary.rubric.overall.pass_rate is None
    assert Episode.objects.filter(awaits_review=True).count() == 6


def test_reporting_twice_counts_the_first(single, worker):
    claim = worker.claim()
    worker.finish(claim, passed=False)
    assert worker.report(claim, result(passed=True)).status_code == 204
    assert Episode.objects.get().native_pass is False


def test_truncated_replies_are_counted_and_still_scored(single, worker):
    cut = m.ModelCall(role="assistant", reply="", finish_reason="length", truncated=True)
    worker.finish(worker.claim(), False, events=[cut, cut.model_copy(update={"role": "human"})])
    assert (now(single).summary.truncated_replies, now(single).summary.finished) == (1, 1)


@pytest.mark.parametrize(
    "outcome", [result(), result(video=None, validity={"simulator_ok": False}), m.CheckResult()]
)
def test_a_result_without_its_video_or_validity_does_not_count(single, worker, outcome):
    claim = worker.claim()
    worker.report(claim, outcome)
    assert Attempt.objects.get(pk=claim.attempt).fault == "platform"
    assert Episode.objects.get().state == "queued"


def test_a_retry_replays_the_recorded_replies_to_the_same_conversation(single, worker):
    first = worker.claim()
    worker.events(first)
    worker.fail(first, "endpoint")
    worker.pass_check()
    retry = worker.claim().job
    assert [reply.text for reply in retry.replay] == ["$interrupt$Take the mug."]
    assert retry.conversation == first.job.conversation


@pytest.mark.parametrize("replayable", [True, False])
def test_a_retry_on_isaac_replays_too_unless_the_episode_was_broken(single, replayable):
    Job.objects.update(engine="isaac")
    worker = PretendWorker(engine="isaac")
    worker.events(first := worker.claim())
    worker.report(first, m.Failure(fault="platform", message="Void.", replayable=replayable))
    assert len(worker.claim().job.replay) == replayable


def test_a_second_endpoint_failure_leaves_the_task_void_for_good(single, owner, worker):
    worker.fail(worker.claim(), "endpoint")
    worker.pass_check()
    worker.fail(worker.claim(), "endpoint")
    run = now(single)
    assert (run.state, run.summary.void, run.summary.void_attempts) == ("finished", 1, 2)
    assert worker.claim() is None
    with pytest.raises(Refusal):
        retry_voids(owner, run)


def test_an_episode_that_the_model_voided_is_neither_retried_nor_refunded(
    single, owner, board, worker
):
    worker.fail(worker.claim(), "model")
    assert (now(single).state, now(single).summary.void) == ("finished", 1)
    assert claim_without_waiting(worker) is None
    assert quota_left(owner, board) == board.weekly_quota - 1
    with pytest.raises(Refusal):
        retry_voids(owner, single)


def test_an_endpoint_that_goes_down_pauses_the_run_and_costs_one_attempt(owner, board, worker):
    run = submit(owner, board)
    worker.pass_check()
    worker.fail(worker.claim(), "endpoint")
    worker.fail(worker.claim(), "endpoint", "The key was refused.")
    assert (now(run).state, now(run).problem) == ("paused", "The key was refused.")
    assert worker.claim() is None

    resume_run(owner, run, api_key="new-key")
    check = worker.claim()
    assert check.job.assistant.api_key.get_secret_value() == "new-key"
    worker.finish(check)
    worker.drain()
    assert (now(run).summary.finished, now(run).summary.void_attempts) == (6, 1)


def test_a_paused_run_is_checked_again_by_itself_and_given_up_after_a_week(single, worker):
    worker.fail(worker.claim(), "endpoint")
    worker.fail(worker.claim(), "endpoint")
    worker.fail(claim_without_waiting(worker), "endpoint")
    assert now(single).state == "paused"
    Run.objects.update(paused_at=timezone.now() - timedelta(days=8))
    sweep()
    assert (now(single).state, now(single).key_encrypted) == ("cancelled", "")


def test_an_episode_that_always_crashes_stops_is_refunded_and_can_be_retried(
    single, owner, board, worker
):
    while claim := claim_without_waiting(worker):
        worker.fail(claim, "platform", "Exit status \0 139.")
    assert Episode.objects.get().job.attempts.count() == 5
    assert (now(single).state, now(single).summary.void_attempts) == ("finished", 0)
    assert quota_left(owner, board) == board.weekly_quota

    retry_voids(owner, single, api_key="again")
    worker.pass_check()
    worker.fail(worker.claim(), "platform")
    worker.drain()
    assert (now(single).state, now(single).summary.finished) == ("finished", 1)


def test_the_humans_outage_pauses_the_board_at_no_cost(owner, board, worker):
    Board.objects.update(
        human_policy="model",
        human_provider="openai-compatible",
        human_model="h",
        human_base_url="https://example.org/v1",
    )
    run = submit(owner, Board.objects.get())
    worker.pass_check()
    worker.fail(worker.claim(), "human", "The Human answered 503.")
    for _ in range(30):
        assert (Board.objects.get().is_paused, worker.claim()) == (True, None)
        Board.objects.update(paused_until=timezone.now())
        worker.fail(worker.claim(), "human", "The Human answered 503.")

    Board.objects.update(paused_until=timezone.now())
    worker.drain()
    assert (now(run).summary.finished, now(run).summary.void_attempts) == (6, 0)


def test_the_run_keeps_what_the_check_found(owner, board, worker):
    submit(owner, board)
    findings = m.Findings(responses_api=True, tokens_per_image=64)
    found = m.CheckResult(token_parameter="max_completion_tokens", findings=findings)
    worker.report(worker.claim(), found)
    endpoint = worker.claim().job.assistant
    assert (endpoint.token_parameter, endpoint.findings) == ("max_completion_tokens", findings)


def test_the_owner_gets_mail_only_if_mail_is_set_up(single, worker, settings):
    worker.drain()
    Run.objects.update(name="two\nBcc: lines")
    mail_owner(str(single.pk))
    assert mail.outbox == []
    settings.MAIL_IS_SET_UP = True
    mail_owner(str(single.pk))
    assert mail.outbox[0].subject == "[Egoboard] two Bcc: lines is finished"
    assert single.get_absolute_url() in mail.outbox[0].body


def test_an_admin_voids_a_broken_episode_and_its_owner_retries_it(single, owner, admin, worker):
    worker.drain()
    review(Episode.objects.get())
    void_episode(admin, Episode.objects.get(), "The video is black.")
    summary = now(single).summary
    assert (summary.void, summary.native.overall.scored, summary.rubric.overall.scored) == (1, 0, 0)
    retry_voids(owner, single)
    worker.drain()
    assert Episode.objects.get().attempt.number == 2


def test_what_an_engine_learns_only_at_the_end_reaches_the_stored_steps(single, worker):
    (action,) = (event for event in EVENTS if event.kind == "action")
    worker.finish(worker.claim(), amended=[action.model_copy(update={"visible": ("mug",)})])
    assert Episode.objects.get().attempt.events.get(kind="action").event.visible == ("mug",)


def test_a_human_on_the_submitters_key_gets_no_more_tries_than_their_endpoint(owner, board, worker):
    human = {"human_provider": "gemini", "human_model": "g"}
    Board.objects.update(human_policy="model", submitter_pays_human=True, **human)
    run = submit(owner, Board.objects.get(), human_api_key="mine")
    while claim := worker.claim():
        worker.finish(claim) if claim.job.kind == "check" else worker.fail(claim, "human")
    assert (now(run).summary.void, now(run).summary.void_attempts) == (6, 12)
    assert not Board.objects.get().is_paused


def test_a_retry_that_comes_to_nothing_leaves_the_run_finished(single, owner, worker):
    while claim := claim_without_waiting(worker):
        worker.fail(claim, "platform")
    retry_voids(owner, single)
    worker.fail(worker.claim(), "endpoint")
    cancel_run(owner, single)
    assert (now(single).state, now(single).summary.void) == ("finished", 1)


def test_a_key_replaced_during_its_check_gets_a_check_of_its_own(owner, board, worker):
    run = submit(owner, board, api_key="mistyped")
    stale = worker.claim()
    resume_run(owner, run, api_key="right")
    assert worker.report(stale, m.Failure(fault="endpoint", message="401")).status_code == 409
    assert worker.claim().job.assistant.api_key.get_secret_value() == "right"


def test_the_owner_hears_of_a_run_that_was_given_up(single, monkeypatch, committed):
    sent = []
    monkeypatch.setattr("webapp.celery.app.send_task", lambda name, *_, **__: sent.append(name))
    Run.objects.update(paused_at=timezone.now() - timedelta(days=8))
    with committed():
        sweep()
    assert mail_owner.name in sent


def test_the_owner_hears_why_a_run_was_rejected(
    owner, board, worker, monkeypatch, committed, settings
):
    settings.MAIL_IS_SET_UP, sent = True, []
    monkeypatch.setattr("webapp.celery.app.send_task", lambda name, *_, **__: sent.append(name))
    run = submit(owner, board)
    with committed():
        worker.fail(worker.claim(), "endpoint", "The key was refused.")
    assert mail_owner.name in sent
    mail_owner(str(run.pk))
    assert mail.outbox[0].subject.endswith("is rejected")
    assert "The key was refused." in mail.outbox[0].body


def test_a_discarded_attempt_plays_with_its_own_captions_while_it_has_files(
    single, owner, admin, worker, as_user
):
    worker.drain()
    void_episode(admin, episode := Episode.objects.get(), "The video is black.")
    client, page = as_user(owner), episode.get_absolute_url()
    assert f"{page}captions.vtt?attempt=1" in client.get(page).text
    assert client.get(f"{page}captions.vtt?attempt=1").text == "WEBVTT\n"
    Attempt.objects.update(ended_at=timezone.now() - timedelta(days=8))
    assert "<video" not in client.get(page).text
    assert client.get(f"{page}captions.vtt?attempt=1").status_code == 404
