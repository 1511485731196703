"""A person's own pages. Sign-up, sign-in and passwords are django-allauth's."""

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from webapp.accounts import services
from webapp.accounts.access import UserRequest
from webapp.accounts.models import Role
from webapp.core.forms import reported
from webapp.core.repeats import showing_secret


class TokenForm(forms.Form):
    name = forms.CharField(label="A new token's name", max_length=80)


@never_cache
def account(request: UserRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        form, secret = TokenForm(), services.create_api_token(request.user, **form.cleaned_data)
    context = {
        "form": form,
        "secret": secret,
        "tokens": request.user.api_tokens.filter(revoked_at=None),
        "roles": [role for role in Role if request.user.has_role(role)],
    }
    response = render(request, "accounts/account.html", context)
    return showing_secret(response) if secret else response


@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    with reported(request, "The token no longer works."):
        token = get_object_or_404(request.user.api_tokens, pk=token_id)
        services.revoke_api_token(request.user, token)
    return redirect("accounts:account")


@login_not_required
@require_GET
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    if user := services.redeem_sign_in_link(token):
        login(request, user)
        if not user.has_usable_password():
            messages.info(request, "To sign in again later, set a password on your account page.")
        return redirect("live:wall")
    return render(request, "accounts/used_link.html", status=410)
