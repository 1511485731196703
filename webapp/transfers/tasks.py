"""This app's work on the `web` queue."""

from typing import Any

from django.dispatch import receiver

from webapp.celery import app
from webapp.runs.signals import swept
from webapp.transfers.services.uploads import IMPORT_TASK, process_upload, revive_uploads


@app.task(name=IMPORT_TASK)
def import_upload(upload_id: str) -> None:
    process_upload(upload_id)


@receiver(swept)
def revive_on_sweep(**_: Any) -> None:
    revive_uploads()
