"""What all of the API's routes share."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import exceptions, pagination, serializers, status, views
from rest_framework.response import Response

from taskpacks.errors import InputError
from webapp.core.errors import Refusal


class Pagination(pagination.PageNumberPagination):
    page_size = 200
    page_size_query_param = "page_size"
    max_page_size = 500

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.get_next_link(), "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["next", "results"],
            "properties": {"next": link, "results": schema},
        }


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Services raise the same errors for pages and for the API."""
    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT)
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    return views.exception_handler(error, context)
