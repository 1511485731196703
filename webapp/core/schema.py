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
BODY_ERRORS = {
    "411": "The body has no `Content-Length`.",
    "413": "The body is over the limit, which the answer gives.",
    "415": "The body's `Content-Type` is missing, or not one that this route reads.",
}
# These are refused before Django sees the request.
PLAIN_TEXT_ERRORS = ("411", "413")


class AutoSchema(openapi.AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        filters = getattr(self.view, "filters", None)
        return [filters] if filters and getattr(self.view, "action", None) == "list" else []


def described(text: str) -> dict[str, Any]:
    """A dataclass field's metadata, from which its serializer takes the schema's description."""
    return {"serializer_kwargs": {"help_text": text}}


def add_error_responses(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Any route may give these, so no view repeats them."""
    as_json = {"application/json": {"schema": {"type": "object"}}}
    as_text = {"text/plain": {"schema": {"type": "string"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            errors = ERRORS | BODY_ERRORS if "requestBody" in operation else ERRORS
            for code, description in errors.items():
                content = as_text if code in PLAIN_TEXT_ERRORS else as_json
                error = {"description": description, "content": content}
                operation["responses"].setdefault(code, error)
    return result
