import pytest
from django.test import Client

from tests.adjudication.reviewing import Desk
from tests.support.pretend_worker import submit
from webapp.accounts.models import LogEntry, User
from webapp.accounts.services import create_api_token, issue_sign_in_link
from webapp.core.errors import Refusal
from webapp.operations.people import deactivate

JSON = "application/json"
PEOPLE = "/api/v1/operations/people/"
PHRASE = "a long pass phrase"


def signs_in(login):
    client = Client()
    client.post("/accounts/login/", {"login": login, "password": PHRASE})
    return client.get("/account/").status_code == 200


def test_someone_added_while_sign_up_is_closed_gets_in_by_the_link(admin, as_user, settings):
    settings.ALLOW_SIGN_UP = False
    fields = {"username": " ada ", "email": "Ada@Example.org", "roles": ["reviewer"]}
    page = as_user(admin).post("/operate/people/", fields)
    assert (link := page.context["invitation"].sign_in_link) in page.text
    client = Client()
    assert "set a password" in client.get(link, follow=True).text
    assert client.get("/account/").context["roles"] == ["reviewer"]
    client.post("/accounts/password/set/", {"password1": PHRASE, "password2": PHRASE})
    assert (signs_in("ada"), signs_in("ada@example.org")) == (True, True)
    assert Client().get(link).status_code == 410
    assert {entry.actor for entry in LogEntry.objects.all()} == {admin}


def test_the_api_adds_someone_without_an_email(admin, as_user, client):
    added = as_user(admin).post(PEOPLE, {"username": "ada", "roles": []}, JSON).json()
    assert (added["person"]["roles"], added["person"]["is_active"]) == ([], True)
    client.get(added["sign_in_link"])
    assert client.get("/account/").context["user"].username == "ada"


@pytest.mark.parametrize(
    "wrong", [{"username": "ADMIN"}, {"username": "a b"}, {"email": "Admin@example.org"}]
)
def test_a_taken_or_malformed_name_is_refused_by_field(admin, as_user, wrong):
    client, fields = as_user(admin), {"username": "ada", "roles": []} | wrong
    assert client.post(PEOPLE, fields, JSON).json().keys() == wrong.keys()
    assert client.post("/operate/people/", fields).context["form"].errors.keys() == wrong.keys()
    assert User.objects.count() == 1


def test_deactivating_ends_every_way_in_and_only_the_password_returns(admin, owner, as_user):
    owner.set_password(PHRASE)
    owner.save()
    operator, browser, link = as_user(admin), as_user(owner), issue_sign_in_link(owner)
    program = Client(headers={"Authorization": f"Bearer {create_api_token(owner, 'lab')}"})
    for action, active in (("deactivate", False), ("reactivate", True)):
        assert operator.post(f"{PEOPLE}{owner.pk}/{action}/").json()["is_active"] == active
        assert operator.post(f"{PEOPLE}{owner.pk}/{action}/").status_code == 409
        assert program.get("/api/v1/tokens/").status_code == 401
        assert Client().get(link).status_code == 410
        assert signs_in("owner") == active
    assert browser.get("/account/").status_code == 302


def test_deactivating_cancels_their_runs_and_erases_their_keys(
    admin, owner, outsider, board, as_user
):
    theirs, anothers = submit(owner, board), submit(outsider, board)
    as_user(admin).post(f"/operate/people/{owner.pk}/deactivate/")
    for row in (theirs, anothers, owner):
        row.refresh_from_db()
    assert (theirs.state, theirs.key_encrypted) == ("cancelled", "")
    assert (anothers.state, bool(anothers.key_encrypted)) == ("checking", True)
    with pytest.raises(Refusal, match="is deactivated"):
        issue_sign_in_link(owner)


def test_a_deactivated_reviewers_reviews_stay(admin, owner, reviewer, board, worker):
    run = submit(owner, board, tasks=[board.suite.tasks.first().name], review_trial=True)
    worker.drain()
    Desk(reviewer).review("yes")
    deactivate(admin, reviewer)
    assert run.episodes.get().rubric_pass is True
    assert reviewer.assignments.get().is_committed


def test_nobody_deactivates_themselves(admin, as_user):
    assert as_user(admin).post(f"{PEOPLE}{admin.pk}/deactivate/").status_code == 409
    assert User.objects.get().is_active


def test_an_admin_gives_a_new_link_to_someone_who_has_no_password(admin, outsider, as_user):
    client, path = as_user(admin), f"/operate/people/{outsider.pk}"
    client.post(f"{path}/deactivate/")
    assert "is deactivated" in client.post(f"{path}/sign-in-link/", follow=True).text
    assert "has no password" in client.post(f"{path}/reactivate/", follow=True).text
    first = client.post(f"{path}/sign-in-link/").context["invitation"].sign_in_link
    route = f"/api/v1/operations/people/{outsider.pk}/sign-in-link/"
    second = client.post(route, {}, "application/json").json()["sign_in_link"]
    assert [as_user(None).get(link).status_code for link in (first, second)] == [410, 302]


def test_an_admin_resets_a_forgotten_password(admin, outsider, as_user):
    outsider.set_password("forgotten")
    outsider.save()
    page = as_user(admin).post(f"/operate/people/{outsider.pk}/sign-in-link/", {"reset": "on"})
    (client := as_user(None)).get(page.context["invitation"].sign_in_link)
    assert "You have no password yet" in client.get("/account/").text
