import csv
import io
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from egoboard.cli.client.leaderboard import _cells
from sim_worker import messages
from tests.support.played import EVENTS
from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.catalog.models import Board
from webapp.leaderboard import ranking as ranking_module
from webapp.leaderboard.models import PendingRanking
from webapp.leaderboard.tasks import rank_forgotten_boards
from webapp.runs.models import Run
from webapp.runs.services.control import rename_run, set_public


def ranking(client, score="native", **query):
    return client.get("/api/v1/boards/smoke/leaderboard/", {"score": score, **query}).json()


def names(client, score="native", **query):
    return [row["name"] for row in ranking(client, score, **query)["results"]]


def download(client, board, file):
    response = client.get(f"{board.snapshots.first().get_absolute_url()}{file}?score=native")
    return b"".join(response.streaming_content).decode()


def test_runs_are_ranked_by_tasks_passed_and_ties_share_a_rank(play, client):
    for model, passes in (("weak", 1), ("strong", 5), ("twin", 5)):
        play(model, passes)
    rows = ranking(client)["results"]
    assert [(row["name"], row["rank"]) for row in rows] == [("strong", 1), ("twin", 1), ("weak", 3)]
    overall = rows[0]["overall"]
    assert (overall["passed"], overall["completion"]) == (5, 5.25 / 6)
    assert (overall["pass_low"], overall["pass_high"]) == pytest.approx((0.4178, 0.9886), abs=1e-4)
    assert [figures["passed"] for figures in rows[2]["categories"]].count(1) == 1
    # Six tasks can't separate even these.
    assert {(row["best_rank"], row["worst_rank"]) for row in rows} == {(1, 3)}


def test_the_rubric_ranking_waits_for_every_review_and_follows_an_appeal(play, client, committed):
    *others, last = play("model-a", 6).episodes.all()
    with committed():
        for episode in others:
            review(episode)
    assert names(client, "rubric") == []
    assert "1 of 6 episodes await review" in client.get("/boards/smoke/?score=rubric").text
    for passed, total in ((False, 5), (True, 6)):
        with committed():
            review(last, passed, self_reviewed=True)
        (row,) = ranking(client, "rubric")["results"]
        assert (row["overall"]["passed"], row["self_reviewed"]) == (total, True)


def test_a_void_task_counts_as_failed_everywhere_with_interactiveworlds_figure_beside_it(
    owner, board, worker, committed, client
):
    doomed = board.suite.tasks.first().name
    with committed():
        run = submit(owner, board, is_public=True)
        while claim := worker.claim():
            if getattr(claim.job, "task_id", None) == doomed:
                worker.fail(claim, "endpoint")
            else:
                worker.finish(claim)
    (row,) = ranking(client)["results"]
    assert (row["overall"]["pass_rate"], row["scored_pass_rate"]) == (5 / 6, 1)
    assert "100.0 on 5 of 6" in client.get("/leaderboard/").text
    tally = client.get(f"/api/v1/runs/{run.pk}/").json()["summary"]["native"]["overall"]
    assert (tally["pass_rate"], tally["scored_pass_rate"]) == (5 / 6, 1)
    assert tally["pass_interval"]["low"] == row["overall"]["pass_low"]
    for path in ("/", "/runs/", run.get_absolute_url()):
        assert "83.3" in client.get(path).text, path
    assert "leaves them out: 100.0% of 5" in client.get(run.get_absolute_url()).text
    assert "InteractiveWorld: 100.0%" in client.get("/runs/").text
    latex = download(client, board, "ranking.tex")
    assert "83.3 [" in latex and "leaves them out: 100.0" in latex


def test_empty_replies_and_the_wearers_questions_stand_beside_the_score(
    owner, board, worker, committed, client
):
    events = (
        *EVENTS,
        messages.ModelCall(role="assistant", reply="<think>Hm.</think>", answer=""),
        messages.ModelCall(role="assistant", reply="$silent$"),
        messages.ModelCall(role="human", reply=""),
        *(messages.HumanSpeech(step=step, text="Which?", clarification=True) for step in (4, 5)),
    )
    with committed():
        run = submit(owner, board, is_public=True)
        worker.drain(events=events)
    (row,) = ranking(client)["results"]
    assert (row["empty_replies"], row["questions"]) == (6, 12)
    assert all(words in client.get("/leaderboard/").text for words in ("6 empty", "12 questions"))
    assert "data-questions>12<" in client.get(run.get_absolute_url()).text


def test_trials_and_private_runs_are_listed_with_the_reason(play, owner, as_user, client):
    play("trial", 6, max_ticks=3)
    play("secret", 6, is_public=False)
    assert names(client) == []
    assert "Trial: tick cap 3" in client.get("/boards/smoke/").text
    assert "secret" not in client.get("/boards/smoke/").text
    assert "publish it to rank it" in as_user(owner).get("/boards/smoke/").text


def test_an_unranked_board_ranks_nothing(play, client):
    Board.objects.update(is_ranked=False)
    play("model-a", 6)
    assert names(client) == []
    assert "This board is not ranked" in client.get("/boards/smoke/").text


def test_a_snapshot_keeps_its_ranking_when_the_board_moves_on(play, owner, committed, client):
    first = play("first", 2)
    cited = ranking(client)
    play("newcomer", 6)
    with committed():
        set_public(owner, first, False)
    assert names(client) == ["newcomer"]
    cited["results"][0]["submitter"] = ""
    assert ranking(client, snapshot=cited["snapshot"]) == cited
    assert "newcomer" not in client.get(cited["permanent_url"]).text


def test_no_snapshot_is_taken_unless_the_ranking_changes(play, board, committed):
    run = play("model-a", 6)
    with committed():
        review(run.episodes.first())
    assert board.snapshots.count() == 1


