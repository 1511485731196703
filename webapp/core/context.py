"""What every template is given."""

from django.conf import settings
from django.http import HttpRequest


def addresses(request: HttpRequest) -> dict[str, str]:
    return {"public_url": settings.PUBLIC_URL, "source_url": settings.SOURCE_URL}
