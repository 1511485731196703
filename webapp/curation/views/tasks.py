"""Listing, drafting and approving tasks, and publishing them as a suite."""

from dataclasses import asdict

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from egoworld.words import describe
from taskpacks.json_files import MAX_JSON_BYTES
from webapp.accounts.access import UserRequest, role_required
from webapp.accounts.audit import history
from webapp.accounts.models import Role
from webapp.catalog.briefs import brief_of, names_for
from webapp.catalog.models import Task
from webapp.catalog.selectors import visible_suites
from webapp.core.forms import errors_on, reported
from webapp.core.lookups import numbers_in, page_of, text_of
from webapp.core.polling import render_polled
from webapp.curation.approval import change_state, outdated_texts
from webapp.curation.criteria import criteria_of
from webapp.curation.drafts import TaskEdit, save_draft
from webapp.curation.forms import CriteriaFormSet, EditForm, PublishForm, UploadForm
from webapp.curation.publishing import publish_suite
from webapp.curation.replays import latest_replays, replay_oracles
from webapp.curation.rubric_files import with_rubric
from webapp.curation.selectors import FLAGS, curated_tasks, differences, flagged_tasks
from webapp.curation.validation import problems_of

curators_only = role_required(Role.CURATOR)
TASKS_A_PAGE = 300


@curators_only
def tasks(request: UserRequest) -> HttpResponse:
    form = PublishForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            title, chosen = form.cleaned_data["title"], list(form.cleaned_data["tasks"])
            suite = publish_suite(request.user, title, chosen, hidden=form.cleaned_data["hidden"])
            messages.success(request, f"{suite} is published, and its board takes submissions.")
            return redirect("curation:boards")

    rows, flagged = curated_tasks(), flagged_tasks()
    if words := text_of(request, "q"):
        rows = rows.filter(Q(name__icontains=words) | Q(summary__icontains=words))
    if suites := numbers_in(request.GET.getlist("suite")):
        rows = rows.filter(suites__in=suites)
    if (only := text_of(request, "only")) in FLAGS:
        rows = rows.filter(pk__in=flagged[only])
    elif only:
        rows = rows.filter(state=only)
    page = page_of(request, rows, TASKS_A_PAGE)
    replays = latest_replays(page)
    context = {
        "form": form,
        "page": page,
        "rows": [
            (task, replays.get(task.pk), [FLAGS[f] for f in FLAGS if task.pk in flagged[f]])
            for task in page
        ],
        "ticked": numbers_in(request.POST.getlist("tasks")),
        "suites": visible_suites(request.user),
        "filters": {state: state for state in Task.State.values} | FLAGS,
    }
    return render(request, "curation/tasks.html", context)


@curators_only
@require_safe
def task(request: UserRequest, task_id: int) -> HttpResponse:
    task = get_object_or_404(Task, slot=None, pk=task_id)
    replay = latest_replays([task]).get(task.pk)
    versions = Task.objects.filter(Q(name=task.name) | Q(pk=task.parent_id), slot=None).exclude(
        pk=task.pk
    )
    against = versions.filter(pk__in=numbers_in(request.GET.getlist("against"))).first()
    against = against or task.parent
    names = names_for(
        task,
        {key: describe(task.pack, key) for key in task.pack.world.entities} if task.pack else {},
    )
    is_proven = task.state == Task.State.APPROVED and (task.frozen or (replay and replay.passed))
    context = {
        "task": task,
        "problems": None if is_proven or not task.playable else problems_of(task),
        "outdated": outdated_texts(task),
        "brief": brief_of(task, names),
        "criteria": [(each, names.gloss(each.description)) for each in task.rubric.criteria],
        "replay": replay,
        "versions": versions.only("name", "version").order_by("-pk"),
        "against": against,
        "differences": differences(against, task) if against else {},
        "history": history(task),
    }
    return render_polled(request, "curation/task.html", context, depends_on=replay and replay.label)


@curators_only
@require_POST
def act(request: UserRequest, task_id: int) -> HttpResponse:
    task = get_object_or_404(Task, slot=None, pk=task_id)
    if (state := request.POST.get("state")) in Task.State.values:
        with reported(request, f"The task is marked as {state}."):
            change_state(request.user, task, Task.State(state), confirm="confirm" in request.POST)
    else:
        with reported(request, "A worker will replay the oracle."):
            replay_oracles(request.user, [task])
    return redirect("curation:task", task.pk)


@curators_only
def upload(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form, "taskpack"):
            fields = {name: form.cleaned_data[name] for name in ("category", "images")}
            draft = TaskEdit(pack=form.read_pack(), **fields)
            if file := form.cleaned_data["rubric"]:
                with errors_on(form, "rubric"):
                    draft = with_rubric(draft, file.read(MAX_JSON_BYTES + 1), source=file.name)
            if not form.errors:
                return redirect("curation:task", save_draft(request.user, draft).pk)
    return render(request, "curation/upload.html", {"form": form})


@curators_only
def edit(request: UserRequest, task_id: int) -> HttpResponse:
    parent = get_object_or_404(Task, slot=None, pk=task_id, playable=True)
    rows = [asdict(row) | {"points": " ".join(row.points)} for row in criteria_of(parent.rubric)]
    form = EditForm(request.POST or None, request.FILES or None, parent=parent)
    criteria = CriteriaFormSet(
        request.POST or None, initial=rows, form_kwargs={"entry": parent.rubric}
    )
    if form.is_valid() and criteria.is_valid():
        kept = [row.draft() for row in criteria if row.cleaned_data.get("DELETE") is False]
        fields = dict(form.cleaned_data)
        with errors_on(form):
            draft = TaskEdit(pack=fields.pop("taskpack"), criteria=kept, parent=parent, **fields)
            return redirect("curation:task", save_draft(request.user, draft).pk)
    context = {"task": parent, "form": form, "criteria": criteria}
    return render(request, "curation/edit.html", context)
