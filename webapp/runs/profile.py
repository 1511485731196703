"""Where a run is strong and where it fails."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from webapp.runs.models import Episode, FirstError
from webapp.runs.scores import ScoredEpisode
from webapp.runs.summary import Tally

LENGTHS = ((4, "1 to 4 steps"), (9, "5 to 9 steps"), (19, "10 to 19 steps"))
LONGEST = "20 or more steps"


@dataclass(frozen=True)
class Group:
    name: str
    tally: Tally


@dataclass(frozen=True)
class Profile:
    capabilities: list[Group]
    lengths: list[Group]
    first_errors: dict[str, int]
    steps_over_oracle: float | None
    """The median, over passed episodes, of the Human's actions divided by the oracle's."""


def capability_of(episode: Episode) -> str:
    words = episode.task.capability.rpartition(".")[2].replace("_", " ").capitalize()
    return re.sub(r"(?i)\bocr\b", "OCR", words)


def length_of(episode: Episode) -> str:
    if (steps := episode.task.oracle_steps) is None:
        return ""
    return next((label for most, label in LENGTHS if steps <= most), LONGEST)


def first_error_of(episode: Episode) -> str:
    return FirstError(episode.first_error).label if episode.first_error else ""


FACETS: dict[str, Callable[[Episode], str]] = {
    "category": lambda episode: episode.task.category,
    "level": lambda episode: str(episode.task.level),
    "capability": capability_of,
    "length": length_of,
    "error": first_error_of,
}
"""The ways to narrow a run's page to the episodes behind a number."""


def profile_of(rows: Sequence[ScoredEpisode]) -> Profile:
    by_length = sorted(rows, key=lambda row: row.episode.task.oracle_steps or 0)
    ratios = [
        row.episode.actions / row.episode.task.oracle_steps
        for row in rows
        if row.score and row.score.passed and row.episode.task.oracle_steps
    ]
    errors = Counter(first_error_of(row.episode) for row in rows if row.episode.first_error)
    return Profile(
        capabilities=sorted(_grouped(rows, capability_of), key=lambda group: group.name),
        lengths=_grouped(by_length, length_of),
        first_errors=dict(errors.most_common()),
        steps_over_oracle=median(ratios) if ratios else None,
    )


def _grouped(rows: Sequence[ScoredEpisode], label_of: Callable[[Episode], str]) -> list[Group]:
    groups = defaultdict(list)
    for row in rows:
        if (result := row.result) and (label := label_of(row.episode)):
            groups[label].append(result)
    if not any(row.score for row in rows):
        return []
    return [Group(label, Tally.of(results)) for label, results in groups.items()]
