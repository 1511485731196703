"""How often the intervals cover the truth, and how often equal runs are called different.

Run it with `python -m benchmarks.coverage [TRIALS]`. It takes a few minutes.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rubric.statistics import mean_interval, paired_difference, unpaired_difference

LEVELS = 5
RATES = (0, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 1)
CORRELATIONS = (0, 0.2, 0.4, 0.6)

Shape = tuple[int, ...]
Skill = Callable[[Generator, float, float, Shape], NDArray[np.float64]]
"""A run's chance in each scenario, given its pass rate and the correlation inside scenarios."""


def graded(random: Generator, rate: float, correlation: float, shape: Shape) -> NDArray[np.float64]:
    if not correlation or rate in (0, 1):
        return np.full(shape, rate)
    weight = 1 / correlation - 1
    return random.beta(rate * weight, (1 - rate) * weight, shape)


def all_or_nothing(
    random: Generator, rate: float, correlation: float, shape: Shape
) -> NDArray[np.float64]:
    return np.where(random.random(shape) < correlation, random.random(shape) < rate, rate)


@dataclass(frozen=True)
class Shares:
    covered: float
    difference_covered: float
    """Against a run that never passes, where the difference is at its most skewed."""
    false_positives: float
    unpaired_false_positives: float


def simulate(skill: Skill, scenarios: int, rate: float, correlation: float, trials: int) -> Shares:
    random = np.random.default_rng(0)
    chances = np.repeat(skill(random, rate, correlation, (trials, 2, scenarios)), LEVELS, axis=2)
    clusters = [scenario for scenario in range(scenarios) for _ in range(LEVELS)]
    outcomes = []
    for first, second in random.random(chances.shape) < chances:
        one, other = (mean_interval(run, clusters=clusters) for run in (first, second))
        lead = paired_difference(first, [0] * len(first), clusters=clusters).interval
        outcomes.append(
            (
                one.low <= rate <= one.high,
                lead.low <= rate <= lead.high,
                paired_difference(first, second, clusters=clusters).is_significant,
                unpaired_difference(first.mean(), one, second.mean(), other).is_significant,
            )
        )
    return Shares(*np.mean(outcomes, axis=0))


def main(trials: int) -> None:
    print(f"The worst of {len(RATES)} pass rates and two kinds of skill, {trials} trials each")
    print("scenarios  correlation  covered  difference covered  false positives  unpaired")
    for scenarios, correlation in product((24, 4), CORRELATIONS):
        cells = [
            simulate(skill, scenarios, rate, correlation, trials)
            for skill, rate in product((graded, all_or_nothing), RATES)
        ]
        print(
            f"{scenarios:9}  {correlation:11}  {min(c.covered for c in cells):7.1%}"
            f"  {min(c.difference_covered for c in cells):18.1%}"
            f"  {max(c.false_positives for c in cells):15.1%}"
            f"  {max(c.unpaired_false_positives for c in cells):8.1%}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 4000)
