"""Freezing tasks into a suite."""

from collections.abc import Sequence
from itertools import count
from typing import Any
from unicodedata import normalize

from django.db.models import Max
from django.utils.text import slugify

from webapp.accounts.access import Actor
from webapp.accounts.audit import log
from webapp.catalog.models import Suite, SuiteTask, Task


def create_suite(actor: Actor, title: str, tasks: Sequence[Task], **fields: Any) -> Suite:
    """A suite of the same title becomes its earlier version."""
    name = fields.get("generator") or _name_for(title)
    latest = Suite.objects.filter(name=name).aggregate(Max("version"))["version__max"]
    suite = Suite.objects.create(
        name=name, version=(latest or 0) + 1, title=title, publisher=actor, **fields
    )
    SuiteTask.objects.bulk_create(
        SuiteTask(suite=suite, task=task, position=position) for position, task in enumerate(tasks)
    )
    log(actor, "published", suite, f"{len(tasks)} tasks, {suite.digest}")
    return suite


def _name_for(title: str) -> str:
    """Different titles can have one slug: those without Latin letters have none at all."""
    known = list(Suite.objects.filter(version__gt=0).order_by("-pk").values_list("title", "name"))
    if same := [name for other, name in known if _folded(other) == _folded(title)]:
        return same[0]
    stem = slugify(title)[:50].strip("-_") or "suite"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if not Suite.objects.filter(name=name).exists())


def _folded(title: str) -> list[str]:
    return normalize("NFKC", title).casefold().split()
