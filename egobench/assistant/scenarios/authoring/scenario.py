"""A scenario is a function that fills in a draft. Its dice make each task a different one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from egobench.assistant.scenarios.authoring.criteria import Capability, Criteria
from egobench.assistant.scenarios.authoring.rng import Rng
from egobench.assistant.scenarios.authoring.scene import SceneBuilder
from egobench.assistant.scenarios.authoring.script import Script

Category = Literal["Guidance", "Planning", "Accessibility", "Decision", "Prevention", "Finding"]

FAMILIES: dict[Category, str] = {
    "Guidance": "GUIDE",
    "Planning": "ORCHESTRATE",
    "Accessibility": "NARRATE",
    "Decision": "ASK",
    "Prevention": "WATCH",
    "Finding": "FIND",
}
LEVELS = range(5)


@dataclass(frozen=True)
class Scenario:
    name: str
    category: Category
    capability: Capability
    """What it tests most. Each criterion has a tag of its own."""
    summary: str
    """True of every task that it makes, so it gives no answer away."""
    write: Callable[["Draft"], None]

    @property
    def family(self) -> str:
        return FAMILIES[self.category]

    def draft(self, seed: int | str, level: int) -> "Draft":
        draft = Draft(self, Rng(seed, self.name, level), level)
        self.write(draft)
        return draft


class Draft:
    def __init__(self, scenario: Scenario, dice: Rng, level: int) -> None:
        self.scenario = scenario
        self.level = level
        """From 0, the shortest and plainest, to 4."""
        self.task_id = f"{scenario.family}-{scenario.name}-{level + 1}{dice.below(16**5):05x}"
        self.layout_seed = dice.below(2**31)
        self.dice = dice
        self.stage = SceneBuilder(dice)
        self.script = Script(self.stage, blind=scenario.category == "Accessibility")
        self.marks = Criteria()
        self.answers = 1
        """How many answers are equally likely to someone who hears the task and sees nothing."""

    def by_level(self, *values: int) -> int:
        return values[self.level]


def scenario(
    category: Category, *, tests: Capability
) -> Callable[[Callable[[Draft], None]], Scenario]:
    """The function's name names the scenario, and its docstring is the task's summary."""

    def define(write: Callable[[Draft], None]) -> Scenario:
        summary = " ".join((write.__doc__ or "").split())
        return Scenario(write.__name__.replace("_", "-"), category, tests, summary, write)

    return define
