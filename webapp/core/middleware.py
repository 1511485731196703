"""What happens around every view."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware

from webapp.core.streaming import file_response

Handler = Callable[[HttpRequest], HttpResponseBase]


class StaticFiles(WhiteNoiseMiddleware):  # type: ignore[misc]
    serve = staticmethod(file_response)


def content_security_policy(get_response: Handler) -> Handler:
    """No inline script or style, and nothing from elsewhere."""
    media = "'self' blob: data:"
    policy = (
        f"default-src 'self'; img-src {media}; media-src {media}; object-src 'none'; "
        "base-uri 'none'; frame-ancestors 'none'"
    )

    def add_policy(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", policy)
        return response

    return add_policy
