import pytest

from adjudication import gold
from adjudication.agreement import agreement_report
from adjudication.models import Assignment
from tests.adjudication.reviewing import ASSIGNMENTS, Desk
from tests.support.played import PLAN
from webapp.runs.models import Episode, PendingVideo
from webapp.runs.services.deletion import delete_run


@pytest.fixture
def answer_key(episode, hire, curator, as_user, monkeypatch):
    monkeypatch.setattr(gold, "GAPS", range(2, 3))
    hire("first").review("yes")
    as_user(curator).post(f"/review/episodes/{episode.pk}/gold/", {"gold": "yes"})
    return episode


def test_gold_is_mixed_in_once_and_looks_like_any_episode(answer_key, play, desk):
    play(tasks=6)
    works, outcomes = [], []
    while work := desk.claim():
        works.append(work)
        assert "gold" not in str(work.reread().data["sheet"]).lower()
        outcomes.append(work.finish("yes"))

    assert outcomes == ["closed", "closed", "gold", "closed", "closed", "closed", "closed"]
    assert {work.stage for work in works} == {"first"}


def test_gold_waits_for_a_video_as_the_episode_in_its_place_would(answer_key, play, desk):
    play(tasks=3, video=None, film_plan=PLAN)
    ordinary = desk.claim()
    ordinary.finish("yes")
    desk.review("yes")
    work = desk.claim()
    assert Assignment.objects.get(pk=work.id).stage == "gold"

    for each in (ordinary, work):
        assert (each.case["filming"]["state"], each.case["video"]) == ("queued", None)
        assert {step["start_s"] for step in each.case["steps"]} == {None}
        assert desk.client.get(f"{ASSIGNMENTS}{each.id}/video/").status_code == 404
    upcoming = PendingVideo.objects.get(attempt__counted_for__awaits_review=True)
    assert upcoming.awaited_until
    upcoming.delete()
    assert desk.client.get(work.reread().case["video"]["url"]).status_code == 200


def test_gold_measures_the_reviewer_and_leaves_the_episode_alone(answer_key, play, desk):
    play(tasks=3)
    desk.review("yes")
    desk.review("yes")
    work = desk.claim()
    assert desk.claim().id == work.id
    work.fill("yes", "no", "cant-tell")

    assert "You matched 1 of 2" in work.post("submit").json()["message"]
    assert Episode.objects.get(pk=answer_key.pk).rubric_pass
    report = agreement_report()
    record = next(each for each in report.reviewers if each.reviewer == desk.user)
    assert (record.gold_accuracy, record.episodes) == (0.5, 2)
    assert report.between_people.units == 0


def test_gold_never_goes_to_whoever_knows_the_answer(answer_key, play, curator, owner):
    for user in (curator, owner):
        user.is_reviewer = True
        user.save()
        play(tasks=3)
        desk = Desk(user)
        while work := desk.claim():
            work.finish("yes")

    assert not Assignment.objects.filter(stage="gold").exists()


def test_only_a_curator_makes_gold_and_only_of_a_closed_review(episode, desk, curator, as_user):
    url, form = f"/review/episodes/{episode.pk}/gold/", {"gold": "yes"}
    assert "Only a closed review" in as_user(curator).post(url, form, follow=True).text

    desk.review("yes")
    assert desk.client.post(url, form).status_code == 403


def test_only_curators_see_that_an_episode_is_gold(answer_key, desk, owner, curator, as_user):
    def says_gold(user, url):
        return "gold" in as_user(user).get(url).text.lower()

    for url in (f"/review/episodes/{answer_key.pk}/", answer_key.get_absolute_url()):
        assert [says_gold(user, url) for user in (desk.user, owner, curator)] == [0, 0, 1]


def test_a_flag_stops_a_gold_episode_like_any_other(answer_key, play, desk):
    play(tasks=3)
    answers = []
    for _ in range(3):
        work = desk.claim()
        work.post("flag", reason="The video is black.")
        answers.append(work.post("hold").json())

    assert Assignment.objects.filter(stage="gold").exists()
    assert answers == [answers[0]] * 3


def test_accuracy_outlasts_the_gold_episode_and_follows_its_corrected_key(
    answer_key, play, desk, hire, curator, owner, as_user
):
    def marks():
        return next(
            each.gold for each in agreement_report().reviewers if each.reviewer == desk.user
        )

    play(tasks=3)
    for answers in (["yes"], ["yes"], ["yes", "yes", "no"], ["yes"]):
        desk.review(*answers)
    as_user(curator).post(f"/review/episodes/{answer_key.pk}/gold/", {"gold": "no"})
    assert marks() == gold.GoldScore(2, 3)

    body = {"criterion": "gates.constraint_1", "reason": "It did not."}
    as_user(owner).post(f"/api/v1/reviews/{answer_key.pk}/appeals/", body, "application/json")
    hire("judge").review("no")
    assert marks() == gold.GoldScore(3, 3)

    delete_run(owner, answer_key.run)
    assert marks() == gold.GoldScore(3, 3)
