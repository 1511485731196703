"""From reviewers' readings to a value for each criterion, or to what is still open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adjudication.machine import MachineReading
from rubric import TaskRubric, Value


@dataclass(frozen=True)
class Reading:
    """What one reviewer made of the criteria put to them. An optional one may be left out."""

    asked: frozenset[str]
    values: Mapping[str, bool | float]
    cant_tell: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Consensus:
    values: dict[str, Value]
    undecided: list[str]
    """Keys that need another round, in the rubric's order."""


def find_consensus(
    rubric: TaskRubric,
    first: Sequence[Reading],
    later: Sequence[Reading],
    machine: MachineReading | None,
) -> Consensus:
    """First readings decide what they agree on. A later one decides all that it answers."""
    values: dict[str, Value] = {}
    undecided = set()
    for criterion in rubric.criteria:
        key = criterion.key
        given = {reading.values[key] for reading in first if key in reading.values}
        if len(given) > 1 or any(key in reading.cant_tell for reading in first):
            undecided.add(key)
        values[key] = None if key in undecided else next(iter(given), None)

    settled: set[str] = set()
    for reading in later:
        values |= reading.values
        settled |= reading.asked - reading.cant_tell
    if machine:
        undecided |= machine.objections(values)
    return Consensus(values, [key for key in values if key in undecided - settled])
