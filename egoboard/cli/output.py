"""How commands speak: results on stdout, everything else on stderr."""

import json

import typer

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130


class CommandFailed(Exception):
    """The input was fine and the work failed. The text is shown as it is."""


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, ensure_ascii=False))


def print_error(message: str) -> None:
    typer.echo(f"error: {message}", err=True)
