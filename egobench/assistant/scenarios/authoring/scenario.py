"""A scenario is a function that fills in a draft. Its dice make each task a different one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from egobench.assistant.scenarios.authoring.actions import Act
from egobench.assistant.scenarios.authoring.criteria import Capability, Criteria
from egobench.assistant.scenarios.authoring.scene import Entity, SceneBuilder
from egobench.assistant.scenarios.authoring.script import Script
from egobench.assistant.scenarios.authoring.wearer import Wearer
from egobench.rng import Rng
from taskpacks.schema.world import Light

T = TypeVar("T")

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
Difficulty = Literal["looking", "clutter", "memory", "fallible", "planning", "restraint"]
_LIGHTS: tuple[tuple[Light, ...], ...] = (
    ("day",),
    ("day", "day", "evening"),
    ("day", "evening"),
    ("day", "evening", "dim"),
    ("evening", "dim"),
)


@dataclass(frozen=True)
class Choice:
    """One decision of a task, and what somebody who hasn't seen its facts could as well pick."""

    right: Entity
    among: tuple[Entity, ...]
    late: bool
    """Whether it can be settled only after the Assistant's first turn."""


@dataclass(frozen=True)
class Scenario:
    name: str
    category: Category
    capability: Capability
    """What it tests most. Each criterion has a tag of its own."""
    summary: str
    """True of every task that it makes, so it gives no answer away."""
    write: Callable[["Draft"], None]
    hard: tuple[Difficulty, ...] = ()
    """The ways in which it is hard. With any, it has a head camera and a lived-in world."""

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
        self.wearer = Wearer(self.script)
        self.light = dice.pick(_LIGHTS[level]) if scenario.hard else None
        self.choices: list[Choice] = []
        self.twists: dict[str, list[Act]] = {}
        """What a solver does that overlooks each twist, and gets all else right."""

    def by_level(self, *values: T) -> T:
        return values[self.level]

    def choice(self, right: Entity, among: Sequence[Entity], *, late: bool = False) -> None:
        """`among` includes the right one. The tests guess from it, as a blind player would."""
        assert right in among
        self.choices.append(Choice(right, tuple(among), late))
        self.answers *= len(among)

    def twist(self, name: str, picks: Mapping[Entity, Entity] | Sequence[Act]) -> None:
        """Call it last, with what is picked in place of each right thing, or with all the moves.

        Work that out by the task's own reckoning, less the twist. The tests see that it fails.
        """
        self.twists[name] = (
            [
                Act(act.verb, tuple(picks.get(it, it) for it in act.targets))
                for act in self.script.oracle
                if act.verb != "LookAt"
            ]
            if isinstance(picks, Mapping)
            else list(picks)
        )


def scenario(
    category: Category, *, tests: Capability, hard: Sequence[Difficulty] = ()
) -> Callable[[Callable[[Draft], None]], Scenario]:
    """The function's name names the scenario, and its docstring is the task's summary."""

    def define(write: Callable[[Draft], None]) -> Scenario:
        summary = " ".join((write.__doc__ or "").split())
        return Scenario(
            write.__name__.replace("_", "-"), category, tests, summary, write, tuple(hard)
        )

    return define
