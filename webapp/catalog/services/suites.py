"""Freezing tasks into a suite."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Max
from django.utils.text import slugify

from webapp.accounts.access import Actor
from webapp.accounts.audit import log
from webapp.catalog.models import Suite, SuiteTask, Task


def create_suite(actor: Actor, title: str, tasks: Sequence[Task], **fields: Any) -> Suite:
    """A suite of the same title becomes its earlier version."""
    name = slugify(title)[:60] or "suite"
    latest = Suite.objects.filter(name=name).aggregate(Max("version"))["version__max"]
    suite = Suite.objects.create(
        name=name, version=(latest or 0) + 1, title=title, publisher=actor, **fields
    )
    SuiteTask.objects.bulk_create(
        SuiteTask(suite=suite, task=task, position=position) for position, task in enumerate(tasks)
    )
    log(actor, "published", suite, f"{len(tasks)} tasks, {suite.digest}")
    return suite
