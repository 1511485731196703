"""`egoboard submit`, `status` and `leaderboard`: a client of any Egoboard server."""

import typer

from egoboard.cli.client.leaderboard import leaderboard
from egoboard.cli.client.status import status
from egoboard.cli.client.submit import submit

app = typer.Typer()
for command in (submit, status, leaderboard):
    app.command()(command)
