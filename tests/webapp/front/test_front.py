"""The front page."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.catalog.models import Board, Suite
from webapp.runs.services import control
from webapp.runs.services.baselines import start_baselines


def test_an_empty_install_says_what_it_is_and_how_to_start(db, client):
    page = client.get("/").text
    assert all(it in page for it in ("camera glasses", "egoboard evaluate", "submit --relay"))
    assert "<video" not in page


def test_it_says_where_the_command_comes_from(db, client, settings):
    assert "on no package registry" in client.get("/").text
    settings.SOURCE_URL = "https://example.org/egoboard"
    assert '<a href="https://example.org/egoboard">Install Egoboard</a>' in client.get("/").text


def test_it_plays_the_oracle_until_a_public_model_has_passed_a_review(
    owner, admin, board, worker, committed, as_user
):
    def shown(**query):
        # An admin sees private runs elsewhere, and may be showing this page to a room.
        episode = as_user(admin).get("/", query).context["episode"]
        return episode and episode.run.name

    with committed():
        start_baselines(None, board)
        worker.drain()
        run = submit(owner, board, is_public=True)
        worker.drain()
    assert shown() == "oracle-verbal"

    review(run.episodes.get(task__category="Finding"), True)
    review(run.episodes.get(task__category="Planning"), False)
    review(run.episodes.get(task__category="Decision"), True, self_reviewed=True)
    chosen = [shown(watch=it) for it in ("Finding", "Planning", "Decision", "<nonsense>")]
    assert chosen == ["model-a", "oracle-verbal", "oracle-verbal", "oracle-verbal"]

    control.set_public(owner, run, False)
    assert shown(watch="Finding") == "oracle-verbal"
    Suite.objects.update(hidden=True)
    assert shown() is None


@pytest.mark.parametrize(("kind", "vacant"), [({"generator": "home"}, 3), ({"hidden": True}, 0)])
def test_empty_boards_push_no_ranking_off_the_page(board, worker, committed, client, kind, vacant):
    with committed():
        start_baselines(None, board)
        worker.drain()
    suite = Suite.objects.create(name="other", version=1, title="Other", **kind)
    for number in range(4):
        Board.objects.create(slug=f"b{number}", title="B", suite=suite, engine=board.engine)
    page = client.get("/").context
    assert (page["tops"][0].board, len(page["vacant"])) == (board, vacant)


def test_a_boards_top_reads_as_on_its_own_page_at_a_cost_that_does_not_grow(
    owner, board, worker, committed, client
):
    def queries_after(*models):
        for model in models:
            with committed():
                submit(owner, board, model=model, is_public=True)
                worker.drain(lambda task_id, model=model: model in task_id)
        with CaptureQueriesContext(connection) as queries:
            (top,) = client.get("/").context["tops"]
        assert top.rows == client.get(board.get_absolute_url()).context["rows"]
        return len(queries)

    assert queries_after("none") == queries_after("GUIDE", "-")
