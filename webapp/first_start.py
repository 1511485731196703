"""What each start makes sure of: our own suites, their baselines, and runs of this version."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import transaction

from egobench.assistant import scenarios
from egobench.tracks import TRACKS
from webapp.catalog.models import Suite
from webapp.catalog.services.importing import import_suite
from webapp.catalog.services.seeded import load_suite
from webapp.runs.services.baselines import start_baselines
from webapp.runs.services.upgrade import upgrade_runs

FIXED = "One short task of each category, to try an endpoint in minutes."
DRAWN = "Generated household tasks. Scores here don't compare with InteractiveBench's."
HARD = "For the best models: cluttered rooms, facts that take a close look, and a wearer who errs."


def prepare_boards() -> None:
    """All that must be done before the first request."""
    for generator in scenarios.SUITES.values():
        if suite := _stored(generator):
            _link(suite, generator)
        elif generator.fixed:
            with transaction.atomic():
                start_baselines(None, load_generated(generator).boards.get())
    upgrade_runs()


def load_drawn_suites() -> None:
    """These take a while, so `egoboard up` serves pages meanwhile."""
    if not settings.GENERATE_SUITES:
        return
    for generator in scenarios.SUITES.values():
        if not (generator.fixed or _stored(generator)):
            load_generated(generator)
    for track in TRACKS.values():
        for name, seeded in track.suites.items():
            if not Suite.objects.filter(generator=name).exists():
                load_suite(track, seeded)


def _stored(generator: scenarios.Suite) -> Suite | None:
    return Suite.objects.filter(name=generator.name).order_by("version").first()


def load_generated(generator: scenarios.Suite) -> Suite:
    with TemporaryDirectory() as folder:
        generator.write(Path(folder))
        return import_suite(
            None,
            Path(folder),
            title=generator.title,
            description=_description(generator),
            generator="" if generator.fixed else generator.name,
        ).suite


def _description(generator: scenarios.Suite) -> str:
    is_hard = all(scenario.hard for scenario in generator.scenarios)
    return FIXED if generator.fixed else HARD if is_hard else DRAWN


def _link(suite: Suite, generator: scenarios.Suite) -> None:
    """A stored suite gives draws if this version can fill each of its slots."""
    slots = set(suite.tasks.values_list("scenario", flat=True))
    is_drawn = not generator.fixed and slots <= {each.name for each in generator.scenarios}
    Suite.objects.filter(pk=suite.pk).update(generator=generator.name if is_drawn else "")
