"""An endpoint's URL and key, from whatever was pasted."""

from typing import cast

from django.core.exceptions import ValidationError

from sim_worker.gateway import check_address, normalise_base_url
from sim_worker.messages import Provider
from taskpacks.errors import InputError
from webapp.runs.services.jobs import address_policy


def clean_url(provider: str, text: str, *, field: str) -> str:
    try:
        url = normalise_base_url(cast(Provider, provider), text)
        check_address(url, address_policy())
    except InputError as error:
        raise ValidationError({field: str(error)}) from None
    return url


def clean_key(text: str, *, field: str) -> str:
    key = text.strip().removeprefix("Bearer ").strip()
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise ValidationError({field: "A key has no spaces, line breaks or accented letters."})
    return key
