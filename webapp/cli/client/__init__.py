"""`egoboard submit`, `status` and `leaderboard`: a client of any Egoboard server."""

import typer

from webapp.cli.client.leaderboard import leaderboard
from webapp.cli.client.status import status
from webapp.cli.client.submit import submit

app = typer.Typer()
for command in (submit, status, leaderboard):
    app.command()(command)
