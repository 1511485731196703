"""What a diagnosis says. It is stored and sent as it stands here."""

from collections.abc import Mapping
from typing import Literal, get_args

from egobench.message import Message

VERSION = 2
"""Raise it with any change to what an episode's diagnosis says. Stored ones are then redone."""

Level = Literal["L1", "L2", "L3", "L4", "L5", "L6"]
LEVELS: tuple[Level, ...] = get_args(Level)
LEVEL_NAMES: dict[Level, str] = {
    "L1": "Keeps what is achieved",
    "L2": "Takes in the wearer",
    "L3": "Moves the task on",
    "L4": "Says it clearly",
    "L5": "Looks, and speaks in time",
    "L6": "Keeps order, and stops",
}
FAIL, PARTIAL, PASS, EXCELLENT = 0.0, 0.4, 0.6, 1.0

Cause = Literal[
    "visual-grounding",
    "state-tracking",
    "reasoning",
    "planning",
    "executable-instruction",
    "timing",
]
Outcome = Literal["advance", "maintain", "degrade", "collapse"]
Sight = Literal["in_request", "dropped", "never_looked_at"]
SIGHT_WORDS: dict[Sight, str] = {
    "in_request": "The deciding fact was in the request",
    "dropped": "The deciding fact had dropped out of the request",
    "never_looked_at": "The deciding fact was never looked at",
}


class Grade(Message):
    grade: float
    """0, 0.4, 0.6 or 1, after the cap."""
    why: str
    steps: tuple[int, ...]


class DecidingFact(Message):
    sight: Sight
    statement: str


class Error(Message):
    tick: int
    step: int
    """The reply's own."""
    kind: str
    """A key of `ERRORS`."""
    level: Level
    cause: Cause
    why: str
    steps: tuple[int, ...]
    deciding_fact: DecidingFact | None = None
    better_reply: str | None = None
    """The oracle's raw reply in the same state. Only the first error has one."""


class Turn(Message):
    """One reply, what came of it, and the state in which it left the episode."""

    tick: int
    step: int
    outcome: Outcome
    actions: tuple[int, ...]
    """The steps of the actions that it caused, on this tick or later ones."""
    levels: dict[Level, Grade]
    """Only those that the turn tests."""
    score: float | None
    error: str | None = None
    """A key of `ERRORS`."""
    to_go: int | None
    """The oracle's steps that are left."""
    unseen_facts: int | None
    wearer: Literal["idle", "working", "asking"]
    patience: float
    """From 1 down to 0."""


class Stretch(Message):
    """Ticks in a row that did no harm and no good."""

    first_tick: int
    last_tick: int


class Diagnosis(Message):
    version: int = VERSION
    basis: Literal["world", "trace"]
    """The world's true state, or only the recorded words and actions."""
    levels: dict[Level, float | None]
    """The mean over the turns that test each. None if no turn does."""
    score: float | None
    to_go: int | None
    """The oracle's steps at the start."""
    turns: tuple[Turn, ...]
    first_error: Error | None
    lost_at_tick: int | None
    """The oracle could still pass before this tick's reply, and could not after it."""
    stretches: tuple[Stretch, ...]
    patience_out_at_tick: int | None
    missing: tuple[str, ...] = ()
    """What could not be worked out, and why."""


def composite(grades: Mapping[Level, float | None]) -> float | None:
    """Σ k·Lk / Σ k, over the levels that have a grade."""
    graded = [(LEVELS.index(level) + 1, it) for level, it in grades.items() if it is not None]
    return sum(k * it for k, it in graded) / sum(k for k, _ in graded) if graded else None


def capped(grades: Mapping[Level, Grade]) -> dict[Level, Grade]:
    """A level below a pass holds all those above it down to its own grade."""
    result: dict[Level, Grade] = {}
    cap: Level | None = None
    for level in sorted(grades):
        own = grades[level]
        if cap and own.grade > grades[cap].grade:
            own = Grade(grade=grades[cap].grade, why=f"Capped by {cap}", steps=grades[cap].steps)
        elif own.grade < PASS:
            cap = level
        result[level] = own
    return result