def test_a_ranking_whose_message_was_lost_is_made_up(owner, board, worker, committed, client):
    submit(owner, board, is_public=True)
    worker.drain()
    PendingRanking.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    assert names(client) == []
    rank_forgotten_boards()
    assert (names(client), PendingRanking.objects.count()) == (["model-a"], 0)


def test_the_table_sorts_by_a_category_and_filters_by_name(
    play, board, owner, worker, committed, client
):
    play("overall-best", 5)
    last = board.suite.tasks.order_by("pk").last()
    with committed():
        submit(owner, board, model="specialist", is_public=True)
        worker.drain(lambda task_id: task_id == last.name)

    def shown(**query):
        return [row.name for row in client.get("/boards/smoke/", query).context["rows"]]

    assert shown() == shown(sort="nonsense") == ["overall-best", "specialist"]
    assert shown(sort=last.category) == ["specialist", "overall-best"]
    assert shown(q="SPECIAL") == ["specialist"]


def test_a_name_stays_text_in_spreadsheets_and_latex(play, board, client):
    play('=cmd|"x", 50% \\input{a}_b', 6)
    for file in ("ranking.csv", "episodes.csv"):
        row = next(csv.DictReader(io.StringIO(download(client, board, file))))
        assert row["name"] == '\'=cmd|"x", 50% \\input{a}_b'
    assert r"50\% \textbackslash{}input\{a\}\_b & 1 &" in download(client, board, "ranking.tex")


def test_the_csv_by_episode_withholds_results_that_await_review(play, board, client):
    review(play("model-a", 6).episodes.first())
    rows = list(csv.DictReader(io.StringIO(download(client, board, "episodes.csv"))))
    assert [row["native_pass"] for row in rows] == ["1", "", "", "", "", ""]


def test_the_page_takes_the_same_queries_however_many_runs_it_shows(play, client):
    def queries_after(runs):
        for _ in range(runs):
            play("ranked", 3)
            play("trial", 3, seed=1)
        with CaptureQueriesContext(connection) as queries:
            client.get("/boards/smoke/")
        return len(queries)

    assert queries_after(1) == queries_after(2)


@pytest.mark.django_db
def test_the_papers_figures_show_before_anything_is_imported(client):
    page = client.get("/leaderboard/")
    assert len(page.context["paper_rows"]) == 12
    assert "not measured here" in page.text


def test_a_run_withdrawn_while_it_is_being_ranked_leaves_the_board(
    owner, board, worker, client, monkeypatch
):
    run = submit(owner, board, is_public=True)
    worker.drain()
    store = ranking_module._store

    def withdraw_first(*arguments):
        monkeypatch.setattr(ranking_module, "_store", store)
        set_public(owner, run, False)
        ranking_module.rank_board(board)
        store(*arguments)

    monkeypatch.setattr(ranking_module, "_store", withdraw_first)
    ranking_module.rank_board(board)
    assert names(client) == []


def test_the_api_lists_snapshots_and_unranked_runs(play, client):
    play("ranked", 3)
    play("trial", 3, seed=1)
    assert len(client.get("/api/v1/boards/smoke/snapshots/").json()["results"]) == 1
    (row,) = client.get("/api/v1/boards/smoke/unranked/?score=native").json()["results"]
    assert (row["name"], row["reason"], row["overall"]["passed"]) == ("trial", "Trial: seed 1", 3)


def test_names_sort_whatever_their_case(play, client):
    for model in ("Zed", "abe"):
        play(model, 1)
    page = client.get("/boards/smoke/?sort=name").context["rows"]
    assert [row.name for row in page] == ["abe", "Zed"]


@pytest.mark.parametrize("control", ["model", "oracle-verbal"])
def test_an_uploaded_run_is_marked_wherever_it_is_ranked(owner, board, worker, client, control):
    submit(owner, board, is_public=True)
    worker.drain()
    Run.objects.update(source=Run.Source.SELF_REPORTED, control=control)
    ranking_module.rank_board(board)
    assert "self-reported" in client.get("/boards/smoke/").text
    assert "self-reported" in download(client, board, "ranking.tex")
    assert "self-reported" in _cells(ranking(client)["results"][0])[2]


def test_a_badge_follows_a_review_that_leaves_the_score_alone(play, client, committed):
    episodes = list(play("model-a", 6).episodes.all())
    with committed():
        for episode in episodes:
            review(episode)
    with committed():
        review(episodes[0], self_reviewed=True)
    assert ranking(client, "rubric")["results"][0]["self_reviewed"]


def test_a_control_character_in_a_name_does_not_reach_latex(play, board, client):
    play("a\x1b\x7fb", 6)
    assert "\na b & " in download(client, board, "ranking.tex")


def test_a_very_long_search_finds_nothing(play, client):
    play("model-a", 6)
    assert not client.get("/boards/smoke/", {"q": "x" * 60_000}).context["page"]


def test_the_episodes_file_follows_a_review_and_a_new_name(play, owner, board, client):
    run = play("model-a", 6)
    assert "model-a" in download(client, board, "episodes.csv")
    review(run.episodes.first())
    rename_run(owner, run, "model-b")
    rows = list(csv.DictReader(io.StringIO(download(client, board, "episodes.csv"))))
    assert {row["name"] for row in rows} == {"model-b"}
    assert [bool(row["rubric_pass"]) for row in rows] == [True, *[False] * 5]


def test_what_the_owner_sees_of_unreviewed_episodes_is_not_kept_for_others(
    play, owner, board, client, as_user
):
    play("model-a", 6)
    for viewer, sees in ((client, False), (as_user(owner), True), (client, False)):
        rows = csv.DictReader(io.StringIO(download(viewer, board, "episodes.csv")))
        assert {bool(row["native_pass"]) for row in rows} == {sees}
