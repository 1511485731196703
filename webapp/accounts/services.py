"""Changes to people and their tokens."""

from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.access import Actor, require_role
from webapp.accounts.audit import log
from webapp.accounts.models import ApiToken, Role, SignInLink, User
from webapp.core.errors import Refusal
from webapp.core.lookups import searchable
from webapp.core.secrets import fingerprint, new_token

LINK_LIFETIME = timedelta(hours=24)


def user_called(username: str) -> User:
    name = searchable(username)
    if user := User.objects.filter(username__iexact=name).first():
        return user
    raise Refusal(f"Nobody here is called {name}.")


def first_admin() -> User:
    """The oldest admin. A new install gets one, without a password."""
    if admin := User.objects.filter(is_admin=True, is_active=True).order_by("pk").first():
        return admin
    name = "admin"
    # Whoever signed up under that name must not be promoted by it.
    while User.objects.filter(username__iexact=name).exists():
        name += "_"
    return User.objects.create_user(name, is_admin=True)


@transaction.atomic
def issue_sign_in_link(user: User, *, reset_password: bool = False, actor: Actor = None) -> str:
    """A URL that signs the user in once. It replaces any earlier one."""
    require_role(actor, Role.ADMIN)
    _refuse_if_deactivated(user)
    if reset_password:
        # Changing a password takes the old one, and setting a first one doesn't.
        user.set_unusable_password()
        user.save(update_fields=["password"])
        log(actor, "reset the password of", user)
    token = new_token()
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(
        user=user, fingerprint=fingerprint(token), expires_at=timezone.now() + LINK_LIFETIME
    )
    log(actor, "issued a sign-in link for", user)
    return settings.PUBLIC_URL + reverse("accounts:sign-in-link", args=[token])


def redeem_sign_in_link(token: str) -> User | None:
    links = SignInLink.objects.filter(
        fingerprint=fingerprint(token), expires_at__gt=timezone.now(), user__is_active=True
    )
    link = links.select_related("user").first()
    # Of two requests at once, only one deletes the row.
    return link.user if link and links.delete()[0] else None


@transaction.atomic
def set_roles(actor: Actor, user: User, roles: Collection[str]) -> None:
    require_role(actor, Role.ADMIN)
    if user == actor and Role.ADMIN not in roles:
        raise Refusal("You can't give up your own admin role. Ask another admin.")
    for role in Role:
        setattr(user, f"is_{role}", role in roles)
    user.save(update_fields=[f"is_{role}" for role in Role])
    log(actor, "set the roles of", user, ", ".join(roles) or "none")


@transaction.atomic
def create_api_token(user: User, name: str) -> str:
    _refuse_if_deactivated(user)
    secret = new_token("ego_")
    token = ApiToken.objects.create(user=user, name=name, fingerprint=fingerprint(secret))
    log(user, "created API token", token)
    return secret


@transaction.atomic
def revoke_api_token(actor: User, token: ApiToken) -> None:
    if token.user != actor:
        raise PermissionDenied("This token is someone else's.")
    ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now())
    log(actor, "revoked API token", token)


def _refuse_if_deactivated(user: User) -> None:
    if not user.is_active:
        raise Refusal(f"{user} is deactivated. An admin can undo that, under Operate > People.")
