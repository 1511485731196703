"""Whole games in Chromium, on the real worker."""

import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from sim_worker.worker.builtin_driver import BuiltinDriver
from sim_worker.worker.server import Server
from sim_worker.worker.slots import Slots
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint, attentive
from tests.support.short_suite import write_short_suite
from webapp.catalog.models import Board
from webapp.catalog.services.importing import import_suite
from webapp.play.models import Game
from webapp.runs.services.control import request_review

pytestmark = pytest.mark.django_db(transaction=True)
PATIENCE = {"timeout": 90_000}


@pytest.fixture
def site(live_server, worker, tmp_path, settings):
    settings.ALLOWED_ENDPOINTS = ("127.0.0.1",)
    import_suite(None, write_short_suite(tmp_path), title="Short")
    Board.objects.update(frame_cap=4, frame_max_side=128)
    with closing(Server(live_server.url, worker.token)) as server, closing(BuiltinDriver()) as it:
        slots = Slots(server, it, episodes=1, poll_s=0.2)
        (working := threading.Thread(target=slots.run)).start()
        yield live_server.url
        slots.stop()
        working.join()


def test_a_guest_plays_the_assistant_through_a_reload_and_ends_on_the_diagnosis(site, new_page):
    (page := new_page(site)).goto("/")
    page.get_by_role("button", name="Try a task yourself").click()
    words, log = page.get_by_label("What you say"), page.get_by_label("The conversation")
    expect(words).to_be_focused(**PATIENCE)
    words.fill("Put the mug on the tray.")
    words.press("Enter")
    expect(log.locator("li:not(.own)")).to_have_count(2, **PATIENCE)

    page.reload()
    expect(log).to_contain_text("Put the mug on the tray.")
    words.press("Enter")
    expect(log.locator("li:not(.own)")).to_have_count(3, **PATIENCE)
    page.get_by_role("button", name="Finish").click()
    expect(page.locator("[data-result]")).to_have_text("Passed", **PATIENCE)
    expect(page.get_by_role("heading", name="Diagnosis")).to_be_visible()


def test_a_wearer_acts_by_click_and_by_keyboard_and_is_compared_with_the_simulated_human(
    site, new_page, admin
):
    def guide(call):
        if call.role == "check":
            return attentive(call)
        return {0: "Put the mug on the tray.", 1: "$silent$", 2: "$silent$"}.get(
            call.turn, "$done$"
        )

    with FakeEndpoint(guide) as model:
        (page := new_page(site, admin)).goto("/play/?seat=wearer")
        page.get_by_role("button", name="Play GUIDE-red-mug").click()
        page.get_by_label("Model", exact=True).fill(model.model)
        page.get_by_label("URL", exact=True).fill(model.url())
        page.get_by_role("button", name="Put on the glasses").click()

        words = page.get_by_label("What you say")
        expect(words).to_be_focused(**PATIENCE)
        page.locator(".eyes rect", has_text="red mug").click()
        page.locator("[data-menu]").get_by_role("button", name="Pick up").click()
        expect(page.get_by_text("holding the red mug")).to_be_visible(**PATIENCE)
        expect(words).to_be_focused(**PATIENCE)
        page.keyboard.press("ArrowDown")
        page.keyboard.type("tray")
        page.keyboard.press("1")
        expect(page.get_by_text("your hand is free")).to_be_visible(**PATIENCE)
        expect(page.get_by_label("Things")).to_be_focused(**PATIENCE)
        page.keyboard.press("Escape")
        page.keyboard.type("It's there now.")
        page.keyboard.press("Enter")

        expect(page.locator("[data-result]")).to_have_text("Passed", **PATIENCE)
        expect(page.locator("#twin")).to_contain_text("passed this task", **PATIENCE)
        page.get_by_role("link", name="Watch the two side by side").click()
        expect(page.locator(".steps").first).to_contain_text("It's there now.")

    assert any("Wearer: It's there now." in call.text for call in model.episode_calls)
    game = Game.objects.get()
    assert "Human: a person" in game.run.departures
    request_review(admin, game.run)
    assert game.episode.awaits_review
