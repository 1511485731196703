"""The generated suites: `smoke` and `home`."""

from collections.abc import Iterable
from pathlib import Path

from egobench.assistant.scenarios.authoring import LEVELS, Draft
from egobench.assistant.scenarios.compiler import compile_pack, rubric_entry
from egobench.assistant.scenarios.home import SCENARIOS, SMOKE_SCENARIOS
from rubric import Rubric
from taskpacks import pretty_json
from taskpacks.release import write_release

HOME_SEED = 1
"""The seed of the public `home` suite."""


def home_drafts(seed: int) -> list[Draft]:
    return [scenario.draft(seed, level) for scenario in SCENARIOS for level in LEVELS]


def smoke_drafts() -> list[Draft]:
    return [scenario.draft("smoke", LEVELS[0]) for scenario in SMOKE_SCENARIOS]


def write_home(directory: Path, seed: int = HOME_SEED) -> None:
    """Write 120 tasks in the release's layout. The seed itself is written nowhere."""
    _write(directory, "home", home_drafts(seed))


def write_smoke(directory: Path) -> None:
    """Write one short task of each category in the release's layout."""
    _write(directory, "smoke", smoke_drafts())


def _write(directory: Path, name: str, drafts: Iterable[Draft]) -> None:
    compiled = [(draft, compile_pack(draft)) for draft in drafts]
    rubric = Rubric.build(name, [rubric_entry(draft, pack) for draft, pack in compiled])
    write_release(
        directory, rubric=pretty_json(rubric.to_json()), packs=[pack for _, pack in compiled]
    )
