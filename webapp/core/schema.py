"""How routes describe themselves in the OpenAPI schema."""

from typing import Any

from drf_spectacular import openapi

ERRORS = {
    "400": "Bad input: a message under `detail`, or messages by field.",
    "401": "The token is missing, unknown or revoked.",
    "403": "You may not do this.",
    "404": "There is no such thing, or you may not see it.",
    "409": "The action doesn't fit the thing's present state. `detail` says why.",
}


class AutoSchema(openapi.AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        filters = getattr(self.view, "filters", None)
        return [filters] if filters and getattr(self.view, "action", None) == "list" else []


def add_error_responses(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Any route may give these, so no view repeats them."""
    content = {"application/json": {"schema": {"type": "object"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            for code, description in ERRORS.items():
                error = {"description": description, "content": content}
                operation["responses"].setdefault(code, error)
    return result
