"""`egoboard submit`, `status` and `leaderboard`: a client of any Egoboard server."""

import typer

from egoboard.cli.client.leaderboard import leaderboard
from egoboard.cli.client.status import status
from egoboard.cli.client.submit import submit
from egoboard.cli.help import SectionedHelp

app = typer.Typer()
app.command(cls=SectionedHelp)(submit)
app.command()(status)
app.command()(leaderboard)
