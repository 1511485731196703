"""Each method against an independent library, and its coverage by seeded simulation."""

from dataclasses import astuple

import krippendorff
import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import CORRELATIONS, RATES, all_or_nothing, graded, simulate
from rubric.statistics import (
    RankRange,
    agreement,
    mean_interval,
    paired_difference,
    rank_ranges,
    unpaired_difference,
    wilson_interval,
)
from rubric.statistics.student import critical_value, two_sided_tail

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


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 24, 119, 120])
def test_students_t_matches_scipy(degrees):
    for t in (0, 0.5, -2, 6):
        expected = 2 * stats.t.sf(abs(t), degrees)
        assert two_sided_tail(t, degrees) == pytest.approx(expected, abs=1e-12)
    for tail in (0.05, 1e-7):
        assert critical_value(tail, degrees) == pytest.approx(stats.t.isf(tail / 2, degrees))


def test_on_independent_passes_the_interval_is_agresti_and_coulls():
    assert astuple(mean_interval([1] * 6 + [0] * 14)) == pytest.approx((0.1432, 0.5213), abs=1e-4)


@pytest.mark.parametrize("passed", [0, 3, 24])
def test_scenarios_that_pass_or_fail_whole_count_once_each(passed):
    scores = [1] * passed + [0] * (24 - passed)
    fivefold = mean_interval(np.repeat(scores, 5), clusters=np.repeat(range(24), 5))
    assert astuple(fivefold) == pytest.approx(astuple(mean_interval(scores)))
    assert fivefold.high - fivefold.low > 0.1


def test_independent_tasks_in_scenarios_lose_little_precision(random):
    scenarios = np.repeat(range(24), 5)
    intervals = [mean_interval(random.random(120) < 0.5, clusters=scenarios) for _ in range(100)]
    assert np.mean([each.high - each.low for each in intervals]) < 1.2 * 0.176  # Wilson's width


def holds_its_level(*case, trials):
    shares = simulate(*case, trials)
    assert min(shares.covered, shares.difference_covered) >= 0.93, shares
    assert max(shares.false_positives, shares.unpaired_false_positives) <= 0.06, shares


@pytest.mark.parametrize(
    ("scenarios", "rate", "correlation"),
    [(24, 0.05, 0), (24, 0.5, 0.4), (24, 0.8, 0.6), (4, 0.2, 0.6), (4, 0.5, 0.4)],
)
def test_figures_by_scenario_hold_their_level(scenarios, rate, correlation):
    holds_its_level(graded, scenarios, rate, correlation, trials=1000)


@pytest.mark.exhaustive
@pytest.mark.parametrize("skill", [graded, all_or_nothing])
@pytest.mark.parametrize("scenarios", [24, 4])
@pytest.mark.parametrize("correlation", CORRELATIONS)
def test_they_hold_it_at_every_pass_rate(skill, scenarios, correlation):
    for rate in RATES:
        holds_its_level(skill, scenarios, rate, correlation, trials=4000)


@pytest.mark.parametrize("tasks", [20, 120])
@pytest.mark.parametrize("chances", [(0.4, 0.3, 0.3), (0.9, 0.05, 0.05)])
def test_the_mean_interval_covers(random, tasks, chances):
    scores = (0, 0.5, 1)
    covered = coverage(
        lambda: mean_interval(random.choice(scores, tasks, p=chances)), np.dot(scores, chances)
    )
    assert covered >= LEAST_COVERAGE


def test_tasks_of_one_scenario_must_be_counted_together(random):
    def draw(clustered):
        (scores,), scenarios = in_scenarios(random, 20, 6)
        return mean_interval(scores, clusters=scenarios if clustered else None)

    assert coverage(lambda: draw(True), 0.5) >= LEAST_COVERAGE
    assert coverage(lambda: draw(False), 0.5) < 0.85


def test_the_p_value_the_interval_and_the_ranks_agree(random):
    verdicts = set()
    for _ in range(200):
        (first, second), scenarios = in_scenarios(random, 24, 5, runs=2)
        second *= np.repeat(random.random(24) < 0.6, 5)
        paired = paired_difference(first, second, clusters=scenarios)
        ranks = rank_ranges([first, second], clusters=scenarios)
        assert paired.is_significant == (paired.p_value < 0.05) == (ranks[0].best == ranks[0].worst)
        one, other = (mean_interval(run, clusters=scenarios) for run in (first, second))
        unpaired = unpaired_difference(first.mean(), one, second.mean(), other)
        assert unpaired.is_significant == (unpaired.p_value < 0.05)
        verdicts.add((paired.is_significant, unpaired.is_significant))
    assert {(True, True), (False, False)} <= verdicts


def test_the_unpaired_difference_matches_newcombes_example():
    result = unpaired_difference(56 / 70, wilson_interval(56, 70), 48 / 80, wilson_interval(48, 80))
    assert astuple(result.interval) == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_equal_runs_do_not_differ():
    result = paired_difference([1, 0, 0.999999999999], [True, False, 1])
    assert (result.difference, result.first_better, result.second_better) == (0, 0, 0)
    assert result.p_value == 1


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
    assert rank_ranges([[1] * 3, [0] * 3]) == [RankRange(1, 1, 2), RankRange(2, 1, 2)]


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

    assert np.mean([all_tied(True) for _ in range(TRIALS)]) >= LEAST_COVERAGE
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
