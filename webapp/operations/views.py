"""The admin's pages."""

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.access import UserRequest, role_required
from webapp.accounts.models import LogEntry, Role, User
from webapp.accounts.services import set_roles
from webapp.catalog.models import Board
from webapp.core.disk import spare_bytes
from webapp.core.errors import Refusal
from webapp.core.forms import RowsField, errors_on, reported
from webapp.core.lookups import page_of, text_of
from webapp.core.repeats import repeatable, showing_secret
from webapp.operations.people import Invitation, add_person, deactivate, invite, reactivate
from webapp.operations.selectors import failed_attempts, queues, recent_workers
from webapp.runs.models import WorkerToken
from webapp.runs.services.keys import lost_keys_warning
from webapp.runs.services.workers import issue_worker_token, revoke_worker_token

admins_only = role_required(Role.ADMIN)


class WorkerTokenForm(forms.Form):
    name = forms.CharField(max_length=80, help_text="Such as the machine that will hold it.")
    boards = RowsField(
        Board.objects.all(),
        widget=forms.CheckboxSelectMultiple,
        help_text="Its workers receive the keys of everyone who submits to these boards.",
    )


class PersonForm(forms.Form):
    username = forms.CharField(label="Name", max_length=150, help_text="They sign in with it.")
    email = forms.EmailField(label="Email (optional)", max_length=254, required=False)
    roles = forms.MultipleChoiceField(
        choices=[(role, role) for role in Role.values],
        initial=[Role.SUBMITTER],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


@admins_only
@never_cache
def workers(request: UserRequest) -> HttpResponse:
    form, secret = WorkerTokenForm(request.POST or None), ""
    if form.is_valid():
        form, secret = WorkerTokenForm(), issue_worker_token(request.user, **form.cleaned_data)
    context = {
        "queues": queues(),
        "spare_bytes": spare_bytes(),
        "lost_keys": lost_keys_warning(),
        "page": page_of(request, recent_workers()),
        "tokens": WorkerToken.objects.filter(revoked_at=None).prefetch_related("boards"),
        "form": form,
        "secret": secret,
    }
    response = render(request, "operations/workers.html", context)
    return showing_secret(response) if secret else response


@admins_only
@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    with reported(request, "The token no longer works, and its episodes are queued again."):
        revoke_worker_token(request.user, get_object_or_404(WorkerToken, pk=token_id))
    return redirect("operations:workers")


@admins_only
@require_safe
def failures(request: UserRequest) -> HttpResponse:
    page = page_of(request, failed_attempts())
    return render(request, "operations/failures.html", {"page": page})


@admins_only
@never_cache
def people(request: UserRequest) -> HttpResponse:
    form = PersonForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return _people_page(
                request, PersonForm(), add_person(request.user, **form.cleaned_data)
            )
    return _people_page(request, form)


@admins_only
@never_cache
def sign_in_link(request: UserRequest, user_id: int) -> HttpResponse:
    """A GET too leads to People, because this address is left in the browser's bar."""
    user = get_object_or_404(User, pk=user_id)
    if request.method == "POST":
        try:
            invitation = invite(request.user, user, reset_password="reset" in request.POST)
            return _people_page(request, PersonForm(), invitation)
        except Refusal as refusal:
            messages.error(request, str(refusal))
    return redirect(reverse("operations:people", query=request.GET))


def _people_page(
    request: UserRequest, form: PersonForm, invitation: Invitation | None = None
) -> HttpResponse:
    words = text_of(request, "q")
    users = User.objects.filter(Q(username__icontains=words) | Q(email__icontains=words))
    page = page_of(request, users.order_by("username"))
    rows = [(user, {role: role in user.roles for role in Role}) for user in page]
    context = {"page": page, "rows": rows, "form": form, "invitation": invitation}
    response = render(request, "operations/people.html", context)
    return showing_secret(response) if invitation else response


@repeatable
@admins_only
@require_POST
def roles(request: UserRequest, user_id: int) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id)
    with reported(request, f"The roles of {user} are saved."):
        set_roles(request.user, user, [role for role in Role if role in request.POST])
    return redirect(reverse("operations:people", query=request.GET))


@repeatable
@admins_only
@require_POST
def set_active(request: UserRequest, user_id: int, active: bool) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id)
    if not active:
        outcome = "is signed out, and has no run under way"
    elif user.has_usable_password():
        outcome = "can sign in again"
    else:
        outcome = "is active again, but has no password: give them a new sign-in link"
    with reported(request, f"{user} {outcome}."):
        (reactivate if active else deactivate)(request.user, user)
    return redirect(reverse("operations:people", query=request.GET))


@admins_only
@require_safe
def log(request: UserRequest) -> HttpResponse:
    page = page_of(request, LogEntry.objects.select_related("actor"), 100)
    return render(request, "operations/log.html", {"page": page})
