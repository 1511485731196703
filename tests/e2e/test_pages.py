"""Every page, empty and full, light and dark, wide and on a phone.

With EGOBOARD_SCREENSHOTS naming a folder, it also leaves a picture of each there.
"""

import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.e2e.pages import SLOW, submit_model
from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.catalog.models import Task
from webapp.celery import app
from webapp.runs.services.baselines import start_baselines
from webapp.runs.services.workers import authenticate_worker

ALWAYS = (
    *("/", "/paper/", "/method/", "/live/", "/runs/", "/tasks/", "/submit/", "/compare/"),
    *("/leaderboard/", "/play/", "/play/?seat=wearer"),
    *("/account/", "/accounts/password/set/", "/accounts/email/", "/nowhere/"),
    *("/curate/", "/curate/tasks/upload/", "/curate/boards/", "/curate/new-board/"),
    *("/curate/release/", "/operate/", "/operate/failures/", "/operate/people/", "/operate/log/"),
)
PHONE = {"viewport": {"width": 375, "height": 720}}
LOOKS = {
    "wide-light": {},
    "phone-dark": {"color_scheme": "dark", **PHONE},
    "wide-dark": {"color_scheme": "dark"},
    "phone-light": PHONE,
}
SCROLLS_SIDEWAYS = "all => all.some((each) => each.scrollWidth > each.clientWidth)"
exhaustive = pytest.mark.exhaustive


@pytest.fixture
def full(live_server, admin, owner, board, worker, committed, monkeypatch):
    """The paths of a server that has been in use."""
    names = [task.name for task in board.suite.tasks.order_by("pk")]
    with committed():
        start_baselines(None, board)
        worker.drain()
        runs = []
        for model, passes in (("kestrel-72b", 5), ("wren-8b-instruct", 2)):
            runs.append(submit(owner, board, model=model, is_public=True))
            worker.drain(names[:passes].__contains__)
            for episode in runs[-1].episodes.all():
                review(episode, episode.native_pass, first_error="planning", first_error_step=1)
        rejected = submit(admin, board, model="misspelt")
        worker.fail(worker.claim(), "endpoint", "The endpoint knows no model called misspelt.")
        trial = submit(admin, board, model="kestrel-72b", max_ticks=5)
        worker.pass_check()
        worker.finish(worker.claim())
        worker.fail(worker.claim(), "platform", "The engine crashed.")
    # Or the gallery would draw its thumbnails inside the request.
    monkeypatch.setitem(app.conf, "task_always_eager", False)
    first, second = (run.episodes.last() for run in runs)
    task = Task.objects.first()
    return [
        *(each.get_absolute_url() for each in (*runs, rejected, trial, second, task)),
        *("/boards/smoke/?score=native", "/boards/smoke/snapshots/", "/curate/boards/smoke/"),
        *(f"/curate/tasks/{task.pk}/", f"/curate/tasks/{task.pk}/edit/"),
        f"/compare/?run={runs[0].pk}&run={runs[1].pk}",
        f"/compare/episodes/?episode={first.pk}&episode={second.pk}",
    ]


def problems_of(page, paths, label, audited=None):
    """An accessibility audit takes a second, so `audited` may name a few of the pages for it."""
    problems = []
    for number, path in enumerate(paths):
        assert page.goto(path).status == (404 if path == "/nowhere/" else 200), path
        if folder := os.environ.get("EGOBOARD_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{label}-{number:02}.png"), full_page=True)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            problems.append(f"{path} is wider than the screen")
        if page.locator(".scroll:has(.stacks)").evaluate_all(SCROLLS_SIDEWAYS):
            problems.append(f"{path} has a list that is wider than the screen")
        if audited is not None and path not in audited:
            continue
        problems += [
            f"{path}: {violation['id']} at {violation['nodes'][0]['target']}"
            for violation in Axe()
            .run(page, options={"resultTypes": ["violations"]})
            .response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    print(*problems, sep="\n")
    return problems


def test_every_page_fits_a_phone_and_the_main_ones_pass_an_audit(
    full, live_server, admin, new_page
):
    page = new_page(live_server.url, admin, **LOOKS["phone-dark"])
    main = ["/", "/submit/", "/curate/", full[0], full[4]]
    assert problems_of(page, [*ALWAYS, *full], "quick", audited=main) == []


@exhaustive
@pytest.mark.parametrize("look", LOOKS)
def test_full_pages_fit_and_have_no_serious_accessibility_fault(
    full, live_server, admin, new_page, look
):
    page = new_page(live_server.url, admin, **LOOKS[look])
    assert problems_of(page, [*ALWAYS, *full], f"full-{look}") == []


@exhaustive
@pytest.mark.parametrize("look", LOOKS)
def test_empty_pages_fit_and_have_no_serious_accessibility_fault(
    live_server, admin, new_page, look
):
    page = new_page(live_server.url, admin, **LOOKS[look])
    assert problems_of(page, ALWAYS, f"empty-{look}") == []


def test_a_newcomer_signs_up_submits_a_trial_and_shares_it(live_server, board, worker, new_page):
    page = new_page(live_server.url)
    assert problems_of(page, ["/accounts/login/", "/accounts/signup/"], "visitor") == []
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Email").fill("ada@example.org")
    page.get_by_label("Password").fill("a long pass phrase")
    page.get_by_role("button", name="Sign Up").click()
    trial = {"task": board.suite.tasks.first().name, "frame_cap": 2, "max_ticks": 3}
    run_url = submit_model(page, "smoke", "https://example.org/v1", "m", public=False, trial=trial)
    expect(page.get_by_role("heading", name="Replace a key")).to_be_visible()
    worker.drain()
    expect(page.locator("[data-run-state]")).to_have_text("finished", timeout=SLOW)
    expect(page.get_by_role("heading", name="Replace a key")).to_be_hidden()

    page.get_by_role("button", name="Make a read-only link").click()
    visitor = new_page(live_server.url)
    assert visitor.goto(run_url).status == 404
    visitor.goto(urlsplit(page.locator("#share-link").inner_text()).path)
    visitor.locator(".task-grid a").click()
    visitor.get_by_text("1 frame sent").click()
    expect(visitor.get_by_alt_text("Frame 1")).to_be_attached()


def test_an_admin_gives_a_role_and_issues_a_worker_token(
    live_server, admin, owner, board, new_page
):
    page = new_page(live_server.url, admin)
    page.goto("/operate/people/")
    roles = page.get_by_role("form", name="Roles of owner")
    roles.get_by_label("reviewer").check()
    roles.get_by_role("button", name="Save").click()
    owner.refresh_from_db()
    assert owner.can_review

    page.get_by_role("link", name="Workers").click()
    page.get_by_label("Name").fill("gpu-box")
    page.get_by_label("Smoke").check()
    page.get_by_role("button", name="Issue").click()
    token = authenticate_worker(page.locator("#token").inner_text().split()[1].partition("=")[2])
    assert list(token.boards.all()) == [board]


def test_the_apis_documentation_lists_its_routes(live_server, new_page):
    page = new_page(live_server.url)
    page.goto("/api/v1/")
    expect(page.get_by_text("/api/v1/boards/{slug}/leaderboard/")).to_be_visible(timeout=SLOW)
