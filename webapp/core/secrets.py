"""Two kinds of secret: those that we must read back, and those that we only recognise."""

import base64
import hashlib
import secrets

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode() if text else ""


def decrypt(stored: str) -> str:
    """Empty if the secret key has changed, which `is_lost` tells from there being no text."""
    try:
        return _cipher().decrypt(stored).decode()
    except InvalidToken:
        return ""


def is_lost(stored: str) -> bool:
    return bool(stored) and not decrypt(stored)


def seal(text: str) -> str:
    """For a browser to hand back. Its cipher is its own, so a stored secret can't pass for one."""
    return _cipher("egoboard.sealed").encrypt(text.encode()).decode()


def unseal(sealed: str) -> str | None:
    """None if it is not ours, or is over an hour old."""
    try:
        return _cipher("egoboard.sealed").decrypt(sealed.encode(), ttl=3600).decode()
    except InvalidToken:
        return None


def new_token(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def fingerprint(token: str) -> str:
    """What is stored in a token's place. Tokens are random, so a fast hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


def _cipher(purpose: str = "egoboard.keys") -> MultiFernet:
    derived = (
        salted_hmac(purpose, "fernet", secret=key, algorithm="sha256").digest()
        for key in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    )
    return MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in derived])
