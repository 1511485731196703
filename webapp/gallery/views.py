"""The gallery of tasks, and how every model did on one."""

from django.contrib.auth.decorators import login_not_required
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from webapp.catalog.models import TASK_FILES, Task
from webapp.catalog.selectors import CATEGORIES, visible_suites, visible_tasks
from webapp.core.lookups import numbers_in, page_of, text_of
from webapp.core.polling import render_polled
from webapp.gallery.tasks import ask_for_thumbnails
from webapp.runs.access import Audience
from webapp.runs.scores import Measure, score_of
from webapp.runs.selectors import in_slot, with_details


@login_not_required
@require_safe
def tasks(request: HttpRequest) -> HttpResponse:
    suites = visible_suites(request.user)
    asked = numbers_in(request.GET.getlist("suite"))
    published = (suites.filter(pk__in=asked) if asked else suites).values("tasks")
    rows = visible_tasks(request.user).filter(pk__in=published).defer(*TASK_FILES).order_by("pk")
    if category := text_of(request, "category"):
        rows = rows.filter(category=category)
    if words := text_of(request, "q"):
        rows = rows.filter(Q(name__icontains=words) | Q(summary__icontains=words))
    page = page_of(request, rows, 60)
    drawing = ask_for_thumbnails(page)
    context = {
        "page": page,
        "suites": suites,
        "categories": CATEGORIES,
        "drawing": drawing,
    }
    return render_polled(request, "gallery/tasks.html", context, depends_on=drawing)


@login_not_required
@require_safe
def task(request: HttpRequest, task_id: int) -> HttpResponse:
    task, audience = get_object_or_404(Task, pk=task_id), Audience.of(request)
    if not audience.can_open(task):
        return redirect(get_object_or_404(visible_tasks(request.user), pk=task.slot_id))
    episodes = audience.episodes().filter(in_slot(task)).exclude(attempt=None)
    scored = with_details(episodes).prefetch_related("scores")
    page = page_of(request, scored.order_by("run__board", "-finished_at"))
    suites = visible_suites(request.user).filter(tasks=task.public_id)
    context = {
        "task": task,
        "suites": suites,
        "page": page,
        "rows": [(e, [score_of(e, measure, request.user) for measure in Measure]) for e in page],
    }
    return render(request, "gallery/task.html", context)


@login_not_required
@require_safe
def taskpack(request: HttpRequest, task_id: int) -> HttpResponse:
    task = get_object_or_404(Task.objects.exclude(pack_text=""), pk=task_id)
    if not Audience.of(request).can_open(task):
        raise Http404
    disposition = content_disposition_header(True, f"{task.name}.taskpack.json") or ""
    return HttpResponse(
        task.pack_text, "application/json", headers={"Content-Disposition": disposition}
    )
