"""How a service says no, besides `PermissionDenied` and a field's `ValidationError`."""

from taskpacks.errors import InputError


class Refusal(InputError):
    """The action doesn't fit the thing's present state. The text says why, to the user."""
