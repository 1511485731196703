"""Intervals, rank ranges, paired differences and agreement between reviewers."""

from rubric.statistics.intervals import (
    PairedDifference,
    mcnemar_mid_p,
    mean_interval,
    paired_difference,
    wilson_interval,
)
from rubric.statistics.ranks import RankRange, rank_ranges
from rubric.statistics.reliability import Agreement, agreement
from rubric.statistics.resampling import Interval

__all__ = [
    "Agreement",
    "Interval",
    "PairedDifference",
    "RankRange",
    "agreement",
    "mcnemar_mid_p",
    "mean_interval",
    "paired_difference",
    "rank_ranges",
    "wilson_interval",
]
