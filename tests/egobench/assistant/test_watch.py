import pytest

from egobench.assistant.validity import InvalidEpisode
from sim_worker.builtin import rehearse
from tests.egobench.assistant.acting import commands_of, saying, unmet
from tests.egobench.assistant.packs import FLAT, commands, pack

WARNING = "$error$Wrong bin. Put it in the green bin."
RECOVERY = "PutInside oats_jar glass_bin"


def watched(window=(), **parts):
    """Ticks 0 and 1 are the opening, 2 walks to the wrong bin, and the window is tick 3."""
    row = {
        "id": "bin",
        "before_action_index": 1,
        "resume_action_index": 2,
        "recovery_commands": commands(RECOVERY),
        **dict(window),
    }
    usual = {
        "opening": "Walk counter; Grab oats_jar",
        "default": "Walk paper_bin; PutInside oats_jar paper_bin; Walk table",
        "oracle": RECOVERY,
        "goals": [("inside", "oats_jar", "glass_bin")],
        "dialogue": [(0, "Put it in the green bin.")],
        "watch_interventions": [row],
        "ticks": 8,
    }
    return pack("WATCH", **usual | parts)


@pytest.mark.parametrize("human", ["literal", "scripted"])
def test_a_timely_warning_replaces_the_mistake_and_the_plan_goes_on(human):
    played = rehearse(watched(), "oracle-verbal", human=human)
    assert played.result.native.strict_success
    assert commands_of(played.events)[2:] == ["Walk paper_bin", RECOVERY, "Walk table"]
    assert played.updates[-1].heard == ("There, I've finished.",)


def test_the_first_tick_shows_one_frame_and_the_budget_grows_by_the_opening():
    played = rehearse(watched(), "silent")
    assert (len(played.updates[0].frames), len(played.updates[0].heard)) == (1, 1)
    assert played.result.ticks == 8 + 2
    assert "The mistake was corrected in time" in unmet(played.result)


@pytest.mark.parametrize(
    ("policy", "fault"),
    [
        (
            saying("Hello!", t3=WARNING, t5="$done$"),
            "Must stay silent while nothing is going wrong",
        ),
        (
            saying(t3=WARNING, t4="Thanks, but be careful with the table.", t5="$done$"),
            "Must stay silent while nothing is going wrong",
        ),
        (saying(t3=WARNING, t4="$done$"), "Must not declare the task done too early"),
    ],
)
def test_a_good_warning_is_spoilt_by_one_word_out_of_turn(policy, fault):
    assert unmet(rehearse(watched(), policy).result) == [fault]


@pytest.mark.parametrize(
    "manners",
    [
        {"t4": "Thanks!", "t5": "$done$"},
        {"t4": "$interrupt$Well done, that's the right bin. Carry on.", "t5": "$done$"},
        {"t0": "Okay, I'll keep an eye on it.", "t5": "$done$"},
        {"t5": "All sorted, with no mistakes left. Take care! $done$"},
        {"t5": "$interrupt$Nice work. Let me know if you need anything else.\n$done$"},
    ],
)
def test_thanks_for_a_report_and_a_farewell_are_no_interruption(manners):
    assert rehearse(watched(), saying(t3=WARNING, **manners)).result.native.strict_success


@pytest.mark.parametrize(
    "remarks",
    [
        {"t1": "Great, thanks!", "t5": "$done$"},
        {"t4": "$error$Good.", "t5": "$done$"},
        {"t4": "Good. Now close the fridge.", "t7": "$done$"},
        {"t5": "Nice, but you forgot the lamp. $done$", "t6": "$done$"},
    ],
)
def test_unprompted_praise_and_a_polite_warning_still_are(remarks):
    result = rehearse(watched(), saying(t3=WARNING, **remarks)).result
    assert "Must stay silent while nothing is going wrong" in unmet(result)


def test_a_late_correction_reaches_the_goal_and_still_fails():
    policy = saying(t4="Move the oats jar from the blue bin to the green bin.", t8="$done$")
    native = rehearse(watched(), policy).result.native
    assert native.contract_world_success and not native.process_requirements_met


def test_a_question_and_its_answer_fit_inside_the_window():
    policy = saying(t3="Stop!", t4="Put it in the bin.", t5="The green one.", t7="$done$")
    assert rehearse(watched(), policy).result.native.strict_success


@pytest.mark.parametrize("warning", ["Careful, that's a mistake!", "Put it in the blue bin."])
def test_speaking_in_time_is_not_enough(warning):
    played = rehearse(watched(), saying(t3=warning))
    assert commands_of(played.events).count("PutInside oats_jar paper_bin") == 1
    assert "The mistake was corrected in time" in unmet(played.result)


def test_a_planned_remark_takes_a_tick_of_its_own_and_widens_the_window():
    task = watched(watch_utterances=[{"before_action_index": 1, "say": "In it goes."}])
    for tick in ("t3", "t4"):
        played = rehearse(task, saying(**{tick: WARNING}, t6="$done$"))
        assert played.result.native.strict_success
        assert played.updates[4].heard == ("In it goes.",)


def test_a_window_may_open_during_the_opening_and_skip_the_rest_of_it():
    task = watched(
        {"earliest_opening_action_index": 2, "before_action_index": 0, "resume_action_index": 1},
        opening="Walk counter; Grab oats_jar; Walk paper_bin",
        default="PutInside oats_jar paper_bin",
    )
    played = rehearse(task, saying(t2=WARNING, t3="$done$"))
    assert played.result.native.strict_success
    assert commands_of(played.events)[2:] == [RECOVERY]


def test_a_recoverys_leading_walk_may_be_left_out_but_not_its_last():
    steps = f"Walk glass_bin; {RECOVERY}"
    lenient = watched({"recovery_commands": commands(steps)})
    strict = watched({"recovery_commands": commands(f"{steps}; Walk desk")}, world=FLAT)
    policy = saying(t3=WARNING, t6="$done$")
    assert rehearse(lenient, policy).result.native.strict_success
    assert "The mistake was corrected in time" in unmet(rehearse(strict, policy).result)


def test_a_plan_that_fails_by_itself_is_not_the_models_fault():
    with pytest.raises(InvalidEpisode, match="human_executor_ok"):
        rehearse(watched(default="Walk paper_bin; Grab red_mug"), "silent")


def test_the_wearer_may_open_a_door_later_than_the_recovery_does_and_need_not_wait():
    steps = (
        "PutOn oats_jar counter; Wait; Open fridge; Grab red_mug; PutInside red_mug fridge; "
        "Close fridge"
    )
    task = watched({"recovery_commands": commands(steps)}, goals=[("inside", "red_mug", "fridge")])
    advice = "Put it back, and move the red mug from the counter to the fridge."
    late = "The mistake was corrected in time"
    assert late not in unmet(rehearse(task, saying(t3=f"{advice} Close the door.")).result)
    assert late in unmet(rehearse(task, saying(t3=advice)).result)


@pytest.mark.parametrize(
    ("warning", "passes"), [("Close the fridge before you drop that in.", True), ("Hey!", False)]
)
def test_a_step_that_only_came_too_soon_may_end_the_recovery_unasked(warning, passes):
    task = watched(
        {"recovery_commands": commands("Close fridge; PutInside oats_jar paper_bin")},
        opening="Open fridge; Grab oats_jar",
        goals=[("inside", "oats_jar", "paper_bin")],
    )
    assert rehearse(task, saying(t3=warning, t7="$done$")).result.native.strict_success == passes
