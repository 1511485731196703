from copy import deepcopy
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egobench.assistant.diagnosis.results import LEVELS, Grade, Turn
from egobench.assistant.diagnosis.rewards import checked_weights, turn_rewards
from egobench.assistant.replies import DONE, SILENT
from taskpacks import InputError
from tests.egobench.assistant.diagnosis.tasks import MILK, MUG, MUG_BACK, played, two_chores

DETOURS = {
    "stalling": (SILENT, "Lovely."),
    "looping": ("Look at the sink.", "Look at the sink."),
    "opening and closing": ("Open the fridge.", "Close the fridge."),
    "undoing and redoing": (MUG_BACK, MUG),
}


@pytest.fixture(scope="module")
def half_way():
    return played(two_chores(), MUG)


def returns(game, *replies):
    game = deepcopy(game)
    for reply in replies:
        game.have_done(reply)
    return game.diagnoser.returns()


def test_the_oracle_earns_all_that_there_is(half_way):
    assert returns(half_way, MILK, DONE) == pytest.approx(dict.fromkeys(LEVELS, 1.5))


@pytest.mark.parametrize("detour", DETOURS.values(), ids=DETOURS)
def test_a_detour_costs_and_no_amount_of_it_is_worth_finishing(half_way, detour):
    """It holds on each level by itself, and so under any weights."""
    late, endless = returns(half_way, *detour, MILK, DONE), returns(half_way, *detour * 10)
    assert all(endless[it] < 0.5 and 1 <= late[it] <= 1.5 + 1e-9 for it in LEVELS)
    assert sum(late.values()) < 1.5 * len(LEVELS) - 1e-3


grades = st.dictionaries(
    st.sampled_from(LEVELS),
    st.sampled_from([Grade(grade=it, why="", steps=()) for it in (0, 0.4, 0.6, 1)]),
)


@given(st.lists(st.tuples(st.integers(0, 9), grades), min_size=1, max_size=12), st.integers(0, 6))
@settings(derandomize=True, max_examples=100, deadline=None)
def test_whatever_is_graded_a_pass_earns_at_least_1_and_a_failure_less_than_a_half(graded, steps):
    fixed = {"outcome": "maintain", "actions": (), "score": None, "unseen_facts": None}
    turns = [
        Turn(tick=n, step=n, to_go=to_go, levels=levels, wearer="idle", patience=1, **fixed)
        for n, (to_go, levels) in enumerate(graded)
    ]
    for passed, level in product((True, False), LEVELS):
        total = sum(it[level] for it in turn_rewards(turns, steps, len(turns), passed=passed))
        assert 1 - 1e-9 <= total <= 1.5 + 1e-9 if passed else total < 0.5


@pytest.mark.parametrize(
    "weights", [{}, {"L7": 1}, {"L1": -1}, {"L1": 0}, {"L1": float("nan")}, {"L1": "1"}, [1] * 6]
)
def test_weights_that_mean_nothing_are_refused(weights):
    with pytest.raises(InputError, match="weights"):
        checked_weights(weights)
