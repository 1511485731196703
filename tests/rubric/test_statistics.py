"""Each method against an independent library, and its coverage by seeded simulation."""

from dataclasses import astuple

import krippendorff
import numpy as np
import pytest
from scipy import stats

from rubric.statistics import (
    RankRange,
    agreement,
    mcnemar_mid_p,
    mean_interval,
    paired_difference,
    rank_ranges,
    wilson_interval,
)

TRIALS = 400
# Nominal 95%, less two standard errors of the simulation.
LEAST_COVERAGE = 0.95 - 2 * (0.95 * 0.05 / TRIALS) ** 0.5


@pytest.fixture
def random():
    return np.random.default_rng(1)


def coverage(draw_interval, truth):
    intervals = (draw_interval() for _ in range(TRIALS))
    return np.mean([interval.low <= truth <= interval.high for interval in intervals])


def in_scenarios(random, scenarios, tasks_each, runs=1):
    """Passes at a rate of one half, where each run is good at some scenarios and bad at others."""
    skill = np.repeat(random.beta(0.5, 0.5, (runs, scenarios)), tasks_each, axis=1)
    return (random.random(skill.shape) < skill) * 1.0, np.repeat(range(scenarios), tasks_each)


@pytest.mark.parametrize(("passes", "total"), [(0, 20), (7, 20), (120, 120), (41, 120)])
def test_wilson_matches_scipy(passes, total):
    expected = stats.binomtest(passes, total).proportion_ci(method="wilson")
    assert astuple(wilson_interval(passes, total)) == pytest.approx(tuple(expected))


def test_on_passes_and_failures_the_mean_interval_is_jeffreys():
    expected = stats.beta(6.5, 14.5).interval(0.95)
    assert astuple(mean_interval([1] * 6 + [0] * 14)) == pytest.approx(expected, abs=0.015)


def test_scores_that_do_not_vary_still_leave_room_for_doubt():
    interval = mean_interval([0] * 20)
    assert interval.low == 0
    assert 0.1 < interval.high < 0.15


@pytest.mark.parametrize("tasks", [20, 120])
@pytest.mark.parametrize("chances", [(0.4, 0.3, 0.3), (0.9, 0.05, 0.05)])
def test_the_mean_interval_covers(random, tasks, chances):
    scores = (0, 0.5, 1)
    covered = coverage(
        lambda: mean_interval(random.choice(scores, tasks, p=chances)), np.dot(scores, chances)
    )
    assert LEAST_COVERAGE <= covered < 0.995


def test_tasks_of_one_scenario_must_be_resampled_together(random):
    def draw(clustered):
        (scores,), scenarios = in_scenarios(random, 20, 6)
        return mean_interval(scores, clusters=scenarios if clustered else None)

    assert coverage(lambda: draw(True), 0.5) >= LEAST_COVERAGE
    assert coverage(lambda: draw(False), 0.5) < 0.85


@pytest.mark.parametrize(("first", "second"), [(1, 7), (12, 5), (0, 1), (30, 31)])
def test_mid_p_matches_the_binomial(first, second):
    binomial, fewer = stats.binom(first + second, 0.5), min(first, second)
    assert mcnemar_mid_p(first, second) == pytest.approx(
        2 * binomial.cdf(fewer) - binomial.pmf(fewer)
    )


def test_equal_runs_do_not_differ():
    result = paired_difference([1, 0, 0.999999999999], [True, False, 1])
    assert (result.difference, result.first_better, result.second_better) == (0, 0, 0)
    assert result.p_value == mcnemar_mid_p(4, 4) == 1


def test_the_paired_interval_covers(random):
    def draw():
        ease = random.random(120)
        return paired_difference(
            random.random(120) < ease, random.random(120) < 0.8 * ease
        ).interval

    assert LEAST_COVERAGE <= coverage(draw, 0.1) < 0.995


def test_clear_gaps_give_single_ranks_and_ties_share_theirs():
    low, middle, high = [0] * 60, [1] * 30 + [0] * 30, [1] * 60
    assert rank_ranges([middle, high, low, middle]) == [
        RankRange(2, 2, 3),
        RankRange(1, 1, 1),
        RankRange(4, 4, 4),
        RankRange(2, 2, 3),
    ]


def test_a_few_tasks_separate_nobody():
    assert rank_ranges([[1] * 4, [0] * 4]) == [RankRange(1, 1, 2), RankRange(2, 1, 2)]


def test_all_rank_ranges_hold_together(random):
    rates = np.linspace(0.5, 0.3, 8)
    held = []
    for _ in range(TRIALS // 2):
        ranges = rank_ranges(random.random((8, 120)) < rates[:, None] * 2 * random.random(120))
        held.append(all(row.best <= rank <= row.worst for rank, row in enumerate(ranges, 1)))
    assert np.mean(held) >= LEAST_COVERAGE


def test_equal_runs_are_rarely_separated_even_with_few_scenarios(random):
    def all_tied(clustered):
        scores, scenarios = in_scenarios(random, 12, 5, runs=6)
        ranges = rank_ranges(scores, clusters=scenarios if clustered else None)
        return all(row.best == 1 for row in ranges)

    assert LEAST_COVERAGE <= np.mean([all_tied(True) for _ in range(TRIALS)]) < 0.995
    assert np.mean([all_tied(False) for _ in range(50)]) < 0.8


@pytest.mark.parametrize("level", ["nominal", "interval"])
def test_alpha_matches_the_krippendorff_package(random, level):
    truth = random.choice([0, 0.5, 1], 80)
    verdicts = np.where(random.random((3, 80)) < 0.7, truth, random.choice([0, 0.25, 1], (3, 80)))
    verdicts[random.random((3, 80)) < 0.3] = np.nan
    units = [unit[~np.isnan(unit)] for unit in verdicts.T]
    expected = krippendorff.alpha(reliability_data=verdicts, level_of_measurement=level)
    assert agreement(units, level=level).alpha == pytest.approx(expected)


def test_raw_agreement_and_prevalence_count_only_what_two_reviewers_judged():
    result = agreement([[True, True], [True, False], [True, True, True], [True, True], [False]])
    assert (result.units, result.raw, result.prevalence) == (4, 0.75, 8 / 9)


def test_alpha_is_undefined_without_variation():
    assert agreement([[1, 1], [1, 1]]).alpha is None
    assert agreement([[1]]).raw is None


@pytest.mark.parametrize(("prevalence", "error"), [(0.5, 0.1), (0.85, 0.03)])
def test_the_alpha_interval_covers(random, prevalence, error):
    def draw():
        truth = random.random((100, 1)) < prevalence
        return agreement(truth ^ (random.random((100, 2)) < error)).interval

    yes = prevalence * (1 - error) + (1 - prevalence) * error
    assert LEAST_COVERAGE <= coverage(draw, 1 - error * (1 - error) / (yes * (1 - yes))) < 0.995
