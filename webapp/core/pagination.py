"""Lists are paged as `{next, results}`."""

from typing import Any

from rest_framework import exceptions, pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response


class Pagination(pagination.PageNumberPagination):
    page_size = 200
    page_size_query_param = "page_size"
    max_page_size = 500

    def get_page_number(self, request: Request, paginator: Any) -> int:
        return _positive(request, "page", 1)

    def get_page_size(self, request: Request) -> int:
        return min(_positive(request, "page_size", self.page_size), self.max_page_size)

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.get_next_link(), "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": ["string", "null"], "format": "uri"}
        return {
            "type": "object",
            "required": ["next", "results"],
            "properties": {"next": link, "results": schema},
        }


def _positive(request: Request, name: str, default: int) -> int:
    asked = request.query_params.get(name, default)
    try:
        number: int = serializers.IntegerField(min_value=1).run_validation(asked)
    except exceptions.ValidationError as error:
        raise exceptions.ValidationError({name: error.detail}) from None
    return number
