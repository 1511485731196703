import pytest

from sim_worker.release_run import read_run
from tests.release_run.writer import RunWriter
from tests.rubric.entries import PIN

SPEECH = "$interrupt$Put the fridge on the shelf."
SIMULATOR, HUMAN, LEAK = "simulator_ok", "human_executor_ok", "no_material_human_leakage"
UNOPENED = {"score_baseline_captured": False}
WITHIN_REACH = [
    ([SIMULATOR], UNOPENED),
    ([SIMULATOR], {"action_retry_invalid": 1}),
    ([HUMAN], {"human_invalid_attempt_limit_exhausted": 1}),
    ([HUMAN, LEAK], {"human_ask_instruction_violations": 1}),
    ([LEAK], {"human_unseen_grab_blocks": 1}),
    ([HUMAN], {"watch_opening_mismatches": 1}),
    ([HUMAN], {"watch_default_mismatches": 2}),
    ([HUMAN], {"watch_planned_speech_mismatches": 1}),
    ([HUMAN], {"watch_planned_speech_repeats": 1}),
]


def failure(folder, reply, checks=(), counters=None, *, error="", before=(), control="model"):
    episode = RunWriter(folder, control=control).episode("WATCH-1", PIN)
    episode.transcript += before
    episode.request()
    episode.reply(reply)
    if error:
        episode.crash(error)
    else:
        episode.finish(success=False, failed_checks=checks, counters=counters)
    return read_run(folder).episodes["WATCH-1"].failure


def test_done_during_the_opening_is_the_models_failure(tmp_path):
    found = failure(tmp_path, "$done$", [SIMULATOR], UNOPENED)
    assert (found.fault, "$done$ before the opening" in found.message) == ("model", True)


@pytest.mark.parametrize(("checks", "counters"), WITHIN_REACH)
@pytest.mark.parametrize(("reply", "fault"), [(SPEECH, "model"), ("$silent$", "platform")])
def test_what_a_reply_can_cause_is_the_models_once_it_has_spoken(
    tmp_path, checks, counters, reply, fault
):
    assert failure(tmp_path, reply, checks, counters).fault == fault


@pytest.mark.parametrize(
    ("checks", "counters", "fault"),
    [
        ([SIMULATOR, "scene_setup_ok"], UNOPENED, "platform"),
        ([SIMULATOR], {}, "platform"),
        ([SIMULATOR, HUMAN], UNOPENED | {"human_http_fail": 1}, "human"),
        ([SIMULATOR, "assistant_transport_ok"], UNOPENED, "endpoint"),
        ([HUMAN], UNOPENED | {"watch_preassistant_recovery_chains_started": 1}, "platform"),
    ],
)
def test_an_episode_that_was_void_anyway_is_not_the_models(tmp_path, checks, counters, fault):
    assert failure(tmp_path, SPEECH, checks, counters).fault == fault


PLAN = {"interaction_private_plan": "[PutOn] <mug> (1) <shelf> (1)"}
WRONG = PLAN | {"human_action": "[Grab] <plate> (1)"}


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (WRONG, "platform"),
        ({"interaction_planned_speech": "Now the mug.", "human_say": "Mug next."}, "platform"),
        (PLAN | {"human_action": "[Put] <mug> (1) <shelf> (1)"}, "model"),
        (WRONG | {"human_retry_only": True}, "model"),
        (WRONG | {"interaction_active_instruction": "Take the plate."}, "model"),
    ],
)
def test_a_human_who_left_its_script_unprompted_is_ours(tmp_path, row, fault):
    counters = {"watch_default_mismatches": 1}
    found = failure(tmp_path, SPEECH, [HUMAN], counters, before=[row])
    assert (found.fault, found.replayable) == (fault, fault == "model")


@pytest.mark.parametrize(
    ("error", "fault"),
    [("RuntimeError: scored at TaskPack continuous WATCH handoff", "model"), ("OOM", "platform")],
)
def test_of_errors_only_a_goal_met_during_the_opening_is_the_models(tmp_path, error, fault):
    found = failure(tmp_path, SPEECH, error=error)
    assert (found.fault, found.replayable) == (fault, True)


def test_a_baseline_has_no_model_to_blame(tmp_path):
    found = failure(tmp_path, SPEECH, [SIMULATOR], UNOPENED, control="oracle-verbal")
    assert found.fault == "platform"
