"""Lists are paged as `{next, results}`."""

from typing import Any

from rest_framework import exceptions, pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response


class Pagination(pagination.PageNumberPagination):
    page_size = 200
    page_size_query_param = "page_size"
    max_page_size = 500
    last_page_strings = ()

    def get_page_size(self, request: Request) -> int:
        asked = request.query_params.get("page_size", self.page_size)
        try:
            size: int = serializers.IntegerField(min_value=1).run_validation(asked)
        except exceptions.ValidationError as error:
            raise exceptions.ValidationError({"page_size": error.detail}) from None
        return min(size, self.max_page_size)

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.get_next_link(), "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": ["string", "null"], "format": "uri"}
        return {
            "type": "object",
            "required": ["next", "results"],
            "properties": {"next": link, "results": schema},
        }
