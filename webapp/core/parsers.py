"""A request's JSON, under the same limits as a file's."""

from typing import IO, Any

from rest_framework.parsers import JSONParser

from taskpacks import parse_json


class StrictJson(JSONParser):
    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        return parse_json(stream.read(), source="The body")
