"""A form is carried out once, however often a double click or a reload sends it.

Django masks its CSRF token afresh for each page, so token and values together name one filling-in
of one form. The first request takes a receipt under that name, and a repeat gets the first's
answer. A form that was refused keeps no receipt, and so can be tried again.
"""

import hashlib
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect

from webapp.core.forms import page_of_form, was_refused
from webapp.core.models import Receipt
from webapp.core.outages import outage_response
from webapp.core.secrets import decrypt, encrypt

ViewT = TypeVar("ViewT", bound=Callable[..., Any])

RECEIPTS_LAST = timedelta(days=30)
SECRETS_LAST = timedelta(minutes=15)
LONGEST_WAIT_S = 30
REPEATED = "This form had already been sent, so it was not carried out again."
UNDER_WAY = "This form is still being carried out. Look for its result before you send it anew."
_HASHED_FILE_BYTES = 16 << 20


def repeatable(view: ViewT) -> ViewT:
    """Opts out a view that creates nothing, such as one that sets a state."""
    view.repeatable = True  # type: ignore[attr-defined]
    return view


def showing_secret(response: HttpResponse) -> HttpResponse:
    """Marks a page that reports success in place of a redirect, so that a repeat shows it too."""
    response.shows_secret = True  # type: ignore[attr-defined]
    return response


def forget_old_receipts() -> None:
    now = timezone.now()
    with_pages = Receipt.objects.exclude(page_encrypted="")
    # Asking first spares SQLite its write lock.
    if (stale := with_pages.filter(created_at__lt=now - SECRETS_LAST)).exists():
        stale.update(page_encrypted="")
    if (old := Receipt.objects.filter(created_at__lt=now - RECEIPTS_LAST)).exists():
        old.delete()


class OnceMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, kwargs: Any
    ) -> HttpResponse | None:
        """Calls the view itself, so that its receipt is settled however the view ends."""
        if not _is_guarded(request, view):
            return None
        try:
            return _once(request, lambda: view(request, *args, **kwargs))
        except Exception as error:
            if response := outage_response(request, error):
                return response
            raise


def _is_guarded(request: HttpRequest, view: Callable[..., Any]) -> bool:
    return (
        request.method == "POST"
        and not getattr(view, "csrf_exempt", False)
        and not getattr(view, "repeatable", False)
        # Its names and addresses are unique, and signing in twice must work twice.
        and not view.__module__.startswith("allauth.")
        and "csrfmiddlewaretoken" in request.POST
    )


def _once(request: HttpRequest, carry_out: Callable[[], HttpResponse]) -> HttpResponse:
    key, deadline = _key_of(request), time.monotonic() + LONGEST_WAIT_S
    receipts = Receipt.objects.filter(pk=key)
    while (earlier := receipts.first()) or not _take_receipt(key):
        if earlier and (earlier.location or time.monotonic() > deadline):
            return _answer_again(request, earlier)
        time.sleep(0.1)
    try:
        response = carry_out()
        location = response.get("Location") or response.get("HX-Redirect")
        if getattr(response, "shows_secret", False):
            receipts.update(location=page_of_form(request), page_encrypted=encrypt(response.text))
        elif location and not was_refused(request):
            receipts.update(location=location)
        return response
    finally:
        receipts.filter(location="").delete()


def _take_receipt(key: str) -> bool:
    try:
        with transaction.atomic():
            Receipt.objects.create(key=key)
    except IntegrityError:
        return False
    return True


def _answer_again(request: HttpRequest, receipt: Receipt) -> HttpResponse:
    is_fresh = timezone.now() - receipt.created_at < SECRETS_LAST
    if is_fresh and (page := decrypt(receipt.page_encrypted)):
        add_never_cache_headers(response := HttpResponse(page))
        return response
    messages.info(request, REPEATED if receipt.location else UNDER_WAY)
    location = receipt.location or page_of_form(request)
    if request.headers.get("HX-Request"):
        return HttpResponseClientRedirect(location)
    return HttpResponseRedirect(location)


def _key_of(request: HttpRequest) -> str:
    """Keyed with the server's secret, because the values may hold an endpoint's key."""
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            start = hashlib.sha256(upload.read(_HASHED_FILE_BYTES)).hexdigest()
            files.append((field, upload.name, upload.size, start))
            upload.seek(0)
    sent = (request.user.pk, request.path, sorted(request.POST.lists()), files)
    return salted_hmac("receipts", repr(sent), algorithm="sha256").hexdigest()
