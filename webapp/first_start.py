"""What a new install starts with: our own suites, and two baselines really playing."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction

from egobench.assistant import scenarios
from webapp.catalog.models import Board, Suite
from webapp.catalog.services.importing import import_suite
from webapp.runs.services.baselines import start_baselines


def load_smoke() -> None:
    if Suite.objects.filter(name="smoke").exists():
        return
    with TemporaryDirectory() as folder, transaction.atomic():
        scenarios.SMOKE.write(Path(folder))
        description = "One short task of each category, to try an endpoint in minutes."
        suite = import_suite(None, Path(folder), title="Smoke", description=description).suite
        start_baselines(None, Board.objects.get(suite=suite))


def load_home() -> None:
    if Suite.objects.filter(name="home").exists():
        return
    with TemporaryDirectory() as folder:
        scenarios.HOME.write(Path(folder))
        description = "Generated household tasks. Scores here don't compare with the paper's."
        import_suite(None, Path(folder), title="Home", description=description)
