"""Every form on the site can be sent twice."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.urls import Resolver404, resolve
from django.utils import timezone

from tests.support.forms import Page
from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.accounts import services
from webapp.accounts.models import ApiToken
from webapp.catalog.models import Board, Task
from webapp.core import repeats
from webapp.core.models import Receipt
from webapp.runs.models import Run

CREATING = {
    *("accounts:account", "runs:submit", "transfers:upload", "operations:workers"),
    *("operations:people", "curation:upload", "curation:edit", "curation:act"),
    *("curation:new-board", "curation:baselines"),
}
"""The crawl must get at least these to create something, or it proves nothing."""
BOOKKEEPING = ("LogEntry", "Receipt", "Session", "PendingRanking")


def forms_of_the_site(client):
    """By following links: one page of each view, and one form for each address."""
    paths, seen, forms = ["/", "/account/"], set(), {}
    for path in paths:
        try:
            name = resolve(urlsplit(path).path).view_name
        except Resolver404:
            continue
        if name in seen or urlsplit(path).netloc or path.startswith(("/api/", "/accounts/")):
            continue
        seen.add(name)
        response = client.get(path, follow=True)
        if response.status_code == 200 and "text/html" in response["Content-Type"]:
            paths += (page := Page(response)).links
            forms |= {form.action: form for form in page.forms if "logout" not in form.action}
    return list(forms.values())


def filled_in(form):
    task = Task.objects.first()
    known = {"base_url": "https://example.org/v1", "suite": task.suites.get().pk, "slug": "new"}
    values = {}
    for given in form.inputs:
        name, kind = given.get("name"), given.get("type")
        if kind == "file" and "required" in given:
            pack = task.pack_text.replace(task.name, f"{task.name}-mine")
            values[name] = SimpleUploadedFile("pack.json", pack.encode())
        elif kind == "checkbox" and name == "boards":
            values[name] = given["value"]
        elif form.values.get(name) == [""] and ("required" in given or name in known):
            values[name] = known.get(name, "typed")
        elif name == "summary":
            values[name] = "Changed."
    return values


def counts():
    models = [model for model in apps.get_models() if model.__name__ not in BOOKKEEPING]
    return {model.__name__: model._base_manager.count() for model in models}


def try_twice(client):
    """The views that create something, and those whose repeat adds more or loses a secret."""
    creating, unsafe = set(), set()
    for form in forms_of_the_site(client):
        name = resolve(urlsplit(form.action).path).view_name
        for button in form.buttons:
            with transaction.atomic():
                tallies, secrets, values = [counts()], [], filled_in(form) | button
                for _ in range(2):
                    for value in values.values():
                        getattr(value, "seek", int)(0)
                    page = form.send(client, **values).text
                    secrets.append(re.findall(r'<pre id="(?:token|link)">(.*?)<', page, re.S))
                    tallies.append(counts())
                transaction.set_rollback(True)
            if any(tallies[1][model] > count for model, count in tallies[0].items()):
                creating.add(name)
            grew = any(tallies[2][model] > count for model, count in tallies[1].items())
            if grew or secrets[0] != secrets[1]:
                unsafe.add(name)
    return creating, unsafe


@pytest.fixture
def site(admin, owner, board, worker, as_user):
    Board.objects.create(slug="isaac", title="Isaac", suite=board.suite, engine="isaac")
    run = submit(admin, board, is_public=True)
    worker.drain()
    for episode in run.episodes.all():
        review(episode)
    return as_user(admin)


def test_no_form_on_the_site_creates_twice(site):
    creating, unsafe = try_twice(site)
    assert (CREATING - creating, unsafe) == (set(), set())


def test_the_crawl_finds_a_creating_form_that_lacks_the_guard(site, monkeypatch):
    for path in ("/submit/", "/operate/people/"):
        monkeypatch.setattr(resolve(path).func, "repeatable", True, raising=False)
    assert try_twice(site)[1] == {"runs:submit", "operations:people"}


def test_a_fresh_page_or_other_values_are_another_form(owner, as_user):
    client = as_user(owner)
    for _ in range(2):
        form = Page(client.get("/account/")).form_with("name")
        for name in ("laptop", "laptop", "desk"):
            form.send(client, name=name)
    assert ApiToken.objects.count() == 4


def test_a_refused_form_can_be_sent_again(owner, board, as_user):
    form = Page((client := as_user(owner)).get("/submit/")).form_with("model")
    for quota in (0, 100, 100):
        Board.objects.update(weekly_quota=quota)
        response = form.send(client, model="m", base_url="https://example.org/v1")
    assert response.url == Run.objects.get().get_absolute_url()
    assert repeats.REPEATED in client.get(response.url).text


def test_a_secret_is_shown_again_only_briefly_and_is_never_stored_bare(owner, as_user):
    form = Page((client := as_user(owner)).get("/account/")).form_with("name")
    secret = re.search(r"ego_[\w-]+", form.send(client, name="laptop").text)[0]
    assert secret in form.send(client, name="laptop").text
    assert secret not in str(list(Receipt.objects.values()))
    Receipt.objects.update(created_at=timezone.now() - timedelta(hours=1))
    repeats.forget_old_receipts()
    assert Receipt.objects.get().page_encrypted == ""
    assert form.send(client, name="laptop").url.endswith("/account/")
    assert ApiToken.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_repeat_that_overtakes_the_first_waits_for_its_answer(owner, as_user, monkeypatch):
    clients, create = [as_user(owner), as_user(owner)], services.create_api_token
    form = Page(clients[0].get("/account/")).form_with("name")
    waiting = threading.Event()

    def create_once_the_other_waits(*arguments, **fields):
        assert waiting.wait(60)
        return create(*arguments, **fields)

    def send(client):
        try:
            return form.send(client, name="laptop").text
        finally:
            connection.close()

    monkeypatch.setattr(services, "create_api_token", create_once_the_other_waits)
    monkeypatch.setattr(repeats.time, "sleep", lambda seconds: waiting.set())
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(send, clients)
    assert (first, ApiToken.objects.count()) == (second, 1)
