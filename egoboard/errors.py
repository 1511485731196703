"""What the Python API raises, besides `taskpacks.InputError` for what it is given."""


class EvaluationFailed(Exception):
    """The evaluation could not be played. The text says what to fix."""


class ServerUnreachable(Exception):
    """A server gave no answer, or failed. It is worth trying again."""


class MissingExtra(ImportError):
    """An integration's library is not installed."""

    def __init__(self, extra: str) -> None:
        super().__init__(
            f"This needs the `{extra}` extra. In Egoboard's environment: "
            f'pip install "egoboard[{extra}]"'
        )
