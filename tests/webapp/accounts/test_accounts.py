from datetime import timedelta

import pytest
from django.core.serializers import serialize
from django.test import Client
from django.utils import timezone

from webapp.accounts.models import ApiToken, LogEntry, SignInLink, User
from webapp.accounts.services import create_api_token, first_admin, issue_sign_in_link

pytestmark = pytest.mark.django_db
SIGN_UP = {"username": "ada", "email": "ada@example.org", "password1": "a long pass phrase"}


def test_the_first_admin_has_no_password_and_a_link_that_works_once(client):
    admin = first_admin()
    assert (admin.is_admin, admin.has_usable_password(), first_admin()) == (True, False, admin)
    link = issue_sign_in_link(admin)
    client.get(link)
    assert client.get("/operate/").status_code == 200
    assert Client().get(link).status_code == 410


def test_a_link_expires_and_a_new_one_replaces_it(client, admin):
    old, new = issue_sign_in_link(admin), issue_sign_in_link(admin)
    assert client.get(old).status_code == 410
    SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.get(new).status_code == 410


def test_signing_up_as_admin_makes_nobody_an_admin(client):
    client.post("/accounts/signup/", SIGN_UP | {"username": "Admin"})
    assert first_admin() != User.objects.get(username="Admin")


def test_someone_who_signs_up_can_submit_and_nothing_more(client):
    client.post("/accounts/signup/", SIGN_UP)
    assert client.get("/account/").context["roles"] == ["submitter"]


def test_sign_up_can_be_closed(client, settings):
    settings.ALLOW_SIGN_UP = False
    client.post("/accounts/signup/", SIGN_UP)
    assert not User.objects.exists()


def test_guessing_a_password_is_stopped(client):
    Client().post("/accounts/signup/", SIGN_UP)
    for guess in range(6):
        client.post("/accounts/login/", {"login": "ada", "password": f"guess {guess}"})
    page = client.post("/accounts/login/", {"login": "ada", "password": SIGN_UP["password1"]})
    assert "Too many failed login attempts" in page.text


def test_an_api_token_is_stored_hashed_and_works_until_revoked(owner, as_user):
    secret = create_api_token(owner, "laptop")
    assert secret not in serialize("json", [*ApiToken.objects.all(), *LogEntry.objects.all()])
    program = Client(headers={"Authorization": f"Bearer {secret}"})
    assert program.post("/api/v1/runs/", {}, "application/json").status_code == 400
    as_user(owner).post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert program.post("/api/v1/runs/", {}, "application/json").status_code == 401


def test_an_admin_gives_roles_but_cannot_drop_their_own(admin, owner, as_user):
    for user in (owner, admin):
        as_user(admin).post(f"/operate/people/{user.pk}/roles/", {"reviewer": "on"})
        user.refresh_from_db()
    assert (owner.can_review, owner.can_submit, admin.is_admin) == (True, False, True)
    assert LogEntry.objects.get().detail == "reviewer"


@pytest.mark.parametrize("has_mail", [False, True])
def test_a_password_reset_promises_mail_only_if_mail_is_set_up(client, owner, settings, has_mail):
    settings.MAIL_IS_SET_UP = has_mail
    page = client.post("/accounts/password/reset/", {"email": owner.email}, follow=True).text
    assert ("We have sent you" in page, "sends no mail" in page) == (has_mail, not has_mail)


@pytest.mark.parametrize("reset", [False, True])
def test_the_operators_link_can_let_someone_choose_a_new_password(client, owner, reset):
    owner.set_password("a forgotten phrase")
    owner.save()
    client.get(issue_sign_in_link(owner, reset_password=reset))
    client.post(
        "/accounts/password/set/", dict.fromkeys(("password1", "password2"), "a new phrase")
    )
    owner.refresh_from_db()
    assert owner.check_password("a new phrase" if reset else "a forgotten phrase")


@pytest.mark.parametrize("has_mail", [False, True])
def test_a_confirmation_is_offered_and_said_to_be_sent_only_where_there_is_mail(
    owner, as_user, settings, has_mail
):
    settings.MAIL_IS_SET_UP = has_mail
    fields = {"email": "other@example.org", "action_add": ""}
    page = as_user(owner).post("/accounts/email/", fields, follow=True).text
    assert "other@example.org" in page
    assert {"Confirmation email sent" in page, "Send a confirmation" in page} == {has_mail}
