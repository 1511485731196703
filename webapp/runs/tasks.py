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
from webapp.core.repeats import forget_old_receipts
from webapp.runs import signals
from webapp.runs.models import Attempt, Run
from webapp.runs.services import cleanup, diagnosing
from webapp.runs.services.notify import MAIL_TASK
from webapp.runs.services.sweep import LONGEST_GAP, sweep

logger = logging.getLogger(__name__)

CLEAR_FILES_EVERY_S = 6 * 3600
DIAGNOSE_FOR_S = 5
"""Of each round of the sweeper, so that a backlog leaves the queue and the CPU to others."""
CLOCK_SETTLES_S = 3600
"""No file is deleted for its age this soon after the clock has jumped: it may yet be put right."""


@app.task(name=MAIL_TASK, autoretry_for=(OSError,), retry_backoff=30, max_retries=5)
def mail_owner(run_id: str) -> None:
    run = Run.objects.select_related("owner", "board").get(pk=run_id)
    if settings.MAIL_IS_SET_UP and run.owner and run.owner.email:
        subject = f"[Egoboard] {' '.join(run.name.split())} is {run.state}"
        body = render_to_string("runs/mail.txt", {"run": run, "site": settings.PUBLIC_URL})
        send_mail(subject, body, None, [run.owner.email])


@app.task(name="runs.clear_abandoned_files")
def clear_files() -> None:
    logger.info("Deleted %d abandoned files", cleanup.clear_abandoned_files())
    logger.info("Deleted %d old frames", cleanup.clear_old_frames())


@app.task(name="runs.clear_deleted_runs_files")
def clear_deleted_runs_files(run_id: str) -> None:
    cleanup.clear_deleted_runs_files(Attempt.objects.filter(job__run_id=run_id))


@app.task(name="runs.diagnose_stored")
def diagnose_stored() -> None:
    diagnosing.diagnose_stored(DIAGNOSE_FOR_S)


def ask_for_diagnoses() -> None:
    if diagnosing.undiagnosed().exists() and cache.add("diagnosing", True, 1.5 * DIAGNOSE_FOR_S):
        diagnose_stored.delay()


@worker_ready.connect
def start_sweeper(**_: Any) -> None:
    """A thread rather than a scheduled message: the sweeper is what mends a failed broker."""
    threading.Thread(target=_sweep_for_ever, name="sweeper", daemon=True).start()


def _sweep_for_ever() -> None:
    clock_trusted_at, swept_at = 0.0, time.time()
    while True:
        time.sleep(settings.SWEEP_SECONDS)
        if time.time() - swept_at > LONGEST_GAP.total_seconds():
            clock_trusted_at = time.monotonic() + CLOCK_SETTLES_S
        swept_at = time.time()
        try:
            sweep()
            forget_old_receipts()
            if settings.ALIVE_FILE:
                settings.ALIVE_FILE.touch()
            ask_for_diagnoses()
            is_trusted = time.monotonic() >= clock_trusted_at
            if is_trusted and cache.add("cleared-abandoned-files", True, CLEAR_FILES_EVERY_S):
                clear_files.delay()
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
        signals.swept.send_robust(Run)
        close_old_connections()
