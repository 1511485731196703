"""A form that outlived its sign-in leads somewhere, and keeps what was typed where it can."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import middleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from webapp.core.forms import KeyInput, page_of_form
from webapp.core.secrets import seal


class LoginRequiredMiddleware(middleware.LoginRequiredMiddleware):
    def handle_no_permission(
        self, request: HttpRequest, view_func: Callable[..., Any]
    ) -> HttpResponseRedirect:
        """Signing in leads back to the form's page: the address that it posts to may have none."""
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        messages.warning(request, "You were signed out, so that form was not carried out.")
        return redirect_to_login(page_of_form(request))


@never_cache
def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Django's CSRF failure view."""
    origin = request.headers.get("Origin", "")
    is_ours = origin == settings.PUBLIC_URL or urlsplit(origin).netloc == request.get_host()
    context = {
        "page": page_of_form(request),
        # Another site's form must not be one click from being carried out.
        "fields": _to_send_again(request) if is_ours and request.user.is_authenticated else None,
        "is_misdirected": reason.startswith("Origin checking failed"),
    }
    return render(request, "stale_form.html", context, status=403)


def _to_send_again(request: HttpRequest) -> list[tuple[str, str]] | None:
    """None if the form held something that a page must not: a file, a password or a bare key."""
    sent = [(name, value) for name, values in request.POST.lists() for value in values]
    if request.FILES or any(name == "key" or "password" in name for name, _ in sent):
        return None
    return [
        (KeyInput.kept_name(name), seal(value)) if name.endswith("api_key") else (name, value)
        for name, value in sent
        if name != "csrfmiddlewaretoken" and (value or not name.endswith("api_key"))
    ]
