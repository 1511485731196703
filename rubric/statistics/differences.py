"""The difference between two runs. Its interval, p-value and verdict come from one statistic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from rubric.statistics.intervals import as_scores
from rubric.statistics.resampling import CONFIDENCE, Clusters, Floats, Interval, cluster_totals
from rubric.statistics.student import critical_value, two_sided_tail


@dataclass(frozen=True)
class Difference:
    difference: float
    """The first run's mean less the second's."""
    interval: Interval
    p_value: float
    """Two-sided. It is under 1 - confidence exactly when the interval leaves out 0."""
    first_better: int | None = None
    """The number of tasks on which the first run scored more. None if they were not paired."""
    second_better: int | None = None

    @property
    def is_significant(self) -> bool:
        return self.interval.low > 0 or self.interval.high < 0


def paired_difference(
    first: Sequence[float],
    second: Sequence[float],
    *,
    clusters: Clusters = None,
    confidence: float = CONFIDENCE,
) -> Difference:
    """Compare two runs' scores from 0 to 1 on the same slots, in the same order.

    This is a paired t test on the clusters, with the errors of `standard_errors`.
    """
    if len(first) != len(second) or not len(first):
        raise ValueError("a paired difference needs both runs' scores on the same tasks")
    scores = as_scores([first, second])
    # Weights such as 0.333333333333 leave a perfect score a hair under 1.
    differences = np.round(scores[0] - scores[1], 9)
    errors, degrees = standard_errors(scores, clusters)
    mean, error = float(differences.mean()), float(errors[0, 1])
    radius = critical_value(1 - confidence, degrees) * error
    return Difference(
        difference=mean,
        interval=Interval(max(-1.0, mean - radius), min(1.0, mean + radius)),
        p_value=two_sided_tail(mean / error, degrees),
        first_better=int((differences > 0).sum()),
        second_better=int((differences < 0).sum()),
    )


def unpaired_difference(
    first: float, first_interval: Interval, second: float, second_interval: Interval
) -> Difference:
    """Compare two means from their 95% intervals alone, by Newcombe's square-and-add method."""
    mean = first - second
    below = math.hypot(first - first_interval.low, second_interval.high - second)
    above = math.hypot(first_interval.high - first, second - second_interval.low)
    normal = NormalDist()
    z = mean and normal.inv_cdf((1 + CONFIDENCE) / 2) * abs(mean) / (below if mean > 0 else above)
    return Difference(mean, Interval(mean - below, mean + above), 2 * normal.cdf(-z))


def standard_errors(scores: Floats, clusters: Clusters) -> tuple[Floats, int]:
    """The error of the difference of each pair of rows, and its degrees of freedom.

    One cluster is imagined, on which the two differ by 1 more than their mean difference. Without
    it, runs that happen to differ alike everywhere would get an interval of no width.
    """
    totals = cluster_totals((scores - scores.mean(axis=1, keepdims=True)).T, clusters)
    count = len(totals)
    residuals = totals * count / scores.shape[1]
    products = residuals.T @ residuals
    squares = products.diagonal()
    return np.sqrt(squares[:, None] + squares - 2 * products + 1) / count, count
