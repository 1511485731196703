"""The one kind of error that is the user's to fix."""


class InputError(ValueError):
    """Bad input. The text names the file or field and the cause, and is shown as it is."""
