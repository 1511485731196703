"""A form that is stale or wrong says so, and loses nothing."""

import time

import pytest
from django.test import Client

from tests.support.forms import Page
from tests.support.pretend_worker import KEY, submit
from webapp.core.secrets import decrypt
from webapp.runs.models import Run

TYPED = {"model": "m", "base_url": "https://example.org/v1"}


@pytest.fixture
def client(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    return client


@pytest.fixture
def form(client, board):
    return Page(client.get("/submit/")).form_with("model")


def test_a_stale_form_can_be_sent_again_key_and_all(client, form):
    del client.cookies["csrftoken"]
    response = form.send(client, api_key=KEY, **TYPED)
    assert (response.status_code, Run.objects.count()) == (403, 0)
    assert "had expired" in response.text
    assert KEY not in response.text
    Page(response).forms[0].send(client)
    assert (Run.objects.get().model, decrypt(Run.objects.get().key_encrypted)) == ("m", KEY)


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "null", None])
def test_another_sites_form_is_never_offered_again(client, board, origin):
    response = client.post("/submit/", TYPED, headers={"Origin": origin} if origin else {})
    assert (response.status_code, Page(response).forms) == (403, [])


def test_a_stale_password_is_not_put_into_a_page(client):
    form = Page(client.get("/accounts/password/set/")).forms[0]
    del client.cookies["csrftoken"]
    page = Page(form.send(client, password1="a long pass phrase"))
    assert page.forms == []
    assert "http://testserver/accounts/password/set/" in page.links


def test_a_button_pressed_after_signing_out_leads_back_to_its_page(client, owner, board):
    path = submit(owner, board).get_absolute_url()
    form = Page(client.get(path)).form_with("username")
    del client.cookies["sessionid"]
    sign_in = client.get(form.send(client, username="x").url)
    assert "was not carried out" in sign_in.text
    assert sign_in.wsgi_request.GET["next"].endswith(path)


def refused(client, form):
    response = form.send(client, model="m", base_url="example.org", api_key=KEY)
    assert KEY not in response.text
    return Page(response).form_with("model")


@pytest.mark.parametrize(
    ("changes", "key"), [({}, KEY), ({"api_key": "new"}, "new"), ({"api_key_kept": []}, "")]
)
def test_a_key_outlasts_errors_until_it_is_replaced_or_unticked(client, form, changes, key):
    again = Page(refused(client, form).send(client, timeout_s=0)).form_with("model")
    again.send(client, **TYPED | changes, timeout_s=5)
    assert decrypt(Run.objects.get().key_encrypted) == key


def test_a_kept_key_that_has_expired_is_asked_for(client, form, monkeypatch):
    again, now = refused(client, form), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 7200)
    assert "Type it again" in again.send(client, **TYPED).text
    assert not Run.objects.exists()


def test_a_stored_key_cannot_be_passed_off_as_a_kept_one(client, form, outsider, board):
    stolen = submit(outsider, board).key_encrypted
    assert "Type it again" in form.send(client, api_key_kept=stolen, **TYPED).text
