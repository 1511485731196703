"""What the bootstraps share. Each is seeded, so the same data always gives the same figures."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
RESAMPLES = 2000
SEED = 0

Floats = NDArray[np.float64]
Clusters = Sequence[Hashable] | None
"""A label for each observation. Those that share one are resampled together."""


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


def cluster_totals(rows: Floats, clusters: Clusters) -> Floats:
    """Add up the rows of each cluster."""
    if clusters is None:
        return rows
    if len(clusters) != len(rows):
        raise ValueError(f"{len(rows)} observations need as many clusters, not {len(clusters)}")
    numbers = {label: number for number, label in enumerate(dict.fromkeys(clusters))}
    totals = np.zeros((len(numbers), *rows.shape[1:]))
    np.add.at(totals, [numbers[label] for label in clusters], rows)
    return totals


def reweighted_totals(
    rows: Floats, copies: Floats, extremes: Floats, extreme_weights: Sequence[float]
) -> Floats:
    """Column totals under Rubin's Bayesian bootstrap, one row for each resample.

    Each row was observed `copies` times. `extremes` are imagined observations of less than unit
    weight. Without them, a sample that happens not to vary would get an interval of no width.
    """
    # Equal rows are drawn as one, since a sum of k exponential weights is gamma(k).
    distinct, codes = np.unique(rows, axis=0, return_inverse=True)
    shapes = np.concatenate([np.bincount(codes.ravel(), copies), extreme_weights])
    weights = np.random.default_rng(SEED).standard_gamma(shapes, (RESAMPLES, len(shapes)))
    totals: Floats = weights @ np.vstack([distinct, extremes])
    return totals


def central_interval(draws: Floats, estimate: float, confidence: float) -> Interval:
    low, high = np.quantile(draws, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Interval(min(float(low), estimate), max(float(high), estimate))
