"""Pages that keep themselves current through htmx."""

import hashlib
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def render_polled(
    request: HttpRequest, template: str, context: dict[str, Any], *, depends_on: object
) -> HttpResponse:
    """Answer a poll with 204 while nothing has changed, so that focus and typing survive."""
    version = hashlib.sha256(repr(depends_on).encode()).hexdigest()[:16]
    if request.headers.get("Page-Version") == version:
        return HttpResponse(status=204)
    return render(request, template, context | {"page_version": version})
