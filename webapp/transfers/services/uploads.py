"""An upload's way from the browser through the `web` queue."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from taskpacks import InputError
from webapp.accounts.access import require_role
from webapp.accounts.models import Role
from webapp.celery import app
from webapp.core.disk import spare_bytes
from webapp.core.errors import Refusal
from webapp.transfers.models import Upload
from webapp.transfers.services.request import SCRATCH_PREFIX, ImportRequest

logger = logging.getLogger(__name__)

IMPORT_TASK = "transfers.import_upload"
UPLOADS_A_DAY = 20
MOST_TRIES = 2
MOST_AT_ONCE = 2
"""The queue also ranks boards and sends mail. The sweep wakes an upload that had to wait."""
RESEND_AFTER = timedelta(minutes=1)
ABANDONED_AFTER = timedelta(minutes=20)
SCRATCH_LIFETIME = timedelta(days=1)
NO_ROOM = "The server's disk has no room for this file. Tell an admin."


def queue_upload(upload: Upload, file: File[bytes]) -> None:
    """Store the file of an unsaved upload, and have it imported in the background."""
    require_role(upload.owner, Role.SUBMITTER)
    today = upload.owner.uploads.filter(created_at__gt=timezone.now() - timedelta(days=1))
    if not upload.owner.is_admin and today.count() >= UPLOADS_A_DAY:
        raise Refusal(f"You can upload {UPLOADS_A_DAY} files a day. Try again later.")
    if isinstance(default_storage, FileSystemStorage) and file.size > spare_bytes():
        raise Refusal(NO_ROOM)
    default_storage.save(upload.object_name, file)
    upload.save()
    _wake(upload.pk)


def process_upload(upload_id: UUID | str) -> None:
    # Imported here, so that the web process loads neither NumPy nor the video writer for it.
    from webapp.transfers.services.importing import import_run

    if Upload.objects.filter(state=Upload.State.RUNNING).count() >= MOST_AT_ONCE:
        return
    row = Upload.objects.filter(pk=upload_id)
    if not row.filter(state=Upload.State.WAITING).update(
        state=Upload.State.RUNNING, tries=F("tries") + 1, touched_at=timezone.now()
    ):
        return
    upload = row.get()

    def show(stage: str, share: float) -> None:
        if (stage, percent := int(100 * share)) != (upload.stage, upload.percent):
            upload.stage, upload.percent = stage, percent
            row.update(stage=stage, percent=percent, touched_at=timezone.now())

    try:
        with _local_copy(upload.object_name) as path:
            request = ImportRequest(
                path=path,
                source_name=upload.file_name,
                owner=upload.owner,
                board=upload.board,
                name=upload.name,
                is_public=upload.is_public,
                use_evidence=upload.use_evidence,
            )
            report = import_run(upload.owner, request, show)
    except (InputError, PermissionDenied) as error:
        _settle(upload, Upload.State.REJECTED, str(error))
    except Exception:
        logger.exception("Upload %s could not be imported", upload.pk)
        _settle(upload, Upload.State.REJECTED, "The server failed. Its log has the cause.")
    else:
        upload.run = report.run
        _settle(upload, Upload.State.FINISHED, str(report))


def revive_uploads() -> None:
    """Redo what a lost message or a dead worker left undone."""
    now = timezone.now()
    abandoned = Upload.objects.filter(
        state=Upload.State.RUNNING, touched_at__lt=now - ABANDONED_AFTER
    )
    for upload in abandoned.filter(tries__gte=MOST_TRIES):
        _settle(upload, Upload.State.REJECTED, "The server stopped twice while importing this.")
    abandoned.update(state=Upload.State.WAITING)
    forgotten = Upload.objects.filter(state=Upload.State.WAITING, touched_at__lt=now - RESEND_AFTER)
    for upload_id in forgotten.values_list("pk", flat=True):
        Upload.objects.filter(pk=upload_id).update(touched_at=now)
        _wake(upload_id)
    for scratch in settings.DATA_DIR.glob(f"{SCRATCH_PREFIX}*"):
        if now.timestamp() - scratch.stat().st_mtime > SCRATCH_LIFETIME.total_seconds():
            shutil.rmtree(scratch, ignore_errors=True)


def _wake(upload_id: UUID) -> None:
    task = app.signature(IMPORT_TASK, [str(upload_id)])
    transaction.on_commit(lambda: task.apply_async(), robust=True)


def _settle(upload: Upload, state: Upload.State, message: str) -> None:
    upload.state, upload.message = state, message.replace("\0", "")[:5000]
    upload.save(update_fields=["state", "message", "run"])
    default_storage.delete(upload.object_name)


@contextmanager
def _local_copy(name: str) -> Iterator[Path]:
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    if default_storage.size(name) > spare_bytes():
        raise InputError(NO_ROOM)
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=settings.DATA_DIR) as scratch:
        path = Path(scratch, "upload")
        with default_storage.open(name) as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        yield path
