"""Boards, their baselines, and importing a suite."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from taskpacks import InputError
from taskpacks.release import IncompleteRelease
from webapp.accounts.access import UserRequest, role_required
from webapp.accounts.audit import history
from webapp.accounts.models import Role
from webapp.catalog.services.admissions import set_admitted
from webapp.catalog.services.boards import change_board, open_board, set_human_key
from webapp.catalog.services.importing import import_suite
from webapp.core.disk import spare_bytes
from webapp.core.forms import errors_on, reported
from webapp.curation.forms import BoardChangesForm, HumanKeyForm, NewBoardForm, ReleaseForm
from webapp.curation.selectors import curated_boards
from webapp.runs.endpoints import clean_key
from webapp.runs.services.baselines import start_baselines

RELEASE_MAX_BYTES = 4 << 30
RELEASE_MAX_ENTRIES = 50_000


@role_required(Role.CURATOR)
@require_safe
def boards(request: UserRequest) -> HttpResponse:
    return render(request, "curation/boards.html", {"boards": curated_boards()})


@role_required(Role.CURATOR)
def new_board(request: UserRequest) -> HttpResponse:
    initial = {"allow_self_review": settings.SELF_REVIEW_BY_DEFAULT, "weekly_quota": None}
    form = NewBoardForm(request.POST or None, initial=initial)
    if form.is_valid():
        with errors_on(form):
            return redirect("curation:board", open_board(request.user, **form.cleaned_data).slug)
    return render(request, "curation/new_board.html", {"form": form})


@role_required(Role.CURATOR)
def board(request: UserRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(curated_boards(), slug=slug)
    form = BoardChangesForm(request.POST or None, instance=board)
    if form.is_valid():
        with reported(request, "The board is saved."):
            change_board(request.user, board, form.cleaned_data)
        return redirect("curation:board", slug)
    context = {
        "board": board,
        "form": form,
        "key_form": HumanKeyForm(initial={"submitter_pays": board.submitter_pays_human}),
        "history": history(board),
    }
    return render(request, "curation/board.html", context)


@role_required(Role.CURATOR)
@require_POST
def listing(request: UserRequest, slug: str) -> HttpResponse:
    board, listed = (
        get_object_or_404(curated_boards(), slug=slug),
        request.POST.get("listed") == "yes",
    )
    with reported(request, "The board is listed again." if listed else "The board is unlisted."):
        change_board(request.user, board, {"is_listed": listed})
    return redirect("curation:board", slug)


@role_required(Role.ADMIN)
@require_POST
def admissions(request: UserRequest, slug: str) -> HttpResponse:
    board, barred = get_object_or_404(curated_boards(), slug=slug), request.POST.get("bar")
    with reported(request, "They can no longer submit." if barred else "They can now submit."):
        set_admitted(request.user, board, barred or request.POST.get("username", ""), not barred)
    return redirect("curation:board", slug)


@role_required(Role.ADMIN)
@require_POST
@sensitive_post_parameters()
def human_key(request: UserRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(curated_boards(), slug=slug)
    with reported(request, "Saved. The key is checked before each run."):
        key = clean_key(request.POST.get("key", ""), field="key")
        set_human_key(request.user, board, key, submitter_pays="submitter_pays" in request.POST)
    return redirect("curation:board", slug)


@role_required(Role.CURATOR)
@require_POST
def baselines(request: UserRequest, slug: str) -> HttpResponse:
    with reported(request, "The baselines are queued."):
        start_baselines(request.user, get_object_or_404(curated_boards(), slug=slug))
    return redirect("curation:board", slug)


@role_required(Role.ADMIN)
def release(request: UserRequest) -> HttpResponse:
    form = ReleaseForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        options = dict(form.cleaned_data)
        with errors_on(form, "archive"), TemporaryDirectory() as folder:
            archive = options.pop("archive")
            checkout = _unpacked(archive, Path(folder))
            try:
                report = import_suite(request.user, checkout, name=archive.name, **options)
            except IncompleteRelease as error:
                advice = f"To import it all the same, tick “{form['partial'].label}”."
                raise InputError(f"{error.gap}. {advice}") from None
            lines = [str(report), *report.warnings, *report.suite.missing]
            messages.success(request, "\n".join(lines))
            return redirect("curation:boards")
    return render(request, "curation/release.html", {"form": form})


def _unpacked(upload: UploadedFile, folder: Path) -> Path:
    # That package also builds videos, which the web process has no other use for.
    from sim_worker.release_run import ArchiveLimits, unpack

    with (archive := folder / "archive").open("wb") as file:
        shutil.copyfileobj(upload, file)
    limits = ArchiveLimits(
        max_bytes=RELEASE_MAX_BYTES, max_entries=RELEASE_MAX_ENTRIES, room=spare_bytes
    )
    unpack(archive, folder / "release", limits=limits, name=str(upload.name))
    return folder / "release"
