"""Intervals, rank ranges, differences between runs and agreement between reviewers."""

from rubric.statistics.differences import Difference, paired_difference, unpaired_difference
from rubric.statistics.intervals import mean_interval, wilson_interval
from rubric.statistics.ranks import RankRange, rank_ranges
from rubric.statistics.reliability import Agreement, agreement
from rubric.statistics.resampling import Interval

__all__ = [
    "Agreement",
    "Difference",
    "Interval",
    "RankRange",
    "agreement",
    "mean_interval",
    "paired_difference",
    "rank_ranges",
    "unpaired_difference",
    "wilson_interval",
]
