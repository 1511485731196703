"""Many episodes' diagnoses, summed up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Self

from egobench.assistant.diagnosis.errors import ERRORS
from egobench.assistant.diagnosis.results import (
    LEVEL_NAMES,
    LEVELS,
    PASS,
    SIGHT_WORDS,
    Cause,
    Diagnosis,
    Level,
    Sight,
    composite,
)
from egobench.message import Message


class Digest(Message):
    """All that a profile needs of one episode's diagnosis."""

    levels: dict[Level, float | None]
    failed: tuple[Level, ...]
    """The levels that some error is charged to."""
    kind: str | None
    cause: Cause | None
    sight: Sight | None

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> Self:
        error = diagnosis.first_error
        failed = {
            ERRORS[turn.error].level
            for turn in diagnosis.turns
            if turn.error in ERRORS and ERRORS[turn.error].grade < PASS
        }
        return cls(
            levels=diagnosis.levels,
            failed=tuple(sorted(failed)),
            kind=error.kind if error else None,
            cause=error.cause if error else None,
            sight=error.deciding_fact.sight if error and error.deciding_fact else None,
        )


class EpisodeGroup(Message):
    key: str
    title: str
    episodes: tuple[str, ...]


class LevelProfile(EpisodeGroup):
    """Its episodes are those with an error at this level."""

    mean: float | None
    """Over the episodes that test it."""


class DiagnosisProfile(Message):
    """Causes, errors and sights count each episode's first error, the commonest first."""

    episodes: int
    score: float | None
    levels: tuple[LevelProfile, ...]
    causes: tuple[EpisodeGroup, ...]
    errors: tuple[EpisodeGroup, ...]
    sights: tuple[EpisodeGroup, ...]

    def group(self, key: str) -> EpisodeGroup | None:
        groups = (*self.levels, *self.causes, *self.errors, *self.sights)
        return next((group for group in groups if group.key == key), None)


def cause_in_words(cause: str) -> str:
    return cause.replace("-", " ").capitalize()


def title_of(kind: str) -> str:
    """A worker one version ahead may know of more kinds."""
    return ERRORS[kind].title if kind in ERRORS else kind


def profile_of(digests: Mapping[str, Digest]) -> DiagnosisProfile:
    """`digests` are by the episodes' names or ids, which the groups then list."""
    means: dict[Level, float | None] = {}
    for level in LEVELS:
        grades = [grade for it in digests.values() if (grade := it.levels.get(level)) is not None]
        means[level] = fmean(grades) if grades else None
    named = digests.items()
    return DiagnosisProfile(
        episodes=len(digests),
        score=composite(means),
        levels=tuple(
            LevelProfile(
                key=level,
                title=LEVEL_NAMES[level],
                mean=means[level],
                episodes=tuple(name for name, it in named if level in it.failed),
            )
            for level in LEVELS
        ),
        causes=_groups(
            (name, it.cause, cause_in_words(it.cause)) for name, it in named if it.cause
        ),
        errors=_groups((name, it.kind, title_of(it.kind)) for name, it in named if it.kind),
        sights=_groups((name, it.sight, SIGHT_WORDS[it.sight]) for name, it in named if it.sight),
    )


def _groups(rows: Iterable[tuple[str, str, str]]) -> tuple[EpisodeGroup, ...]:
    groups = defaultdict(list)
    for name, key, title in rows:
        groups[key, title].append(name)
    commonest = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    return tuple(
        EpisodeGroup(key=key, title=title, episodes=tuple(names))
        for (key, title), names in commonest
    )
