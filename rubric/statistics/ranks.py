"""The ranks that each run could hold, given how few tasks there are."""

from collections.abc import Sequence
from dataclasses import dataclass

from rubric.statistics.differences import standard_errors
from rubric.statistics.intervals import as_scores
from rubric.statistics.resampling import CONFIDENCE, Clusters
from rubric.statistics.student import critical_value

_TOLERANCE = 1e-9


@dataclass(frozen=True)
class RankRange:
    rank: int
    """By mean score, from 1. Ties share the better rank."""
    best: int
    worst: int


def rank_ranges(
    scores: Sequence[Sequence[float]], *, clusters: Clusters = None, confidence: float = CONFIDENCE
) -> list[RankRange]:
    """One range for each row of `scores` (a run's score on every slot), all holding together.

    A run's best rank counts the runs that are surely better, and its worst leaves out those that
    are surely worse. "Surely" is the test of `paired_difference`, with Bonferroni's correction for
    the number of pairs, so runs that a ranking separates differ in their comparison too.
    """
    if (runs := len(scores)) < 2:
        return [RankRange(1, 1, 1)] * runs
    values = as_scores(scores)
    gaps = values.mean(axis=1)[:, None] - values.mean(axis=1)
    errors, degrees = standard_errors(values, clusters)
    pairs = runs * (runs - 1) // 2
    beats = gaps > critical_value((1 - confidence) / pairs, degrees) * errors
    return [
        RankRange(rank=1 + int(ahead), best=1 + int(better), worst=runs - int(worse))
        for ahead, better, worse in zip(
            (gaps > _TOLERANCE).sum(axis=0), beats.sum(axis=0), beats.sum(axis=1), strict=True
        )
    ]
