import pytest

from tests.support.pretend_worker import submit


@pytest.fixture
def play(owner, board, worker):
    names = list(board.suite.tasks.order_by("pk").values_list("name", flat=True))

    def finished_run(model, passes, **changes):
        run = submit(owner, board, model=model, is_public=True, **changes)
        worker.drain(lambda task_id: names.index(task_id) in passes)
        return run

    return finished_run


def compare(client, *runs):
    return client.get("/compare/", {"run": [run.pk for run in runs]}).context


def test_two_runs_get_a_paired_difference_and_the_tasks_that_differ(play, owner, as_user):
    context = compare(as_user(owner), play("a", {0, 1}), play("b", {1, 2, 3, 4}))
    paired = context["comparison"].lines[0].cells[1].against_first
    assert (paired.first_better, paired.second_better) == (3, 1)
    assert (paired.difference, paired.p_value) == pytest.approx((2 / 6, 0.374), abs=1e-3)
    assert len(context["comparison"].differing) == 4


def test_tasks_that_await_review_are_counted_but_not_named(play, client):
    comparison = compare(client, play("a", {0}), play("b", {1}))["comparison"]
    assert (comparison.differing, comparison.withheld) == ([], 2)
    assert [line.label for line in comparison.lines] == ["Overall"]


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


def test_the_order_of_models_is_never_taken_from_one_category(play, board, client):
    two = list(board.suite.tasks.order_by("pk").values_list("name", flat=True)[:2])
    runs = [
        play(model, passes, tasks=two, memory=memory)
        for model, passes in (("a", {0}), ("b", {1}))
        for memory in ("none", "notes")
    ]
    # One episode that awaits review hides the overall line, but not the other task's category.
    runs[0].episodes.filter(task__name=two[1]).update(awaits_review=True)
    comparison = compare(client, *runs)["comparison"]
    assert (len(comparison.lines), comparison.orders) == (1, [])


def test_a_void_episode_is_shown_beside_the_other_as_void(owner, board, worker, as_user):
    run = submit(owner, board)
    worker.pass_check()
    worker.fail(worker.claim(), "endpoint")
    page = as_user(owner).get("/compare/episodes/", {"episode": run.episodes.first().pk})
    assert "This attempt is void" in page.text
