"""What is cited stays as it was, and history grows only with what changed."""

import csv
import html
import io
import re

import pytest

from tests.support.pretend_worker import submit
from tests.support.rankings import ranked
from tests.support.reviews import review
from webapp.catalog.models import Board
from webapp.catalog.services.boards import change_board, open_board
from webapp.core.errors import Refusal
from webapp.leaderboard.models import Entry
from webapp.runs.services import control
from webapp.runs.services.deletion import delete_run


def follow(client, page, label):
    address = re.search(rf'href="([^"]*)">{label}', page.text)[1]
    return client.get(html.unescape(address))


def test_a_citation_and_a_latex_comment_open_the_table_that_gave_them(play, client, committed):
    with committed():
        for episode in play("model-a", 2).episodes.all():
            review(episode)
    for measure in ("native", "rubric"):
        page = client.get("/boards/smoke/", {"score": measure})
        for text in (page.context["citation"], follow(client, page, "LaTeX").getvalue().decode()):
            assert client.get(re.search(r"http[^\s}]+", text)[0]).context["measure"] == measure


def test_downloads_hold_the_rows_that_the_page_shows(play, client):
    for model, passes in (("zeta-small", 5), ("large", 3), ("Émile-small", 1), ("abe-small", 2)):
        play(model, passes)
    page = client.get("/boards/smoke/", {"q": "SMALL", "sort": "name"})
    shown = ["abe-small", "zeta-small", "Émile-small"]

    def names(label):
        text = follow(client, page, label).getvalue().decode()
        return [row["name"] for row in csv.DictReader(io.StringIO(text))]

    assert names("CSV<") == [row.name for row in page.context["rows"]] == shown
    assert set(names("CSV by episode")) == set(shown)
    assert [row["name"] for row in follow(client, page, "JSON").json()["results"]] == shown
    assert [row.name for row in follow(client, page, "Permanent").context["rows"]] == shown
    latex = follow(client, page, "LaTeX").getvalue().decode()
    assert "Filtered to 3 of 4 runs" in latex and "\nlarge" not in latex


def test_a_snapshot_keeps_what_was_said_of_its_board(play, board, client):
    play("model-a", 2)
    address = board.snapshots.first().get_absolute_url()
    before = client.get(address).context["citation"]
    change_board(None, board, {"title": "Other", "description": "New.", "review_policy": "double"})
    page = client.get(address)
    assert page.context["citation"] == before
    assert "<h1>Smoke" in page.text and "single review" in page.text and "New." not in page.text
    assert "<h1>Other" in client.get("/boards/smoke/").text


def test_a_withdrawn_runs_figures_stay_and_its_submitters_name_goes(
    play, board, django_user_model, client, committed
):
    run = play("model-a", 2, by=django_user_model.objects.create_user("marisol"))
    snapshot = board.snapshots.first()
    address = snapshot.get_absolute_url()
    paths = (
        address,
        f"{address}ranking.csv",
        f"/api/v1/boards/smoke/leaderboard/?score=native&snapshot={snapshot.pk}",
    )

    def named():
        texts = [client.get(path).getvalue().decode() for path in paths]
        assert all("model-a" in text for text in texts)
        return {"marisol" in text for text in texts}

    assert named() == {True}
    control.set_public(run.owner, run, False)
    assert named() == {False}
    assert run.get_absolute_url() not in client.get(address).text


def test_a_new_run_stores_its_own_row_alone(play, board):
    for number in range(3):
        play(f"model-{number}", number)
    assert (board.snapshots.count(), Entry.objects.count()) == (3, 3)


def test_a_ranking_that_comes_back_is_not_stored_again(play, owner, board, committed, monkeypatch):
    monkeypatch.setattr(control, "CHANGES_A_DAY", 3)
    run = play("model-a", 2)
    for public in (False, True) * 3 + (False,):
        with committed():
            control.set_public(owner, run, public)
        assert len(ranked(board.snapshots.first())) == public
    assert board.snapshots.count() == 2
    with pytest.raises(Refusal, match="3 times a day"):
        control.set_public(owner, run, True)


def test_a_row_counts_all_of_its_owners_standard_runs(
    play, owner, outsider, board, worker, client, committed
):
    play("best", 5)
    play("theirs", 1, by=outsider)
    play("trial", 1, seed=1)
    with committed():
        delete_run(owner, play("private", 1, is_public=False))
        run = submit(owner, board)
        worker.pass_check()
        worker.finish(worker.claim(), False)
        control.cancel_run(owner, run)
    rows = ranked(board.snapshots.first())
    assert [(row.owner_runs, row.owner_cancelled_runs) for row in rows] == [(2, 1), (1, 0)]
    assert (
        "owner has finished 2 standard runs here, and cancelled 1"
        in client.get("/leaderboard/").text
    )


def test_the_front_page_leaves_a_board_that_has_emptied(
    play, owner, board, worker, client, committed
):
    first = play("model-a", 2)
    other = open_board(None, board.suite)
    with committed():
        submit(owner, other, is_public=True)
        worker.drain()
    assert client.get("/leaderboard/").context["board"] == board
    with committed():
        control.set_public(owner, first, False)
    assert client.get("/leaderboard/").context["board"] == other


def test_an_isaac_board_names_its_pins_and_how_it_differs(board, client):
    Board.objects.update(engine="isaac")
    page = client.get("/boards/smoke/").text
    assert board.suite.digest in page and "reasoning and markup are separated" in page
