"""Adding people, and deactivating them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from allauth.account.utils import filter_users_by_email
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from webapp.accounts.access import require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role, SignInLink, User
from webapp.accounts.services import issue_sign_in_link
from webapp.core.errors import Refusal
from webapp.runs.services.control import cancel_run


@dataclass(frozen=True)
class Invitation:
    person: User
    sign_in_link: str


@transaction.atomic
def add_person(actor: User, username: str, roles: Collection[str], email: str = "") -> Invitation:
    """An account without a password, under the rules of signing up, even while that is closed."""
    require_role(actor, Role.ADMIN)
    username, email = User.normalize_username(username), email.lower()
    try:
        get_adapter().clean_username(username)
    except ValidationError as error:
        raise ValidationError({"username": error.messages}) from None
    if email and filter_users_by_email(email):
        raise ValidationError({"email": "Someone here already has this address."})
    person = User(username=username, email=email, **{f"is_{role}": role in roles for role in Role})
    person.set_unusable_password()
    person.save()
    if email:
        EmailAddress.objects.create(user=person, email=email, primary=True)
    log(actor, "added", person, ", ".join(person.roles) or "no roles")
    return invite(actor, person)


def invite(actor: User, person: User, *, reset_password: bool = False) -> Invitation:
    """A new sign-in link, in place of any earlier one."""
    if reset_password and person == actor:
        raise Refusal("Change your own password on your account page.")
    return Invitation(
        person, issue_sign_in_link(person, reset_password=reset_password, actor=actor)
    )


@transaction.atomic
def deactivate(actor: User, person: User) -> None:
    """Their results and reviews stay. Their sessions, tokens, links and keys are gone for good."""
    require_role(actor, Role.ADMIN)
    if person == actor:
        raise Refusal("You can't deactivate your own account. Ask another admin.")
    _set_active(person, False)
    person.api_tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    SignInLink.objects.filter(user=person).delete()
    _end_sessions(person)
    for run in person.runs.filter(ended_at=None).order_by("pk"):
        with suppress(Refusal):  # It has ended meanwhile.
            cancel_run(actor, run)
    log(actor, "deactivated", person)


@transaction.atomic
def reactivate(actor: User, person: User) -> None:
    require_role(actor, Role.ADMIN)
    _set_active(person, True)
    log(actor, "reactivated", person)


def _set_active(person: User, active: bool) -> None:
    if not User.objects.filter(pk=person.pk, is_active=not active).update(is_active=active):
        raise Refusal(f"{person} is already {'active' if active else 'deactivated'}.")
    person.is_active = active


def _end_sessions(person: User) -> None:
    """Django only ignores an inactive user's sessions, so reactivating would revive them."""
    live = Session.objects.filter(expire_date__gt=timezone.now()).iterator()
    theirs = [row.pk for row in live if row.get_decoded().get(SESSION_KEY) == str(person.pk)]
    Session.objects.filter(pk__in=theirs).delete()
