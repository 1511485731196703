from collections import Counter

import pytest

from egobench.assistant.scenarios import HOME
from egoboard.draws import generate_drafts
from taskpacks import InputError


def test_a_count_is_spread_over_the_chosen_slots_and_no_task_recurs():
    drafts = generate_drafts("home", 7, ["top-up"], [1, 2], count=5)
    assert len({draft.task_id for draft in drafts}) == 5
    assert {draft.scenario.name for draft in drafts} == {"top-up"}
    assert Counter(draft.level for draft in drafts) == {0: 3, 1: 2}


def test_no_seed_gives_the_public_draw():
    [draft] = generate_drafts("home", None, ["top-up"], [2], count=None)
    assert draft.task_id == HOME.scenario("top-up").draft(HOME.public_seed, 1).task_id


@pytest.mark.parametrize(
    ("suite", "scenarios", "levels", "cause"),
    [
        ("hom", [], [], "should be one of"),
        ("home", ["juggling"], [], "has no scenario"),
        ("home", [], [0], "has no level 0"),
    ],
)
def test_a_wrong_choice_is_named(suite, scenarios, levels, cause):
    with pytest.raises(InputError, match=cause):
        generate_drafts(suite, None, scenarios, levels, None)
