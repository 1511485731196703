"""Thumbnails, drawn on the `web` queue when someone first looks for them."""

import logging
import os
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from taskpacks import InputError
from webapp.catalog.models import Task
from webapp.celery import app

logger = logging.getLogger(__name__)

SECONDS_EACH = 3


def ask_for_thumbnails(tasks: Iterable[Task]) -> None:
    """At most one batch in a while, so that visitors can't fill the queue."""
    missing = [task.pk for task in tasks if task.playable and not task.thumbnail]
    try:
        if missing and cache.add("drawing-thumbnails", True, SECONDS_EACH * len(missing)):
            draw_thumbnails.delay(missing)
    except Exception as error:
        logger.warning("No thumbnails for now: %r", error)


@app.task(name="gallery.draw_thumbnails")
def draw_thumbnails(task_ids: list[int]) -> None:
    from webapp.gallery.drawing import draw_thumbnail

    # A graphics driver's crash must not end this worker, and episodes go first.
    with ProcessPoolExecutor(1, get_context("spawn"), os.nice, (19,)) as child:
        for task in Task.objects.filter(pk__in=task_ids, thumbnail="").order_by("pk"):
            assert task.pack is not None
            try:
                jpeg = child.submit(draw_thumbnail, task.pack).result()
            except InputError as error:
                logger.warning("No thumbnail of %s: %s", task, error)
                continue
            name = default_storage.save(f"thumbnails/{task.pk}.jpg", ContentFile(jpeg))
            Task.objects.filter(pk=task.pk).update(thumbnail=name)
