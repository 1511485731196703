"""The system's Chromium, through Playwright."""

import os
import shutil

import pytest

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--disable-gpu",
    "--no-first-run",
]


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    found = (shutil.which(name) for name in (os.environ.get("EGOBOARD_CHROMIUM", ""), *names))
    return next(filter(None, found), None)


@pytest.fixture(scope="module")
def browser():
    """Per module, because Playwright keeps an event loop running in this thread while it lives."""
    from playwright.sync_api import sync_playwright

    if (path := find_chromium()) is None:
        pytest.fail("Install Chromium, or name its program in EGOBOARD_CHROMIUM.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """Opens a page with cookies of its own. A script error or a blocked resource fails the test."""
    contexts, errors = [], []

    def note(message):
        # A failed request is the server's answer, which the test itself judges.
        if message.type == "error" and "Failed to load resource" not in message.text:
            errors.append(message.text)

    def open_page(base_url, user=None, **options):
        options = {"viewport": {"width": 1366, "height": 768}, **options}
        contexts.append(context := browser.new_context(base_url=base_url, **options))
        if user:
            context.add_cookies([{"name": "sessionid", "value": _session(user), "url": base_url}])
        context.set_default_timeout(90_000)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(str(error)))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def _session(user):
    from django.test import Client

    client = Client()
    client.force_login(user)
    return client.cookies["sessionid"].value
