"""What only a browser shows of submitting and watching a run."""

import pytest
from playwright.sync_api import expect

from tests.support.pretend_worker import submit
from webapp.accounts.models import ApiToken
from webapp.runs.models import Run
from webapp.runs.services import control

pytestmark = pytest.mark.django_db(transaction=True)
PATIENCE = {"timeout": 60_000}


def test_a_bad_value_in_a_closed_panel_is_shown_and_a_double_click_starts_one_run(
    live_server, new_page, owner, board
):
    (page := new_page(live_server.url, owner)).goto("/submit/")
    page.get_by_label("Model", exact=True).fill("m")
    page.get_by_label("URL", exact=True).fill("https://example.org/v1")
    panel, field = page.get_by_text("Request options"), page.get_by_label("Concurrency")
    panel.click()
    field.fill("999")
    panel.click()
    (start := page.get_by_role("button", name="Check the endpoint and start")).click()
    expect(field).to_be_focused(**PATIENCE)

    field.fill("2")
    start.dblclick()
    page.wait_for_url("**/runs/*/")
    assert Run.objects.get().concurrency == 2


def test_a_reload_shows_the_same_token(live_server, new_page, owner):
    (page := new_page(live_server.url, owner)).goto("/account/")
    page.get_by_label("A new token's name").fill("laptop")
    page.get_by_role("button", name="Create").click()
    shown = page.locator("#token").text_content()
    page.reload()
    assert (page.locator("#token").text_content(), ApiToken.objects.count()) == (shown, 1)


def test_a_runs_page_drops_its_old_message_and_closes_when_the_run_is_withdrawn(
    live_server, new_page, owner, board, worker
):
    run = submit(owner, board, is_public=True)
    worker.pass_check()
    for _ in ("episode", "check"):
        worker.fail(worker.claim(), "endpoint")
    page, visitor = new_page(live_server.url, owner), new_page(live_server.url)
    for each in (page, visitor):
        each.goto(run.get_absolute_url())
    page.get_by_role("button", name="Try now").click()
    expect(message := page.get_by_text("You asked for a new check")).to_be_visible(**PATIENCE)
    worker.pass_check()
    control.set_public(owner, run, False)
    expect(message).to_be_hidden(**PATIENCE)
    expect(visitor.get_by_role("heading", name="Not found")).to_be_visible(**PATIENCE)
