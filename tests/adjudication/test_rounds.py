import pytest
from django.utils import timezone

from adjudication.models import Review
from adjudication.queue import WAIT_FOR_SOMEONE_NEW
from tests.adjudication.reviewing import Desk, review_all
from tests.support.pretend_worker import submit
from tests.support.rankings import ranked
from webapp.runs.signals import swept


def values(episode):
    episode.refresh_from_db()
    return list(episode.criteria_values.values())


def test_a_reviewer_who_agrees_with_the_checks_closes_the_review(episode, desk):
    assert desk.review("yes") == "closed"

    assert values(episode) == [1.0, 1.0, True]
    assert (episode.rubric_pass, episode.review_basis) == (True, "single")
    assert not (episode.awaits_review or episode.disputed or episode.self_reviewed)
    assert desk.claim() is None


def test_a_whole_reviewed_run_is_ranked(board, owner, worker, reviewer, committed, client):
    submit(owner, board, is_public=True)
    worker.drain()
    with committed():
        review_all(reviewer)

    [standing] = ranked(board.snapshots.first(), "rubric")
    assert standing.name == "model-a"


def test_partial_credit_agrees_with_a_failed_check_and_is_scored(play, desk):
    episode = play(passed=False).episodes.get()

    assert desk.review(0.5, "no") == "closed"
    assert values(episode) == [0.5, 0.0, False]
    assert episode.rubric_completion == 0.25


def test_a_difference_from_a_check_goes_to_someone_new(episode, desk, hire):
    other = hire("other")
    assert desk.review("yes", "no", "yes") == "escalated"
    assert values(episode) == []
    assert desk.claim() is None

    second = other.claim()
    assert (second.stage, second.keys) == ("second-look", ["groups.result_2"])
    assert second.finish("yes") == "closed"
    assert values(episode) == [1.0, 1.0, True]
    assert episode.disputed


def test_people_can_overrule_the_machine(episode, desk, hire):
    other = hire("other")
    desk.review("no")
    other.review("no")

    assert values(episode) == [0.0, 0.0, False]
    assert episode.native_pass and not episode.rubric_pass


@pytest.mark.parametrize(
    ("goals_met", "answers", "outcome"),
    [
        (True, ["yes"], "closed"),
        (False, ["yes", "no"], "closed"),
        (True, ["yes", "no", "yes"], "escalated"),
        (False, ["yes"], "escalated"),
    ],
)
def test_prose_criteria_are_held_against_the_worlds_goals(play, desk, goals_met, answers, outcome):
    play(passed=goals_met, checks=False)

    assert desk.review(*answers) == outcome
    if outcome == "escalated":
        assert len(desk.claim().keys) == 3


def test_a_sole_reviewer_takes_the_second_look_informed_and_must_decide(episode, desk):
    desk.review("yes", "cant-tell", "no")

    again = desk.claim()
    opinions = {
        (each["author"], each["answer"])
        for each in again.case["earlier"]["opinions"]
        if each["criterion"] == "gates.constraint_1"
    }
    assert opinions == {("You", "no"), ("The check", "yes")}
    assert again.answer(again.keys[0], "cant-tell").status_code == 400
    assert again.finish("yes", "no") == "closed"
    assert values(episode) == [1.0, 1.0, False]


def test_one_person_can_submit_review_and_close(board, admin, worker):
    assert board.allow_self_review
    run = submit(admin, board)
    worker.drain(passes=lambda task: False)
    review_all(admin, "yes")

    assert {(each.rubric_pass, each.self_reviewed) for each in run.episodes.all()} == {(True, True)}


def test_cant_tell_passes_on_until_the_third_round_and_is_never_a_no(episode, desk, hire):
    second, third = hire("second"), hire("third")
    assert desk.review("cant-tell", "yes") == "escalated"
    assert second.review("cant-tell") == "escalated"
    assert values(episode) == []

    last = third.claim()
    assert last.assignment["must_decide"] and last.case["earlier"] is None
    last.finish("yes")
    assert values(episode) == [1.0, 1.0, True]


def test_a_second_look_that_nobody_new_takes_returns_after_a_day(episode, desk, admin):
    desk.review("no")
    assert desk.claim() is None

    Review.objects.update(round_opened_at=timezone.now() - WAIT_FOR_SOMEONE_NEW)
    assert desk.review("no") == "closed"


def test_two_reviewers_who_agree_need_no_machine(double, episode, desk, hire):
    assert desk.review("no") == "waiting"
    assert desk.claim() is None
    assert hire("other").review("no") == "closed"

    assert values(episode) == [0.0, 0.0, False]
    assert (episode.review_basis, episode.disputed) == ("double", False)


def test_a_third_settles_only_the_differences(double, episode, desk, hire):
    second, third = hire("second"), hire("third")
    desk.review(0.5, "no", "yes")
    assert second.review(0.7, "no", "yes") == "escalated"
    assert desk.claim() is None and second.claim() is None

    tie = third.claim()
    assert (tie.stage, tie.keys, tie.case["earlier"]) == ("tie-break", ["groups.result_1"], None)
    tie.finish(0.6)
    assert values(episode) == [0.6, 0.0, True]


def test_with_no_third_reviewer_either_of_the_two_settles(double, episode, desk, hire):
    other = hire("other")
    desk.review("yes")
    other.review("no")

    assert desk.review("no") == "closed"


def test_switching_to_one_reviewer_closes_what_waited_for_a_second(double, episode, desk, board):
    desk.review("yes")
    board.review_policy = "single"
    board.save()
    swept.send(None)

    assert values(episode) == [1.0, 1.0, True]
    assert episode.review_basis == "single"


def test_switching_to_two_reviewers_applies_to_work_in_hand(episode, desk, board):
    work = desk.claim()
    board.review_policy = "double"
    board.save()

    assert work.finish("yes") == "waiting"


def test_an_optional_criterion_may_stay_unanswered(play, desk):
    run = play(tasks=3)
    while work := desk.claim():
        for criterion in work.case["criteria"]:
            if criterion["required"]:
                work.answer(criterion["key"], "yes")
        assert work.post("submit").json()["outcome"] == "closed"

    narrated = run.episodes.get(task__family="NARRATE")
    assert narrated.rubric_pass and None in narrated.criteria_values.values()


def test_an_incomplete_review_is_refused(episode, desk):
    work = desk.claim()
    work.answer(work.keys[0], "yes")

    response = work.post("submit")
    assert response.status_code == 400
    assert "groups.result_2 has no answer" in response.text


def test_submitting_twice_changes_nothing(episode, desk):
    work = desk.claim()
    work.finish("no")

    assert work.post("submit").json()["outcome"] == "escalated"
    assert Review.objects.get().round == 2


def test_the_first_error_reaches_a_failed_episode(play, desk):
    episode = play(passed=False).episodes.get()
    work = desk.claim()
    work.post("first-error", revision=1, kind="planning", step=0)
    work.post("first-error", revision=2, kind="timing", step=1)
    work.finish("no")

    episode.refresh_from_db()
    assert (episode.first_error, episode.first_error_step) == ("timing", 1)


def test_the_owner_is_not_waited_for_as_someone_new(episode, desk, owner):
    owner.is_reviewer = True
    owner.save()
    desk.review("no")

    assert desk.review("no") == "closed"
    assert Desk(owner).claim() is None
