from django.db import connection
from django.test.utils import CaptureQueriesContext

from sim_worker.messages import GoalResult
from tests.support.pretend_worker import submit
from tests.support.reviews import review


def test_a_poll_gets_nothing_until_an_episode_changes(owner, board, worker, as_user):
    run, client = submit(owner, board), as_user(owner)
    worker.pass_check()
    headers = {"Page-Version": client.get(run.get_absolute_url()).context["page_version"]}
    assert client.get(run.get_absolute_url(), headers=headers).status_code == 204
    worker.finish(worker.claim())
    page = client.get(run.get_absolute_url(), headers=headers)
    assert "1 of 6 settled" in page.text
    assert page.context["outlook"].seconds_left > 0


def test_a_waiting_run_knows_its_place_in_line(owner, outsider, board, worker, as_user):
    submit(outsider, board)
    run = submit(owner, board)
    worker.pass_check()
    worker.pass_check()
    assert "2nd in line" in as_user(owner).get(run.get_absolute_url()).text
    assert as_user(owner).get(f"/api/v1/runs/{run.pk}/outlook/").json()["runs_ahead"] == 1


def test_the_profile_counts_first_errors_and_links_to_their_episodes(owner, board, worker, as_user):
    run = submit(owner, board)
    worker.drain()
    failed, *passed = run.episodes.all()
    review(failed, False, first_error="timing", first_error_step=2)
    for episode in passed:
        review(episode)
    context = as_user(owner).get(run.get_absolute_url()).context
    assert context["measure"] == "rubric"
    assert "OCR" in [group.name for group in context["profile"].capabilities]
    assert context["profile"].first_errors == {"Timing": 1}
    through_the_api = as_user(owner).get(f"/api/v1/runs/{run.pk}/profile/").json()
    assert through_the_api["first_errors"] == {"Timing": 1}
    assert sum(group.tally.passed for group in context["profile"].lengths) == 5
    narrowed = as_user(owner).get(run.get_absolute_url(), {"error": "Timing"}).context["rows"]
    assert [row.episode for row in narrowed] == [failed]


def test_an_episodes_page_states_each_requirement_once(owner, board, worker, as_user):
    run = submit(owner, board)
    same = [GoalResult(kind=kind, text="The mug is shelved", ok=True) for kind in ("goal", "point")]
    worker.drain(goals=same)
    assert as_user(owner).get(run.episodes.first().get_absolute_url()).text.count("shelved") == 1


def test_lists_take_the_same_queries_for_one_run_as_for_three(owner, board, worker, as_user):
    paths = ("/runs/", "/live/", "/api/v1/runs/", "/api/v1/episodes/", "/tasks/")
    client = as_user(owner)

    def queries_after(runs):
        for _ in range(runs):
            submit(owner, board)
        worker.drain()
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(path).status_code for path in paths} == {200}
        return len(queries)

    assert queries_after(1) == queries_after(2)


def test_the_wall_counts_the_episodes_that_it_has_no_tile_for(
    owner, board, worker, as_user, monkeypatch
):
    monkeypatch.setattr("webapp.live.views.MOST_TILES", 1)
    submit(owner, board)
    worker.pass_check()
    worker.claim()
    worker.claim()
    assert "2 playing, 4 queued" in as_user(owner).get("/live/").text


def test_the_submitters_choice_of_concurrency_is_shown(owner, board, client):
    run = submit(owner, board, concurrency=7, is_public=True)
    assert "7 calls at once" in client.get(run.get_absolute_url()).text
    assert client.get(f"/api/v1/runs/{run.pk}/").json()["concurrency"] == 7
