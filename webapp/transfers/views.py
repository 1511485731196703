from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_GET, require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from webapp.accounts.access import UserRequest, role_required
from webapp.accounts.models import Role, User
from webapp.core.errors import Refusal
from webapp.core.forms import errors_on
from webapp.core.polling import render_polled
from webapp.core.streaming import streamed
from webapp.runs.access import Audience
from webapp.runs.models import Run
from webapp.transfers.forms import UploadForm
from webapp.transfers.models import Upload
from webapp.transfers.selectors import boards_for, uploads_for
from webapp.transfers.services.exporting import export_run, zip_chunks
from webapp.transfers.services.uploads import queue_upload

RECENT_UPLOADS = 20


@require_http_methods(["GET", "POST"])
@role_required(Role.SUBMITTER)
def upload(request: UserRequest) -> HttpResponse:
    boards = boards_for(request.user)
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(*sent, boards=boards)
    if boards and form.is_valid():
        file = form.cleaned_data.pop("file")
        new = Upload(owner=request.user, file_name=file.name, **form.cleaned_data)
        with errors_on(form):
            queue_upload(new, file)
            if request.headers.get("HX-Request"):
                return HttpResponseClientRedirect(new.get_absolute_url())
            return redirect(new)
    uploads = request.user.uploads.select_related("run")[:RECENT_UPLOADS]
    context = {"form": form, "boards": boards, "uploads": uploads}
    return render(request, "transfers/upload.html", context)


@require_GET
def progress(request: UserRequest, upload_id: UUID) -> HttpResponse:
    shown = get_object_or_404(uploads_for(request.user), pk=upload_id)
    state = (shown.state, shown.stage, shown.percent)
    return render_polled(request, "transfers/progress.html", {"upload": shown}, depends_on=state)


@require_GET
def export(request: UserRequest, run_id: UUID) -> HttpResponseBase:
    run = get_object_or_404(Audience.of(request).runs(), pk=run_id)
    try:
        return evidence_download(request, request.user, run)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(run)


def evidence_download(request: HttpRequest, user: User, run: Run) -> HttpResponseBase:
    evidence = export_run(user, run)
    name = f"{slugify(run.name)[:60] or 'run'}-evidence.zip"
    headers = {"Content-Disposition": content_disposition_header(True, name) or "attachment"}
    chunks = zip_chunks(evidence)
    return streamed(StreamingHttpResponse(chunks, "application/zip", headers=headers), request)
