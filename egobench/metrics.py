"""A metric, and its estimate over some episodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from rubric.statistics import mean_interval, paired_difference


@dataclass(frozen=True)
class Figure:
    """A mean, and its 95% interval if the metric has one."""

    estimate: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    description: str
    low: float = 0.0
    high: float = 1.0
    higher_is_better: bool = True
    interval: Literal["proportion", "paired"] | None = "proportion"
    """`paired` is for a difference of two scores from 0 to 1."""
    is_share: bool = True
    """It is shown in percent."""
    counts_voids: bool = True
    """A void episode counts as the worst value, so that failing on purpose gains nothing."""

    @property
    def worst(self) -> float:
        return self.low if self.higher_is_better else self.high

    def merit(self, value: float) -> float:
        """From 0 for the worst value to 1 for the best."""
        return abs(value - self.worst) / (self.high - self.low)

    def estimate(self, values: Sequence[float], clusters: Sequence[str]) -> Figure:
        """`clusters` gives each value's scenario."""
        if self.interval is None:
            return Figure(fmean(values))
        if self.interval == "proportion":
            interval = mean_interval(values, clusters=clusters)
        else:
            gains, losses = ([max(sign * value, 0) for value in values] for sign in (1, -1))
            interval = paired_difference(gains, losses, clusters=clusters).interval
        return Figure(fmean(values), interval.low, interval.high)

    def show(self, value: float) -> str:
        if not self.is_share:
            return f"{value:.1f}"
        return f"{value * 100:{'+' if self.low < 0 else ''}.1f}".replace("-", "−")
