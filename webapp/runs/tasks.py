"""This app's work on the `web` queue."""

import logging
import threading
import time
from typing import Any

from celery.signals import worker_ready
from django.conf import settings
from django.core.cache import cache
from django.core.mail import send_mail
from django.db import close_old_connections
from django.template.loader import render_to_string

from webapp.celery import app
from webapp.runs import signals
from webapp.runs.models import Run
from webapp.runs.services.cleanup import clear_abandoned_files
from webapp.runs.services.notify import MAIL_TASK
from webapp.runs.services.sweep import sweep

logger = logging.getLogger(__name__)

CLEAR_FILES_EVERY_S = 6 * 3600


@app.task(name=MAIL_TASK, autoretry_for=(OSError,), retry_backoff=30, max_retries=5)
def mail_owner(run_id: str) -> None:
    run = Run.objects.select_related("owner", "board").get(pk=run_id)
    if settings.MAIL_IS_SET_UP and run.owner and run.owner.email:
        subject = f"[Egoboard] {' '.join(run.name.split())} is {run.state}"
        body = render_to_string("runs/mail.txt", {"run": run, "site": settings.PUBLIC_URL})
        send_mail(subject, body, None, [run.owner.email])


@app.task(name="runs.clear_abandoned_files")
def clear_files() -> None:
    logger.info("Deleted %d abandoned files", clear_abandoned_files())


@worker_ready.connect
def start_sweeper(**_: Any) -> None:
    """A thread rather than a scheduled message: the sweeper is what mends a failed broker."""
    threading.Thread(target=_sweep_for_ever, name="sweeper", daemon=True).start()


def _sweep_for_ever() -> None:
    while True:
        time.sleep(settings.SWEEP_SECONDS)
        try:
            sweep()
            if settings.ALIVE_FILE:
                settings.ALIVE_FILE.touch()
            if cache.add("cleared-abandoned-files", True, CLEAR_FILES_EVERY_S):
                clear_files.delay()
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
        signals.swept.send_robust(Run)
        close_old_connections()
