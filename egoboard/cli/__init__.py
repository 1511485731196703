"""The `egoboard` command.

Each module here holds an `app`, and imports what is heavy (Django, MuJoCo, the vendors' SDKs)
inside its commands, so that `--help` answers at once.
"""

import errno
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from egoboard.cli import (
    admin,
    backup,
    bridge,
    client,
    data,
    diagnose,
    evaluate,
    release,
    runs,
    score,
    serve,
    sim,
    tasks,
    up,
    worker,
)
from egoboard.cli.output import EXIT_BAD_INPUT, EXIT_FAILED, CommandFailed, print_error
from egoboard.cli.repeats import NoRepeatedFlags
from egoboard.errors import MissingExtra, ServerUnreachable
from taskpacks.errors import InputError
from webapp.supervisor import stop_with_parent

app = typer.Typer(
    cls=NoRepeatedFlags,
    help="Closed-loop benchmarks for wearable AI assistants.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for commands in (up, worker, evaluate, diagnose, score, client, backup):
    app.add_typer(commands.app)
app.add_typer(sim.app, name="sim")
app.add_typer(tasks.app, name="tasks")
app.add_typer(data.app, name="data")
app.add_typer(release.app, name="release")
app.add_typer(runs.app, name="runs")
app.add_typer(serve.app, name="serve")
app.add_typer(bridge.app, name="bridge")
app.add_typer(admin.app, name="admin")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"egoboard {version('egoboard')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    stop_with_parent()
    try:
        app(prog_name="egoboard")
    except InputError as error:
        print_error(str(error))
        sys.exit(EXIT_BAD_INPUT)
    except (CommandFailed, MissingExtra, ServerUnreachable) as error:
        print_error(str(error))
        sys.exit(EXIT_FAILED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        print_error("The disk is full. Free some space, and run this again.")
        sys.exit(EXIT_FAILED)
