import pytest

from adjudication.models import Flag
from webapp.runs.services.control import retry_voids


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
