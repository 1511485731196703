"""Rewards for each level on each turn, which no detour can raise.

Half a point is paid out as the task nears its end, each step once. At most half a point is taken
away for grades that fall short. A strict success earns 1 more. So an episode that finishes earns
at least 1, one that does not earns less than a half, and a wasted turn can only cost.
"""

import math
from collections.abc import Mapping, Sequence

from egobench.assistant.diagnosis.results import LEVELS, Level, Turn
from taskpacks import InputError

SHAPING = 0.5
Rewards = dict[Level, float]


def checked_weights(weights: Mapping[str, float] | None) -> dict[Level, float]:
    """As shares of 1. By default those of the composite; a level that is left out weighs 0."""
    if weights is None:
        weights = {level: k for k, level in enumerate(LEVELS, 1)}
    if not isinstance(weights, Mapping) or not set(weights) <= set(LEVELS):
        raise InputError('weights: should map levels "L1" to "L6" to numbers, as in {"L1": 1}')
    values = list(weights.values())
    if not all(isinstance(it, int | float) and 0 <= it < math.inf for it in values):
        raise InputError("weights: should be numbers from 0 up")
    if not 0 < sum(values) < math.inf:
        raise InputError("weights: at least one level must weigh more than 0")
    return {level: weights.get(level, 0) / sum(values) for level in LEVELS}


def turn_rewards(turns: Sequence[Turn], steps: int, budget: int, *, passed: bool) -> list[Rewards]:
    """`steps` is how many the oracle had to go at the start, and `budget` the ticks allowed."""
    rewards: list[Rewards] = []
    # The last share is kept for a pass, as a goal that is met must also be called.
    fewest, shares = steps, steps + 1
    for turn in turns:
        wins = passed and turn is turns[-1]
        to_go = -1 if wins else min(fewest, fewest if turn.to_go is None else turn.to_go)
        earned, fewest = (fewest - to_go) / shares, to_go
        shortfall = {level: 1 - it.grade for level, it in turn.levels.items()}
        rewards.append(
            {it: SHAPING * (earned - shortfall.get(it, 0) / budget) + wins for it in LEVELS}
        )
    return rewards


def weighted(rewards: Mapping[Level, float], weights: Mapping[Level, float]) -> float:
    return sum(weights[level] * rewards[level] for level in LEVELS)
