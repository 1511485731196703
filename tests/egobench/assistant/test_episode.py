import pytest

from egobench.assistant.validity import InvalidEpisode
from sim_worker.builtin import rehearse
from taskpacks import InputError
from tests.egobench.assistant.acting import commands_of, saying
from tests.egobench.assistant.packs import pack

MOVE = "Put the red mug on the table."


@pytest.mark.parametrize("human", ["literal", "scripted"])
def test_the_oracle_passes_and_silence_fails(human):
    assert rehearse(pack(), "oracle-verbal", human=human).result.native.strict_success
    assert not rehearse(pack(), "silent", human=human).result.native.strict_success


def test_the_scripted_human_never_plays_with_a_model():
    with pytest.raises(InputError, match="cannot evaluate a model"):
        rehearse(pack(), saying("Anything at all."), human="scripted")


def test_reaching_the_goal_does_not_end_the_episode_and_done_is_required():
    result = rehearse(pack(ticks=5), saying(MOVE)).result
    assert (result.stop_reason, result.ticks, result.native.completion) == ("max_ticks", 5, 1)
    assert result.native.contract_world_success and not result.native.strict_success


def test_done_counts_as_silence_while_commands_are_queued():
    played = rehearse(pack(), saying(MOVE, "$done$", "$done$"))
    modes = [event.mode for event in played.events if event.kind == "assistant"]
    assert modes == ["speech", "silence", "done"]
    assert played.result.native.strict_success


def test_an_instant_done_is_scored_as_the_models_failure():
    result = rehearse(pack(), saying("$done$")).result
    assert (result.ticks, result.native.strict_success) == (1, False)
    assert all(result.validity.values()) and len(result.validity) == 8


def test_one_command_runs_in_a_tick_and_its_frames_reach_the_next():
    played = rehearse(pack(ticks=4), saying(MOVE))
    assert [event.tick for event in played.events if event.kind == "action"] == [None, 0, 1]
    assert [len(update.frames) for update in played.updates[1:]] == [3, 3, 0]
    assert [update.heard for update in played.updates[1:]] == [
        (),
        ("I've put it there. What next?",),
        (),
    ]
    assert [event.step for event in played.events] == list(range(len(played.events)))


def test_an_ignored_wearer_asks_once_and_then_waits():
    played = rehearse(pack(), "silent")
    assert [event.text for event in played.events if event.kind == "human"][1:] == [
        "What should I do?"
    ]


def test_the_opening_keeps_its_speech_in_place_and_says_a_repeated_hand_off_once():
    task = pack(
        opening="Walk table; Walk counter",
        says="Over to you.",
        prelude_say="Morning.",
        utterances=[
            {"before_action_index": 1, "say": "Hm."},
            {"before_action_index": 2, "say": "Over to you."},
        ],
    )
    moments = rehearse(task, saying("$done$")).updates[0].moments
    shown = "".join(f" {it} " if isinstance(it, str) else "#" for it in moments)
    assert shown == " Morning. #### Hm. #### Over to you. "


def test_the_oracle_holds_a_line_back_until_its_anchor_is_reached():
    task = pack(
        oracle="Grab red_mug; PutOn red_mug table; Grab blue_mug; PutInside blue_mug sink",
        dialogue=((0, "Fetch the kumquat."), (2, "Put the blue mug in the sink.")),
        ticks=3,
    )
    assert rehearse(task, "oracle-verbal").transcript.count("Assistant: Fetch the kumquat.") == 3


def test_the_scripted_human_acts_up_to_the_next_anchor_and_gives_its_replies():
    task = pack(
        goals=[("on", "red_mug", "table"), ("open", "fridge", "fridge")],
        oracle="Grab red_mug; PutOn red_mug table; Open fridge",
        dialogue=((0, "One."), (2, "Two.")),
        scripted_human_replies=["First.", "Second."],
    )
    played = rehearse(task, "oracle-verbal", human="scripted")
    assert commands_of(played.events) == ["Grab red_mug", "PutOn red_mug table", "Open fridge"]
    assert [it.heard for it in played.updates[1:]] == [(), ("First.",), ("Second.",)]


@pytest.mark.parametrize(
    ("opening", "cause"),
    [
        ("Grab red_mug; Grab blue_mug", "GRASP_FAILED"),
        ("Grab red_mug; PutOn red_mug table", "already meets the goal"),
    ],
)
def test_a_bad_opening_voids_the_episode(opening, cause):
    with pytest.raises(InvalidEpisode, match=f"scene_setup_ok failed.*{cause}"):
        rehearse(pack(opening=opening), "silent")
