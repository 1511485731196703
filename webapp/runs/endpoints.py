"""An endpoint's URL and key, from whatever was pasted, and where calls to it may go."""

from typing import cast

from django.conf import settings
from django.core.exceptions import ValidationError

from sim_worker.gateway import check_address, normalise_base_url
from sim_worker.gateway.addresses import Target
from sim_worker.messages import AddressPolicy, Provider
from taskpacks.errors import InputError
from webapp.accounts.access import Actor, has_role
from webapp.accounts.models import Role
from webapp.environment import is_loopback
from webapp.runs.models import Run

USE_A_RELAY = "A relay reaches any model that your own machine can: egoboard submit --relay."


def address_policy(named_by: Actor) -> AddressPolicy:
    """Whoever names an endpoint reads its replies, so only admins may name this machine."""
    is_admin = named_by is None or has_role(named_by, Role.ADMIN)
    return AddressPolicy(
        allow_loopback=settings.ALLOW_LOOPBACK_ENDPOINTS and is_admin,
        allowed=tuple(settings.ALLOWED_ENDPOINTS),
    )


def addresses_of(run: Run) -> AddressPolicy:
    """What its owner may name, and the board's own Human, which an admin may put on loopback."""
    policy = address_policy(run.owner)
    if not (run.human_base_url and run.human_base_url == run.board.human_base_url):
        return policy
    human = Target.of(run.human_base_url)
    # An entry opens its port to both roles, and the Assistant's name could resolve to loopback.
    shares_port = bool(run.base_url) and Target.of(run.base_url).port == human.port
    if settings.ALLOW_LOOPBACK_ENDPOINTS and is_loopback(human.host) and not shares_port:
        return policy.model_copy(update={"allowed": (*policy.allowed, str(human))})
    return policy


def clean_url(provider: str, text: str, *, field: str, named_by: Actor = None) -> str:
    """Without `named_by`, for a board's Human, which only an admin can name."""
    try:
        url = normalise_base_url(cast(Provider, provider), text)
    except InputError as error:
        raise ValidationError({field: str(error)}) from None
    try:
        check_address(url, address_policy(named_by))
    except InputError as error:
        advice = USE_A_RELAY if field == "base_url" else ""
        raise ValidationError({field: f"{error} {advice}".strip()}) from None
    return url


def clean_key(text: str, *, field: str) -> str:
    key = text.strip().removeprefix("Bearer ").strip()
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise ValidationError({field: "A key has no spaces, line breaks or accented letters."})
    return key
