import pytest

from adjudication.models import Flag
from tests.adjudication.reviewing import review_all
from tests.support import rankings
from tests.support.pretend_worker import submit
from webapp.runs.models import Run
from webapp.runs.services.baselines import start_baseline
from webapp.runs.services.control import MOST_RETRIES, can_retry, cancel_run, retry_voids


@pytest.fixture
def flag(episode, desk):
    work = desk.claim()
    work.answer(work.keys[0], "yes")
    for _ in range(2):
        assert work.post("flag", reason="The video is black.").status_code == 204
    return Flag.objects.get()


def settle(client, flag, action, reply=""):
    return client.post(f"/review/flags/{flag.pk}/", {"action": action, "reply": reply}, follow=True)


def test_a_flagged_episode_leaves_the_queue_for_the_admins(flag, desk, hire, admin, as_user):
    assert desk.claim() is None and hire("other").claim() is None
    assert "The video is black." in as_user(admin).get("/review/flags/").text
    assert desk.client.get("/review/flags/").status_code == 403
    assert settle(desk.client, flag, "void").status_code == 403


def test_a_returned_episode_comes_with_the_reply_and_the_work_so_far(flag, desk, admin, as_user):
    settle(as_user(admin), flag, "return", "Judge it from the trace.")

    work = desk.claim()
    assert work.case["admin_notes"] == ["Judge it from the trace."]
    assert len(work.revisions) == 1
    assert work.finish("yes") == "closed"
    assert "settled already" in settle(as_user(admin), flag, "void").text


def test_a_voided_episode_is_reviewed_afresh_once_replayed(
    flag, episode, desk, admin, owner, worker, as_user
):
    settle(as_user(admin), flag, "void")
    episode.refresh_from_db()
    assert (episode.state, episode.awaits_review) == ("void", False)
    assert desk.claim() is None

    retry_voids(owner, episode.run)
    worker.drain()
    work = desk.claim()
    assert work.revisions == {}
    assert work.finish("yes") == "closed"


@pytest.fixture
def void_next(desk, admin, as_user):
    def flag_and_void():
        desk.claim().post("flag", reason="The video is black.")
        settle(as_user(admin), Flag.objects.get(resolved_by=None), "void")

    return flag_and_void


def test_a_voided_episode_never_counts_as_failed_and_is_replayed_past_the_runs_retries(
    board, owner, worker, void_next, committed, client
):
    def ranked():
        return [row.overall.pass_rate for row in rankings.ranked(board.snapshots.first())]

    run = submit(owner, board, is_public=True)
    with committed():
        worker.drain()
    Run.objects.update(retries_used=MOST_RETRIES)
    with committed():
        void_next()
    assert ranked() == []
    assert "1 of 6 episodes were voided by an admin" in client.get(board.get_absolute_url()).text

    retry_voids(owner, run, api_key="again")
    worker.pass_check()
    claim = worker.claim()
    assert not claim.job.replay, "The model is asked afresh, not held to what it said then."
    with committed():
        worker.finish(claim)
    assert ranked() == [1.0]
    assert not can_retry(Run.objects.get())


@pytest.mark.parametrize("kind", ["in progress", "baseline"])
def test_a_run_that_needs_no_key_from_its_owner_plays_a_voided_episode_again_at_once(
    kind, board, owner, worker, void_next
):
    if kind == "baseline":
        start_baseline(None, board, Run.Control.SILENT)
        worker.drain()
    else:
        submit(owner, board)
        worker.pass_check()
        worker.finish(worker.claim())
    void_next()
    worker.drain()

    run = Run.objects.get()
    assert (run.state, run.summary.finished, run.summary.void) == ("finished", 6, 0)


def test_a_cancelled_runs_voided_episode_is_replayed_and_the_run_stays_cancelled(
    board, owner, worker, void_next
):
    run = submit(owner, board)
    worker.pass_check()
    worker.finish(worker.claim())
    cancel_run(owner, run)
    void_next()
    retry_voids(owner, run)
    worker.drain()

    run = Run.objects.get()
    assert (run.state, run.summary.finished, run.summary.cancelled) == ("cancelled", 1, 5)


def test_voiding_asks_first_and_says_what_is_lost(
    episode, desk, hire, admin, as_user, live_server, transactional_db, new_page
):
    work = desk.claim(ahead=True)
    review_all(hire("other").user)
    as_user(admin).post(f"/review/episodes/{episode.pk}/gold/", {"gold": "yes"})
    work.post("flag", reason="The video is black.")
    page, asked = new_page(live_server.url, admin), []
    page.on("dialog", lambda question: (asked.append(question.message), question.dismiss()))
    page.goto("/review/flags/")

    page.get_by_role("button", name="Void the episode").click()
    assert "loses both its scores and its verdicts, and stops being gold" in asked[0]
    assert Flag.objects.get().resolved_by is None
    page.get_by_role("button", name="Return to the queue").click()
    page.get_by_text("back in the queue").wait_for()
    assert len(asked) == 1


def test_a_lost_claim_is_told_its_real_cause(episode, desk, hire, admin, as_user):
    other, work = hire("other").claim(ahead=True), desk.claim()
    work.post("flag", reason="The video is black.")
    assert work.post("hold").json()["detail"].startswith("You flagged this episode")
    assert other.post("hold").json()["detail"].startswith("Another reviewer flagged")

    settle(as_user(admin), Flag.objects.get(), "void")
    work.fill("yes")
    assert "has been voided" in work.post("submit").json()["message"]
