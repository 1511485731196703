"""Where episodes of one task, or of one scenario and level, part ways."""

from collections.abc import Sequence
from dataclasses import dataclass

from egobench.assistant.diagnosis.results import Diagnosis, Turn


@dataclass(frozen=True)
class Branch:
    """What one episode did at that point."""

    tick: int
    step: int
    error: str | None
    """None if it went on well."""


@dataclass(frozen=True)
class Parting:
    steps_done: int
    """How many of the oracle's steps lay behind them."""
    branches: list[Branch | None]
    """In the episodes' order. None for one that never came so far."""


def parting_of(diagnoses: Sequence[Diagnosis]) -> Parting | None:
    """The first point of the task at which some make an error and others do not, or another.

    Points are counted in the oracle's steps, as neither ticks nor draws are the same across runs.
    """
    ways = [_way(diagnosis) for diagnosis in diagnoses]
    for done in sorted({done for way in ways for done, turn in way if turn.error}):
        branches = [_branch(way, done) for way in ways]
        if len({branch and branch.error for branch in branches}) > 1:
            return Parting(done, branches)
    return None


def _way(diagnosis: Diagnosis) -> list[tuple[int, Turn]]:
    """Each turn, with the most steps that had been done before it."""
    way, done = [], 0
    for turn in diagnosis.turns:
        way.append((done, turn))
        if diagnosis.to_go is not None and turn.to_go is not None:
            done = max(done, diagnosis.to_go - turn.to_go)
    return way


def _branch(way: Sequence[tuple[int, Turn]], steps_done: int) -> Branch | None:
    errors = (turn for done, turn in way if done == steps_done and turn.error)
    later = [turn for done, turn in way if done >= steps_done and not turn.error]
    advances = (turn for turn in later if turn.outcome == "advance")
    turn = next(errors, None) or next(advances, later[-1] if later else None)
    return Branch(turn.tick, turn.step, turn.error) if turn else None
