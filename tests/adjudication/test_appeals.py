import pytest

from tests.adjudication.reviewing import Desk, play, review_all
from tests.support import rankings
from tests.support.pretend_worker import submit
from webapp.runs.models import Episode

GATE = "gates.constraint_1"


def appeal(client, episode, criterion=GATE, reason="Look at step 2."):
    body = {"criterion": criterion, "reason": reason}
    return client.post(f"/api/v1/reviews/{episode.pk}/appeals/", body, "application/json")


@pytest.fixture
def failed(play, desk):
    episode = play(passed=False, run={"is_public": True}).episodes.get()
    desk.review("no")
    return episode


def test_someone_new_decides_and_the_result_stands_meanwhile(failed, desk, hire, owner, as_user):
    other = hire("other")
    assert appeal(as_user(owner), failed).status_code == 201
    assert desk.claim() is None
    assert Episode.objects.get().criteria_values[GATE] is False

    work = other.claim()
    assert (work.stage, work.keys, work.case["earlier"]) == ("appeal", [GATE], None)
    assert work.case["criteria"][0]["appeal"] == "Look at step 2."
    work.finish("yes")

    failed.refresh_from_db()
    assert failed.criteria_values[GATE] is True and failed.disputed
    listed = as_user(owner).get(f"/api/v1/reviews/{failed.pk}/appeals/").json()
    assert [each["changed"] for each in listed["results"]] == [True]


def test_a_changed_result_reranks_the_board(board, owner, worker, desk, hire, as_user, committed):
    def order():
        return [each.name for each in rankings.ranked(board.snapshots.first(), "rubric")]

    runs = [submit(owner, board, model=name, is_public=True) for name in ("first", "second")]
    worker.drain(passes=lambda task: False)
    with committed():
        review_all(desk.user, "no")
    leader, last = order()
    episode = next(run for run in runs if run.name == last).episodes.first()
    for key in episode.criteria_values:
        appeal(as_user(owner), episode, key)
    with committed():
        hire("other").review("yes")

    assert order() == [last, leader]


def test_a_verdict_is_appealed_once_with_a_reason(failed, owner, as_user):
    client = as_user(owner)
    assert appeal(client, failed, reason=" ").status_code == 400
    assert appeal(client, failed, criterion="gates.unknown").status_code == 400
    assert appeal(client, failed).status_code == 201
    assert appeal(client, failed).status_code == 409


def test_only_the_owner_appeals_and_only_a_closed_review(failed, play, owner, reviewer, as_user):
    assert appeal(as_user(reviewer), failed).status_code == 403
    assert appeal(as_user(None), failed).status_code == 401
    assert appeal(as_user(owner), play().episodes.get()).status_code == 404


def test_where_the_new_reviewer_cant_tell_the_verdict_stands(episode, desk, hire, owner, as_user):
    desk.review("yes")
    appeal(as_user(owner), episode)

    assert hire("other").review("cant-tell") == "closed"
    assert Episode.objects.get().criteria_values[GATE] is True


def test_an_appeal_made_during_another_gets_its_own_round(failed, hire, owner, as_user):
    second, third = hire("second"), hire("third")
    appeal(as_user(owner), failed)
    work = second.claim()
    appeal(as_user(owner), failed, "groups.result_1")
    work.finish("no")

    assert second.claim() is None
    assert third.claim().keys == ["groups.result_1"]


def test_without_self_review_an_appeal_waits_for_someone_new(failed, board, desk, owner, as_user):
    board.allow_self_review = False
    board.save()
    appeal(as_user(owner), failed)

    assert desk.claim() is None


def test_a_person_alone_can_correct_their_own_verdict(admin, board):
    episode = play(admin, board, passed=False).episodes.get()
    desk = Desk(admin)
    desk.review("no")
    appeal(desk.client, episode)
    desk.review("yes")

    episode.refresh_from_db()
    assert episode.criteria_values[GATE] is True and episode.self_reviewed


def test_the_page_shows_each_verdict_and_takes_an_appeal(failed, owner, reviewer, as_user):
    client, url = as_user(owner), f"/review/episodes/{failed.pk}/"
    assert client.get(url).text.count("reviewer, 20") == 3

    page = client.post(url, {"criterion": GATE, "reason": "<i>Step 2</i>"}, follow=True)
    assert "&lt;i&gt;Step 2" in page.text and "not decided yet" in page.text
    assert f'value="{GATE}"' not in page.text
    assert "An appeal is being decided" in as_user(reviewer).get(url).text


def test_the_page_says_who_will_really_decide(failed, board, desk, hire, owner, as_user):
    def page():
        return as_user(owner).get(f"/review/episodes/{failed.pk}/").text

    appeal(as_user(owner), failed)
    assert "one who has had a part in it decides" in page() and desk.claim(ahead=True)
    board.allow_self_review = False
    board.save()
    assert "waits until an admin adds one" in page() and not desk.claim(ahead=True)
    assert "who has not seen the episode" not in page()
    new = hire("new")
    assert "Someone who has not seen the episode decides" in page() and new.claim()


def test_an_appeal_on_an_optional_criterion_needs_an_answer(play, desk, hire, owner, as_user):
    episode = play(tasks=3).episodes.get(task__family="NARRATE")
    review_all(desk.user)
    optional = next(each.key for each in episode.task.rubric.criteria if not each.required)
    appeal(as_user(owner), episode, optional)

    work = hire("other").claim()
    assert [each["required"] for each in work.case["criteria"]] == [True]
    assert work.post("submit").status_code == 400
    assert work.finish("no") == "closed"
