"""Episodes that reviewers report as broken."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from adjudication.api.serializers import MAX_TEXT
from adjudication.models import Flag
from adjudication.services.flags import return_to_queue, void_flagged
from webapp.accounts.access import UserRequest, role_required
from webapp.accounts.models import Role
from webapp.core.forms import reported
from webapp.core.lookups import page_of


@require_safe
@role_required(Role.ADMIN)
def flags(request: UserRequest) -> HttpResponse:
    unresolved = Flag.objects.filter(resolved_by=None)
    related = unresolved.select_related("author", "review__episode__task", "review__episode__run")
    context = {"page": page_of(request, related), "max_text": MAX_TEXT}
    return render(request, "adjudication/flags.html", context)


@require_POST
@role_required(Role.ADMIN)
def resolve(request: UserRequest, flag_id: int) -> HttpResponse:
    flag = get_object_or_404(Flag, pk=flag_id)
    reply = request.POST.get("reply", "").replace("\0", "").strip()
    if request.POST.get("action") == "void":
        with reported(request, "The episode is void, by our fault, and is owed a replay."):
            void_flagged(request.user, flag, reply)
    else:
        with reported(request, "The episode is back in the queue."):
            return_to_queue(request.user, flag, reply)
    return redirect("review:flags")
