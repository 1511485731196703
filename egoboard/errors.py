"""What the Python API raises, besides `taskpacks.InputError` for what it is given."""

import shlex
import sys
from importlib.metadata import requires


class EvaluationFailed(Exception):
    """The evaluation could not be played. The text says what to fix."""


class ServerUnreachable(Exception):
    """A server gave no answer, or failed. It is worth trying again."""


class MissingExtra(ImportError):
    """An integration's library is not installed."""

    def __init__(self, extra: str) -> None:
        # Its own packages, since a registry's "egoboard" would not be this one.
        lines = (line.partition(";") for line in requires("egoboard") or ())
        packages = [name.strip() for name, _, marker in lines if f"'{extra}'" in marker]
        command = shlex.join([sys.executable, "-m", "pip", "install", *packages])
        super().__init__(f"This needs the `{extra}` extra. To add it: {command}")
