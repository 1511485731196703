"""How commands speak: results on stdout, everything else on stderr."""

import json

import typer

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, ensure_ascii=False))


def print_error(message: str) -> None:
    typer.echo(f"error: {message}", err=True)
