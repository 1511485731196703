from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import groupby

import pytest
from django.db import connection
from django.utils import timezone

from adjudication.models import Assignment
from tests.adjudication.reviewing import ASSIGNMENTS, Desk
from tests.support.pretend_worker import submit
from webapp.catalog.models import Board
from webapp.runs.models import Episode, Run
from webapp.runs.services.control import request_review
from webapp.runs.services.reviews import ReviewResult, record_review


def lapse():
    Assignment.objects.update(expires_at=timezone.now())


def run_of(work):
    return Assignment.objects.get(pk=work.id).review.episode.run


def test_a_claim_keeps_others_away_and_comes_back_to_its_holder(episode, desk, hire):
    work = desk.claim()

    assert hire("other").claim() is None
    assert desk.claim().id == work.id


def test_a_lapsed_claim_passes_on_and_its_work_is_kept_without_counting(episode, desk, hire):
    work = desk.claim()
    lapse()
    taken = hire("other").claim()

    assert work.post("hold").status_code == 409
    assert work.finish("no") == "late"
    assert taken.finish("yes") == "closed"
    assert len(work.reread().revisions) == 3
    assert Episode.objects.get().rubric_pass


def test_a_lapsed_claim_that_nobody_took_still_counts(episode, desk):
    work = desk.claim()
    lapse()

    assert work.finish("yes") == "closed"


def test_saving_a_verdict_renews_the_claim(episode, desk, hire):
    work = desk.claim()
    lapse()
    work.answer(work.keys[0], "yes")

    assert hire("other").claim() is None


def test_coming_back_resumes_the_episode_in_hand_and_not_the_one_loaded_ahead(play, desk):
    play(tasks=2)
    current = desk.claim()
    desk.claim(ahead=True, besides=[current.id])

    assert desk.claim().id == current.id


def test_an_episode_loaded_ahead_goes_to_others_last(play, desk, hire):
    play(tasks=3)
    current = desk.claim()
    ahead = desk.claim(ahead=True, besides=[current.id])

    assert len({current.task, ahead.task, hire("second").claim().task}) == 3
    assert hire("third").claim().task == ahead.task
    assert ahead.post("hold").status_code == 409


def test_episodes_come_by_priority_and_then_task_by_task(play, desk):
    runs = [play(tasks=2) for _ in range(3)]
    Run.objects.filter(pk=runs[1].pk).update(review_priority=5)
    seen = []
    while work := desk.claim():
        seen.append((run_of(work), work.task))
        work.finish("yes")

    assert [run for run, _ in seen[:2]] == [runs[1]] * 2
    # The task just learnt is finished first.
    assert [len(list(group)) for _, group in groupby(task for _, task in seen)] == [1, 3, 2]


def test_a_skipped_episode_returns_last_with_its_verdicts(play, desk):
    play(tasks=2)
    skipped = desk.claim()
    skipped.answer(skipped.keys[0], "no")
    assert skipped.post("skip").status_code == 204

    other = desk.claim()
    assert other.task != skipped.task
    other.finish("yes")
    assert desk.claim().revisions == {skipped.keys[0]: 1}


def test_a_trial_is_queued_only_when_asked(board, owner, worker, desk):
    trial = submit(owner, board, max_ticks=2)
    worker.drain()
    assert desk.claim() is None

    request_review(owner, trial)
    assert desk.claim()


def test_nobody_reviews_their_own_run_unless_the_board_allows_it(episode, board, owner):
    owner.is_reviewer = True
    owner.save()
    board.allow_self_review = False
    board.save()
    assert Desk(owner).claim() is None

    Run.objects.update(owner=None)
    assert Desk(owner).claim()


def test_imported_verdicts_overtake_an_open_claim(episode, desk):
    work = desk.claim()
    imported = dict(zip(work.keys, (0.0, 0.0, False), strict=True))
    record_review(episode, ReviewResult(values=imported, basis=Episode.ReviewBasis.IMPORTED))

    assert work.finish("yes") == "late"
    assert Episode.objects.get().criteria_values == imported


def test_progress_counts_work_and_leaves_out_breaks(play, desk):
    play(tasks=3)
    work = desk.claim()
    Assignment.objects.update(active_at=timezone.now() - timedelta(hours=1))
    work.finish("yes")

    progress = desk.client.get(f"{ASSIGNMENTS}progress/").json()
    assert (progress["done"], progress["left"]) == (1, 2)
    assert 180 <= progress["seconds_left"] < 300


def test_the_queue_can_be_kept_to_one_board(episode, board, desk):
    Board.objects.create(slug="another", suite=board.suite)

    assert desk.claim(board="another") is None
    assert desk.post("", board="unknown").status_code == 400
    assert desk.claim(board=board.slug)


@pytest.mark.django_db(transaction=True)
def test_many_reviewers_at_once_fill_each_seat_exactly_once(double, play, hire):
    play(tasks=5)
    desks = [hire(f"reviewer-{number}") for number in range(6)]

    def work_through(desk):
        outcomes = []
        while work := desk.claim():
            outcomes.append(work.finish("yes"))
        connection.close()
        return outcomes

    with ThreadPoolExecutor(len(desks)) as pool:
        outcomes = [each for done in pool.map(work_through, desks) for each in done]

    assert sorted(outcomes) == ["closed"] * 5 + ["waiting"] * 5
    assert Episode.objects.filter(review_basis="double").count() == 5
