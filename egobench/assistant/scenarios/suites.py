"""The generated suites, by name. A draw is one of them, made from one seed."""

from dataclasses import dataclass
from pathlib import Path

from egobench.assistant.scenarios import home, home_hard
from egobench.assistant.scenarios.authoring import LEVELS, Draft, Scenario
from egobench.assistant.scenarios.compiler import compile_pack, rubric_entry
from rubric import Rubric
from taskpacks import InputError, pretty_json
from taskpacks.release import write_release

Seed = int | str


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    scenarios: tuple[Scenario, ...]
    levels: range = LEVELS
    """As drafts count them, from 0. Packs and people count from 1."""
    public_seed: Seed = 1
    fixed: bool = False
    """A fixed suite is for practice, and a board never draws it afresh."""

    def drafts(self, seed: Seed | None = None) -> list[Draft]:
        """One for each slot, which is a scenario and a level. No seed gives the public draw."""
        seed = self.public_seed if seed is None else seed
        return [scenario.draft(seed, level) for scenario in self.scenarios for level in self.levels]

    def write(self, directory: Path, seed: Seed | None = None) -> None:
        """Write a draw in InteractiveWorld's layout. The seed itself is written nowhere."""
        write_drafts(directory, self.name, self.drafts(seed))

    def scenario(self, name: str) -> Scenario:
        for scenario in self.scenarios:
            if scenario.name == name:
                return scenario
        names = ", ".join(scenario.name for scenario in self.scenarios)
        raise InputError(f"{self.name} has no scenario {name!r}. It has: {names}")


def write_drafts(directory: Path, name: str, drafts: list[Draft]) -> None:
    compiled = [(draft, compile_pack(draft)) for draft in drafts]
    rubric = Rubric.build(name, [rubric_entry(draft, pack) for draft, pack in compiled])
    write_release(
        directory, rubric=pretty_json(rubric.to_json()), packs=[pack for _, pack in compiled]
    )


SMOKE = Suite("smoke", "Smoke", home.SMOKE_SCENARIOS, LEVELS[:1], public_seed="smoke", fixed=True)
HOME = Suite("home", "Home", home.SCENARIOS)
HOME_HARD = Suite("home-hard", "Home, hard", home_hard.SCENARIOS)
SUITES = {suite.name: suite for suite in (SMOKE, HOME, HOME_HARD)}
