import pytest

from tests.support.pretend_worker import submit
from webapp.catalog.models import Board
from webapp.catalog.services.suites import create_suite


@pytest.mark.parametrize("slug", ["smoke", "_oracle-replays"])
def test_a_slug_that_is_taken_is_refused_beside_its_field(board, curator, as_user, slug):
    client = as_user(curator)
    form = client.get("/curate/new-board/").context["form"]
    values = {field.name: field.value() for field in form if field.value() is not None}
    new = {"suite": board.suite_id, "slug": slug, "title": "B", "human_policy": "literal"}

    assert list(client.post("/curate/new-board/", values | new).context["form"].errors) == ["slug"]
    assert list(client.post("/api/v1/curation/boards/", new, "application/json").json()) == ["slug"]
    assert Board.objects.count() == 1


def test_an_unlisted_board_leaves_the_site_but_keeps_its_snapshots_and_can_return(
    board, curator, owner, worker, committed, as_user, client
):
    run = submit(owner, board, is_public=True)
    with committed():
        worker.drain()
    cited, desk = board.snapshots.first().get_absolute_url(), as_user(curator)
    action = "/curate/boards/smoke/listing/"
    assert action in desk.get("/curate/boards/smoke/").text

    assert "List it again" in desk.post(action, follow=True).text
    assert "unlisted" in desk.get("/curate/boards/").text
    assert client.get(board.get_absolute_url()).status_code == 404
    assert client.get("/api/v1/boards/").json()["results"] == []
    assert [client.get(url).status_code for url in (cited, run.get_absolute_url())] == [200, 200]

    desk.post(action, {"listed": "yes"})
    assert client.get(board.get_absolute_url()).status_code == 200


def test_only_the_same_title_makes_a_suites_next_version(curator):
    long = "A very long title " * 4
    titles = ["Кухня", "厨房", "кухня ", "Кухня 2", "Спальня 2", "C", "C++", long, f"{long} B"]
    suites = [create_suite(curator, title, [], digest=str(n)) for n, title in enumerate(titles)]

    assert [suite.version for suite in suites] == [1, 1, 2, 1, 1, 1, 1, 1, 1]
    assert len({suite.name for suite in suites}) == len(titles) - 1


def test_a_curator_is_led_to_agreement_and_to_gold(board, owner, worker, curator, as_user):
    from tests.support.reviews import review

    run = submit(owner, board, is_public=True)
    worker.drain()
    review(episode := run.episodes.first())
    client = as_user(curator)

    assert 'href="/review/agreement/#gold"' in client.get("/curate/").text
    assert f'href="/review/episodes/{episode.pk}/"' in client.get(episode.get_absolute_url()).text
