import pytest

from tests.support.pretend_worker import submit


def compare(client, *runs):
    return client.get("/compare/", {"run": [run.pk for run in runs]}).context


def test_two_runs_get_a_paired_difference_and_the_tasks_that_differ(play, owner, as_user):
    context = compare(as_user(owner), play("a", {0, 1}), play("b", {1, 2, 3, 4}))
    paired = context["comparison"].lines[0].cells[1].against_first
    assert (paired.first_better, paired.second_better) == (3, 1)
    assert (paired.difference, paired.p_value) == pytest.approx((2 / 6, 0.374), abs=1e-3)
    assert len(context["comparison"].differing) == 4


def test_runs_that_await_review_are_compared_by_their_totals(play, client):
    page = client.get("/compare/", {"run": [play("a", {0}).pk, play("b", {1, 2, 3}).pk]})
    comparison = page.context["comparison"]
    assert (comparison.paired, comparison.blind, comparison.differing) == (False, 6, {})
    assert comparison.lines[0].cells[1].against_first.difference == pytest.approx(2 / 6)
    assert "the totals are compared" in page.text and "won" not in page.text


def test_a_difference_is_coloured_when_its_interval_leaves_out_zero(play, owner, as_user):
    runs = [play("none", 0).pk, play("all", 6).pk, play("one", 1).pk]
    page = as_user(owner).get("/compare/", {"run": runs})
    assert page.text.count("difference good") == 1
    assert page.context["comparison"].lines[0].cells[1].against_first.interval.low > 0


def test_a_trial_is_compared_on_the_tasks_that_it_shares(play, board, owner, as_user):
    client = as_user(owner)
    two = list(board.suite.tasks.order_by("pk").values_list("name", flat=True)[:2])
    overall = compare(client, play("a", {0}), play("a", {0, 1}, tasks=two))["comparison"].lines[0]
    assert (overall.tasks, [cell.pass_rate for cell in overall.cells]) == (2, [0.5, 1])


@pytest.mark.parametrize(("b_with_notes", "reversals"), [({0}, []), ({0, 1, 2, 3}, [("a", "b")])])
def test_an_ablation_says_whether_the_order_of_models_holds(play, client, b_with_notes, reversals):
    runs = [
        play("a", {0, 1}),
        play("b", {0}),
        play("a", {0, 1, 2}, memory="notes"),
        play("b", b_with_notes, memory="notes"),
    ]
    comparison = compare(client, *runs)["comparison"]
    assert {order.condition for order in comparison.orders} == {"Smoke", "Smoke, running notes"}
    assert comparison.reversals == reversals


def test_a_private_run_is_left_out(play, owner, board, client):
    public = play("a", {0})
    assert compare(client, public, submit(owner, board))["runs"] == [public]


def test_the_api_gives_the_same_comparison(play, owner, as_user):
    runs = [play("a", {0, 1}).pk, play("b", {1, 2, 3, 4}).pk]
    body = as_user(owner).get("/api/v1/comparison/", {"run": runs}).json()
    assert body["lines"][0]["cells"][1]["against_first"]["p_value"] == pytest.approx(
        0.374, abs=1e-3
    )
    assert (body["score"], len(body["differing"]), body["withheld"]) == ("native", 4, 0)


def test_a_void_episode_is_shown_beside_the_other_as_void(owner, board, worker, as_user):
    run = submit(owner, board)
    worker.pass_check()
    worker.fail(worker.claim(), "endpoint")
    page = as_user(owner).get("/compare/episodes/", {"episode": run.episodes.first().pk})
    assert "This attempt is void" in page.text
