"""Intervals for one run's figures, and for the difference between two runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from rubric.statistics.resampling import (
    CONFIDENCE,
    Clusters,
    Floats,
    Interval,
    central_interval,
    cluster_totals,
    reweighted_totals,
)


def wilson_interval(passes: int, total: int, *, confidence: float = CONFIDENCE) -> Interval:
    if not 0 <= passes <= total:
        raise ValueError(f"cannot pass {passes} of {total}")
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (passes + z * z / 2) / (total + z * z)
    spread = passes * (total - passes) / total if total else 0.0
    radius = z * math.sqrt(spread + z * z / 4) / (total + z * z)
    return Interval(
        0.0 if passes == 0 else centre - radius, 1.0 if passes == total else centre + radius
    )


def mean_interval(
    scores: Sequence[float], *, clusters: Clusters = None, confidence: float = CONFIDENCE
) -> Interval:
    """For the mean of scores from 0 to 1. On passes and failures it is Jeffreys' interval."""
    return _bounded_mean_interval(_as_scores(scores), 0.0, clusters, confidence)


@dataclass(frozen=True)
class PairedDifference:
    difference: float
    """The first run's mean less the second's."""
    interval: Interval
    first_better: int
    """The number of tasks on which the first run scored more."""
    second_better: int
    p_value: float
    """Mid-p McNemar on those two counts. On partial scores, that is a sign test."""


def paired_difference(
    first: Sequence[float],
    second: Sequence[float],
    *,
    clusters: Clusters = None,
    confidence: float = CONFIDENCE,
) -> PairedDifference:
    """Compare two runs' scores from 0 to 1 on the same tasks, in the same order."""
    if len(first) != len(second) or not len(first):
        raise ValueError("a paired difference needs both runs' scores on the same tasks")
    # Weights such as 0.333333333333 leave a perfect score a hair under 1.
    differences = np.round(_as_scores(first) - _as_scores(second), 9)
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    return PairedDifference(
        difference=float(differences.mean()),
        interval=_bounded_mean_interval(differences, -1.0, clusters, confidence),
        first_better=wins,
        second_better=losses,
        p_value=mcnemar_mid_p(wins, losses),
    )


def mcnemar_mid_p(first_only: int, second_only: int) -> float:
    """Two-sided, from the numbers of tasks that only one run or only the other passed."""
    total, fewer = first_only + second_only, min(first_only, second_only)
    tail = sum(math.comb(total, count) for count in range(fewer))
    return min(1.0, (2 * tail + math.comb(total, fewer)) / (1 << total))


def _as_scores(scores: Sequence[float]) -> Floats:
    values = np.asarray(scores, dtype=float)
    if not ((values >= 0) & (values <= 1)).all():
        raise ValueError("scores must be from 0 to 1")
    return values


def _bounded_mean_interval(
    values: Floats, lowest: float, clusters: Clusters, confidence: float
) -> Interval:
    if not len(values):
        return Interval(lowest, 1.0)
    totals = cluster_totals(np.column_stack([values, np.ones_like(values)]), clusters)
    size = len(values) / len(totals)
    extremes = np.array([[lowest * size, size], [size, size]])
    sums, counts = reweighted_totals(totals, extremes, [0.5, 0.5]).T
    return central_interval(sums / counts, float(values.mean()), confidence)
