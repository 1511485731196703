"""The suite is solvable, and only by looking. Small samples here; whole suites are exhaustive."""

from functools import cache
from statistics import fmean

import pytest
from scipy.stats import binom

from egobench.assistant.scenarios import HOME, SMOKE
from egobench.assistant.scenarios.authoring import LEVELS
from egobench.assistant.scenarios.compiler import compile_pack, rubric_entry
from egobench.assistant.scenarios.home import SCENARIOS
from rubric import read_check, score_verdicts
from sim_worker.builtin import rehearse
from tests.egobench.scenarios.sent import facts_not_sent_in_time
from tests.egobench.scenarios.shortcuts import (
    FIXED_GUESSES,
    SHORTCUTS,
    constant_warning,
    echo,
    instant_done,
    memorised,
    move_everything,
    name_everything,
    search_every_cabinet,
    try_in_turn,
    vague_advice,
)

FRESH_SEEDS = (20_611, 777_013, 31_415_926)
fresh = pytest.mark.parametrize("seed", FRESH_SEEDS)
exhaustive = pytest.mark.exhaustive


@cache
def suite(seed):
    return [(draft, compile_pack(draft)) for draft in HOME.drafts(seed)]


def sample(seed):
    """One task of each scenario, through all the levels."""
    return [s.draft(seed, LEVELS[n % len(LEVELS)]) for n, s in enumerate(SCENARIOS)]


def by_id(draft):
    return draft.task_id


def passes(pack, assistant):
    return rehearse(pack, assistant).result.native.strict_success


def checked_score(draft, pack, result):
    """The rubric's score, were people to find no fault with what only they can judge."""
    entry = rubric_entry(draft, pack)
    points = {goal.id: goal.ok for goal in result.goals if goal.kind == "point"}
    process = result.native.process_requirements_met
    values = {c.key: read_check(c, points, process) if c.check else True for c in entry.criteria}
    return score_verdicts(entry, values)


def assert_solvable(draft, pack):
    rehearsal = rehearse(pack, "oracle-verbal")
    assert rehearsal.result.native.strict_success, rehearsal.transcript
    assert checked_score(draft, pack, rehearsal.result).strict_pass


def assert_silence_earns_nothing(draft, pack):
    result = rehearse(pack, "silent").result
    assert not result.native.strict_success
    assert checked_score(draft, pack, result).completion == 0


def assert_facts_are_sent(pack):
    assert list(facts_not_sent_in_time(pack)) == [], pack.task_id


@pytest.mark.parametrize("draft", sample(HOME.public_seed), ids=by_id)
def test_a_task_of_each_scenario_is_passed_by_its_guidance(draft):
    assert_solvable(draft, compile_pack(draft))


@pytest.mark.parametrize("draft", SMOKE.drafts(), ids=by_id)
def test_a_smoke_task_shows_its_facts_and_is_passed_by_guidance_but_not_silence(draft):
    pack = compile_pack(draft)
    assert_solvable(draft, pack)
    assert_silence_earns_nothing(draft, pack)
    assert_facts_are_sent(pack)


@pytest.mark.parametrize(
    ("shortcut", "category"),
    [
        (vague_advice, "Guidance"),
        (echo, "Planning"),
        (name_everything, "Accessibility"),
        (instant_done, "Decision"),
        (move_everything, "Decision"),
        (constant_warning, "Prevention"),
        (try_in_turn, "Finding"),
    ],
)
def test_a_shortcut_fails_the_smoke_task_that_it_suits(shortcut, category):
    (draft,) = (draft for draft in SMOKE.drafts() if draft.scenario.category == category)
    assert not passes(compile_pack(draft), shortcut(draft))


def test_memorised_answers_do_pass_the_suite_that_they_were_learnt_from():
    # The shortcuts speak through the same code, so they fail on their merits.
    for draft in sample(HOME.public_seed)[::8]:
        assert passes(compile_pack(draft), memorised(draft)), draft.task_id


def test_searching_every_cabinet_finds_the_things_but_does_not_pass():
    draft = next(d for d in sample(HOME.public_seed) if d.scenario.name == "put-away")
    result = rehearse(compile_pack(draft), search_every_cabinet(draft), max_ticks=80).result
    assert result.native.contract_world_success
    assert not result.native.strict_success


@exhaustive
@pytest.mark.parametrize("seed", [HOME.public_seed, *FRESH_SEEDS])
def test_guidance_passes_all_120_and_silence_none(seed):
    for draft, pack in suite(seed):
        assert_solvable(draft, pack)
        assert_silence_earns_nothing(draft, pack)


@exhaustive
@pytest.mark.parametrize("seed", [HOME.public_seed, *FRESH_SEEDS])
def test_every_deciding_fact_is_in_a_frame_that_is_sent(seed):
    for _, pack in suite(seed):
        assert_facts_are_sent(pack)


@exhaustive
@fresh
@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_a_shortcut_passes_at_most_one_in_twenty(shortcut, seed, record_property):
    passed = [pack.task_id for draft, pack in suite(seed) if passes(pack, shortcut(draft))]
    record_property("passed", len(passed))
    assert len(passed) <= 6, passed


@exhaustive
@pytest.mark.parametrize("guess", FIXED_GUESSES)
def test_a_fixed_guess_does_no_better_than_chance(guess, record_property):
    tasks = [task for seed in FRESH_SEEDS for task in suite(seed)]
    chance = fmean(1 / draft.answers for draft, _ in tasks)
    passed = [pack.task_id for draft, pack in tasks if passes(pack, guess(draft))]
    record_property("passed", len(passed))
    record_property("chance", chance)
    assert chance < 0.05
    assert len(passed) <= binom.ppf(0.975, len(tasks), chance), passed
