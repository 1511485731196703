"""How well reviewers agree."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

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


@dataclass(frozen=True)
class Agreement:
    units: int
    """How many things had two or more values. No others count."""
    raw: float | None = None
    """The share of pairs of values that are equal, averaged over units."""
    prevalence: float | None = None
    """The mean value: for yes and no, the share of yes."""
    alpha: float | None = None
    """Krippendorff's. None when all values are the same, since chance then explains them."""
    interval: Interval | None = None


def agreement(
    units: Sequence[Sequence[float]],
    *,
    level: Literal["nominal", "interval"] = "interval",
    clusters: Clusters = None,
    copies: Mapping[Hashable, int] | None = None,
    confidence: float = CONFIDENCE,
) -> Agreement:
    """`units` holds, for each thing judged, the values that its reviewers gave.

    On yes and no the two levels are equal; `interval` also counts partial credit as near or far.
    `copies` lets a cluster stand for that many equal ones.
    """
    kept = [index for index, unit in enumerate(units) if len(unit) > 1]
    if not kept:
        return Agreement(units=0)
    labels: list[Hashable] = [index if clusters is None else clusters[index] for index in kept]
    times = {label: copies[label] if copies else 1 for label in labels}
    weights = np.array([times[label] for label in labels])
    sizes = np.array([len(units[index]) for index in kept])
    given = np.array([value for index in kept for value in units[index]], dtype=float)
    values, codes = np.unique(given, return_inverse=True)
    counts = np.zeros((len(kept), len(values)))
    np.add.at(counts, (np.repeat(np.arange(len(kept)), sizes), codes), 1)
    equal_pairs = (counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1))
    raw = float(np.average(equal_pairs, weights=weights))
    prevalence = float(np.average(given, weights=np.repeat(weights, sizes)))
    if len(values) == 1:
        return Agreement(int(weights.sum()), raw, prevalence)

    distances = (values[:, None] - values) ** 2 if level == "interval" else 1 - np.eye(len(values))
    rows = _with_disagreement(counts, distances)
    alpha = float(_alpha(weights[None] @ rows, distances)[0])

    # Imagined pairs: one that disagrees as far as can be, and one that agrees at either end.
    pairs = np.zeros((3, len(values)))
    pairs[:, 0], pairs[:, -1] = (1, 2, 0), (1, 0, 2)
    resampled = reweighted_totals(
        cluster_totals(rows, labels),
        np.array(list(times.values())),
        _with_disagreement(pairs, distances),
        [0.5, 0.25, 0.25],
    )
    interval = central_interval(_alpha(resampled, distances), alpha, confidence)
    return Agreement(int(weights.sum()), raw, prevalence, alpha, interval)


def _with_disagreement(counts: Floats, distances: Floats) -> Floats:
    """Each unit's disagreement, then how often it was given each value."""
    within = ((counts @ distances) * counts).sum(axis=1) / (counts.sum(axis=1) - 1)
    return np.column_stack([within, counts])


def _alpha(totals: Floats, distances: Floats) -> Floats:
    by_chance = _with_disagreement(totals[:, 1:], distances)[:, 0]
    return np.clip(1 - totals[:, 0] / by_chance, -1, 1)
