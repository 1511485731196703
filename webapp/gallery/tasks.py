"""Thumbnails, drawn on the `web` queue when someone first looks for them."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context

from django.core.cache import cache
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from webapp.catalog.models import Task
from webapp.celery import app

logger = logging.getLogger(__name__)

SECONDS_EACH = 3
PATIENCE_S = 90
ASK_AGAIN_AFTER_S = 3600
_DEADLINES = "thumbnail-deadlines"


def ask_for_thumbnails(tasks: Iterable[Task]) -> list[int]:
    """The tasks whose thumbnails are on their way. One that is overdue is tried again in an hour.

    An embedded install's processes share no cache, so the queue can't report a failure here.
    """
    missing = [task.pk for task in tasks if task.playable and not task.thumbnail]
    try:
        return _ask(missing) if missing else []
    except Exception as error:
        logger.warning("No thumbnails for now: %r", error)
        return []


def _ask(missing: list[int]) -> list[int]:
    now = time.time()
    known: dict[str, float] = cache.get(_DEADLINES, {})
    deadlines = {pk: due for pk, due in known.items() if now < due + ASK_AGAIN_AFTER_S}
    batch = [pk for pk in missing if str(pk) not in deadlines]
    # At most one batch in a while, so that visitors can't fill the queue.
    if batch and cache.add("drawing-thumbnails", True, seconds := SECONDS_EACH * len(batch)):
        deadlines |= dict.fromkeys(map(str, batch), now + seconds + PATIENCE_S)
        cache.set(_DEADLINES, deadlines, None)
        draw_thumbnails.delay(batch)
    return [pk for pk in missing if now <= deadlines.get(str(pk), now)]


@app.task(name="gallery.draw_thumbnails")
def draw_thumbnails(task_ids: list[int]) -> None:
    waiting = deque(Task.objects.filter(pk__in=task_ids, thumbnail="").order_by("pk"))
    while waiting:
        _draw_until_a_crash(waiting)


def _draw_until_a_crash(waiting: deque[Task]) -> None:
    from webapp.gallery.drawing import draw_thumbnail

    # A graphics driver's crash must not end this worker, and episodes go first.
    with ProcessPoolExecutor(1, get_context("spawn"), os.nice, (19,)) as child:
        while waiting:
            task = waiting.popleft()
            try:
                assert task.pack is not None
                jpeg = child.submit(draw_thumbnail, task.pack).result()
            except Exception as error:
                logger.warning("No thumbnail of %s: %s", task, error)
                if isinstance(error, BrokenProcessPool):
                    return
            else:
                name = default_storage.save(f"thumbnails/{task.pk}.jpg", ContentFile(jpeg))
                Task.objects.filter(pk=task.pk).update(thumbnail=name)
