"""The buttons on a run's page. The services check who may press them."""

from collections.abc import Callable
from uuid import UUID

from django.core.exceptions import ValidationError
from django.forms import Form, IntegerField
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest
from webapp.accounts.models import User
from webapp.core.forms import reported
from webapp.core.repeats import repeatable
from webapp.runs.access import Audience
from webapp.runs.forms import KeysForm, NameForm
from webapp.runs.models import Run
from webapp.runs.services import control
from webapp.runs.services.deletion import delete_run


def _cleaned(form: Form) -> dict[str, str]:
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return form.cleaned_data


def _priority(data: QueryDict) -> int:
    field = IntegerField(min_value=-control.HIGHEST_PRIORITY, max_value=control.HIGHEST_PRIORITY)
    return int(field.clean(data.get("priority")))


ACTIONS: dict[str, tuple[str, Callable[[User, Run, QueryDict], None]]] = {
    "cancel": ("The run is cancelled.", lambda user, run, _: control.cancel_run(user, run)),
    "resume": (
        "You asked for a new check of the endpoint.",
        lambda user, run, data: control.resume_run(user, run, **_cleaned(KeysForm(data))),
    ),
    "retry": (
        "You asked for the void episodes to be played again.",
        lambda user, run, data: control.retry_voids(user, run, **_cleaned(KeysForm(data))),
    ),
    "publish": ("The run is public.", lambda user, run, _: control.set_public(user, run, True)),
    "withdraw": (
        "The run is private, and any link to it no longer works.",
        lambda user, run, _: control.set_public(user, run, False),
    ),
    "rename": (
        "The run is renamed.",
        lambda user, run, data: control.rename_run(user, run, **_cleaned(NameForm(data))),
    ),
    "declare": (
        "Your declaration is saved.",
        lambda user, run, data: control.declare_training(user, run, "trained_on_scenarios" in data),
    ),
    "share": (
        "The run is shared.",
        lambda user, run, data: control.set_shared(user, run, data.get("username", ""), True),
    ),
    "unshare": (
        "The run is no longer shared with them.",
        lambda user, run, data: control.set_shared(user, run, data.get("username", ""), False),
    ),
    "link": (
        "Anyone with the link can now see the run.",
        lambda user, run, _: control.set_share_link(user, run, True),
    ),
    "unlink": (
        "The link no longer works.",
        lambda user, run, _: control.set_share_link(user, run, False),
    ),
    "review": (
        "The run's episodes are queued for review.",
        lambda user, run, _: control.request_review(user, run),
    ),
    "prioritise": (
        "The review priority is saved.",
        lambda user, run, data: control.set_review_priority(user, run, _priority(data)),
    ),
}


@repeatable
@require_POST
@sensitive_post_parameters()
def act(request: UserRequest, run_id: UUID, action: str) -> HttpResponse:
    run = get_object_or_404(Audience.of(request).runs(), pk=run_id)
    if action not in ACTIONS:
        raise Http404
    success, perform = ACTIONS[action]
    with reported(request, success):
        perform(request.user, run, request.POST)
    return redirect(run)


@require_POST
def delete(request: UserRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(Audience.of(request).runs(), pk=run_id)
    with reported(request, "The run is deleted."):
        delete_run(request.user, run)
    return redirect(reverse("runs:runs", query={"mine": "on"}))
