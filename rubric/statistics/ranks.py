"""The ranks that each run could hold, given how few tasks there are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubric.statistics.resampling import CONFIDENCE, RESAMPLES, SEED, Clusters, cluster_totals

_TOLERANCE = 1e-6


@dataclass(frozen=True)
class RankRange:
    rank: int
    """By mean score, from 1. Ties share the better rank."""
    best: int
    worst: int


def rank_ranges(
    scores: Sequence[Sequence[float]], *, clusters: Clusters = None, confidence: float = CONFIDENCE
) -> list[RankRange]:
    """One range for each row of `scores` (a run's score on every task), all holding together.

    A run's best rank counts the runs that are surely better, and its worst leaves out those that
    are surely worse. "Surely" is a paired difference beyond what the largest of all pairs' reaches
    by chance, in a wild bootstrap that flips each cluster's sign. Flipping, unlike drawing with
    replacement, keeps its level when clusters are few or two runs differ on a handful of tasks.
    """
    if not len(scores):
        return []
    totals = cluster_totals(np.asarray(scores, dtype=float).T, clusters)
    if not np.isfinite(totals).all():
        raise ValueError("every run needs a score on every task")
    runs = totals.shape[1]
    gaps = totals.sum(axis=0)[:, None] - totals.sum(axis=0)
    flipped = np.random.default_rng(SEED).choice([-1.0, 1.0], (RESAMPLES, len(totals))) @ totals

    scales = np.zeros((runs, runs))
    largest = np.zeros(RESAMPLES)
    for run in range(runs - 1):
        norms = np.linalg.norm(totals[:, run, None] - totals[:, run + 1 :], axis=0)
        scale = np.divide(1, norms, out=np.zeros_like(norms), where=norms > _TOLERANCE)
        scales[run, run + 1 :] = scales[run + 1 :, run] = scale
        by_chance = np.abs(flipped[:, run, None] - flipped[:, run + 1 :]) * scale
        largest = np.maximum(largest, by_chance.max(axis=1))

    beats = gaps * scales > np.quantile(largest, confidence, method="higher") + _TOLERANCE
    return [
        RankRange(
            rank=1 + int((gaps[:, run] > _TOLERANCE).sum()),
            best=1 + int(beats[:, run].sum()),
            worst=runs - int(beats[run].sum()),
        )
        for run in range(runs)
    ]
