"""Intervals for one run's figures."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from rubric.statistics.resampling import CONFIDENCE, Clusters, Floats, Interval, cluster_totals

IMAGINED_SPREAD = 0.5
"""The sum of squares of two imagined clusters, one passed whole and one failed whole."""


def mean_interval(
    scores: Sequence[float], *, clusters: Clusters = None, confidence: float = CONFIDENCE
) -> Interval:
    """The interval for a pass rate, or for the mean of any scores from 0 to 1.

    `clusters` gives each score's scenario. This is Agresti and Coull's interval on the number of
    independent passes and failures that the scores are worth, which is one for each cluster if
    clusters pass or fail whole. On passes and failures with no clusters, it is theirs exactly.
    """
    values = as_scores(scores)
    if not len(values):
        return Interval(0.0, 1.0)
    mean, z = float(values.mean()), NormalDist().inv_cdf((1 + confidence) / 2)
    size = _effective_size(values, clusters) + z * z
    centre = mean + (0.5 - mean) * z * z / size
    radius = z * math.sqrt(centre * (1 - centre) / size)
    return Interval(max(0.0, centre - radius), min(1.0, centre + radius))


def wilson_interval(passes: int, total: int, *, confidence: float = CONFIDENCE) -> Interval:
    """The interval for a share of independent trials. Tasks of one scenario are not such."""
    if not 0 <= passes <= total:
        raise ValueError(f"cannot pass {passes} of {total}")
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    centre = (passes + z * z / 2) / (total + z * z)
    spread = passes * (total - passes) / total if total else 0.0
    radius = z * math.sqrt(spread + z * z / 4) / (total + z * z)
    return Interval(
        0.0 if passes == 0 else centre - radius, 1.0 if passes == total else centre + radius
    )


def as_scores(scores: Sequence[float] | Sequence[Sequence[float]]) -> Floats:
    values = np.asarray(scores, dtype=float)
    if not ((values >= 0) & (values <= 1)).all():
        raise ValueError("scores must be from 0 to 1")
    return values


def _effective_size(values: Floats, clusters: Clusters) -> float:
    mean = float(values.mean())
    totals = cluster_totals(np.column_stack([values - mean, np.ones_like(values)]), clusters)
    count = len(totals)
    if count == 1:
        return 1.0
    residuals, sizes = (totals * count / len(values)).T
    # Clusters that happen to agree with each other count no more than independent tasks would.
    spread = max(
        float(residuals @ residuals) * count / (count - 1),
        float(values.var()) * count**2 / len(values),
    )
    weight = float(sizes @ sizes)
    # The imagined clusters keep a sample that barely varies from looking precise.
    share = (spread + IMAGINED_SPREAD) / (mean * (1 - mean) * weight + IMAGINED_SPREAD)
    return count**2 / weight / min(1.0, share)
