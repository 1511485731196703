import json

import pytest

from egobench.assistant.factory import make_episode
from egobench.assistant.oracle import broken_for_good, can_be_saved, oracle_reply
from sim_worker.builtin import rehearse
from taskpacks import InputError, parse_taskpack
from tests.egobench.assistant.acting import commands_of, saying
from tests.egobench.assistant.packs import pack_text

MOVE = "Put the red mug on the table."
NEIGHBOUR = {"meant": "[Grab] <red_mug> (1)", "does": "[Grab] <blue_mug> (1)"}
ON_TABLE = "[PutOn] <red_mug> (1) <table> (1)"


def fallible(wearer, **changes):
    document = json.loads(pack_text(**{"ticks": 30, **changes}))
    document["runtime"]["wearer"] = wearer
    return parse_taskpack(json.dumps(document).encode(), source="pack")


def after(task, *replies):
    episode = make_episode(task, render=False)
    episode.reset()
    for reply in replies:
        episode.step(reply)
    return episode


def test_a_wearer_who_takes_the_neighbour_carries_on_and_reports_nothing_amiss():
    played = rehearse(fallible({"slips": [NEIGHBOUR]}), saying(MOVE, t2="$done$"))
    assert commands_of(played.events) == ["Grab blue_mug", "PutOn blue_mug table"]
    clean = rehearse(fallible({}), saying(MOVE, t2="$done$"))
    assert [it.heard for it in played.updates] == [it.heard for it in clean.updates]
    assert not played.result.native.strict_success and clean.result.native.strict_success


def test_the_oracle_stops_a_slip_as_soon_as_it_shows():
    played = rehearse(fallible({"slips": [NEIGHBOUR]}), "oracle-verbal")
    assert commands_of(played.events) == [
        *("Grab blue_mug", "PutOn blue_mug counter"),
        *("Grab red_mug", "PutOn red_mug table"),
    ]
    assert played.result.native.strict_success


def test_a_skipped_step_is_reported_done_and_the_oracle_asks_again():
    skip = {"meant": "[Open] <fridge> (1)", "does": "[Walk] <fridge> (1)", "say": "It's open."}
    task = fallible(
        {"slips": [skip]},
        goals=[("open", "fridge", "fridge")],
        oracle="Open fridge",
        dialogue=[(0, "Open the fridge.")],
    )
    played = rehearse(task, "oracle-verbal")
    assert commands_of(played.events) == ["Walk fridge", "Open fridge"]
    assert played.updates[1].heard == ("It's open.",) and played.result.native.strict_success


def test_a_slip_itself_breaks_no_rule_of_the_assistants():
    wrong = "[PutInside] <red_mug> (1) <sink> (1)"
    task = fallible(
        {"slips": [{"meant": ON_TABLE, "does": wrong}]},
        completion_contract={"forbidden_successful_commands": [wrong]},
    )
    assert can_be_saved(after(task, MOVE, "$silent$"))
    told_to = after(task, "Put the red mug in the sink.", "$silent$")
    assert broken_for_good(told_to).startswith("Must not") and oracle_reply(told_to) == "$done$"


def test_an_interjection_follows_the_nth_of_its_commands_once():
    looks = ["[LookAt] <red_mug> (1)", "[LookAt] <blue_mug> (1)"]
    task = fallible({"interjections": [{"after": looks, "occurrence": 2, "say": "Oh, wait."}]})
    replies = [f"Look at the {colour} mug." for colour in ("blue", "red", "blue")]
    heard = [it.heard for it in after(task, *replies).conversation.updates[1:]]
    assert ["Oh, wait." in lines for lines in heard] == [False, True, False]


def test_past_the_budget_the_wearer_refuses_and_nothing_is_shown():
    budget = {"commands": ["[LookAt] <red_mug> (1)"], "count": 1, "refusal": "No time."}
    episode = after(fallible({"budget": budget}), *["Look at the red mug."] * 2)
    assert episode.update.moments == ("No time.",)
    assert can_be_saved(episode)


def test_a_task_is_lost_when_too_few_ticks_are_left():
    task = fallible({}, ticks=4)
    assert can_be_saved(after(task, "$silent$"))
    assert not can_be_saved(after(task, "$silent$", "$silent$"))


def test_a_slip_that_would_change_what_is_in_hand_is_refused():
    with pytest.raises(InputError, match="a Grab can only slip into another Grab"):
        fallible({"slips": [{"meant": "[Grab] <red_mug> (1)", "does": "[Wait]"}]})
