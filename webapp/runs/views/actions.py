"""The buttons on a run's page. The services check who may press them."""

from collections.abc import Callable
from uuid import UUID

from django.core.exceptions import ValidationError
from django.forms import IntegerField
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from webapp.accounts.access import UserRequest
from webapp.accounts.models import User
from webapp.core.forms import reported
from webapp.runs.access import Audience
from webapp.runs.forms import KeysForm
from webapp.runs.models import Run
from webapp.runs.services import control


def _keys(data: QueryDict) -> dict[str, str]:
    form = KeysForm(data)
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return form.cleaned_data


def _priority(data: QueryDict) -> int:
    field = IntegerField(min_value=-control.HIGHEST_PRIORITY, max_value=control.HIGHEST_PRIORITY)
    return int(field.clean(data.get("priority")))


ACTIONS: dict[str, tuple[str, Callable[[User, Run, QueryDict], None]]] = {
    "cancel": ("The run is cancelled.", lambda user, run, _: control.cancel_run(user, run)),
    "resume": (
        "A worker is checking the endpoint.",
        lambda user, run, data: control.resume_run(user, run, **_keys(data)),
    ),
    "retry": (
        "The void episodes will be played again.",
        lambda user, run, data: control.retry_voids(user, run, **_keys(data)),
    ),
    "publish": ("The run is public.", lambda user, run, _: control.set_public(user, run, True)),
    "withdraw": ("The run is private.", lambda user, run, _: control.set_public(user, run, False)),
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
