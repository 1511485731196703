"""Values from a query string, made safe to look up. One that can't match is left out."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest

ModelT = TypeVar("ModelT", bound=Model)
LONGEST_TEXT = 1000


def uuids_in(values: Iterable[str]) -> list[UUID]:
    found = []
    for value in values:
        with suppress(ValueError):
            found.append(UUID(value))
    return found


def numbers_in(values: Iterable[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 18]


def text_of(request: HttpRequest, name: str) -> str:
    return searchable(request.GET.get(name, ""))


def searchable(text: str) -> str:
    # PostgreSQL refuses NUL in a query, and SQLite a very long pattern.
    return text.replace("\0", "").strip()[:LONGEST_TEXT]


def page_of(request: HttpRequest, rows: QuerySet[ModelT], size: int = 50) -> Page[ModelT]:
    return Paginator(rows, size).get_page(request.GET.get("page"))
