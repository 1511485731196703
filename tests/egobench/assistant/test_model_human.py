import pytest

from egobench.assistant.factory import make_episode
from egobench.assistant.humans.model.reading import read_reply
from egobench.chat import EndpointError
from sim_worker.messages import EpisodeJob, EpisodeSettings
from tests.egobench.assistant.acting import ScriptedModel, commands_of
from tests.egobench.assistant.packs import pack, pack_text
from tests.sim_worker.builtin.playing import play

GRAB, PUT = "[Grab] <red_mug> (1)", "[PutOn] <red_mug> (1) <table> (1)"
ASKS = "<speak>Where is it?</speak>"


def acts(action, speech=""):
    return f"<reasoning>Private.</reasoning><action>{action}</action><speak>{speech}</speak>"


@pytest.fixture
def episode(tmp_path):
    def run(human, *instructions, family="GUIDE", ticks=3, render=False, **parts):
        job = EpisodeJob(
            task_id="t",
            taskpack=pack_text(family, **parts),
            human_policy="model",
            settings=EpisodeSettings(max_ticks=ticks, frame_cap=1),
        )
        events = []
        outcome = play(
            job,
            assistant=ScriptedModel(*(instructions or ["Move the red mug."]), "$silent$"),
            human=human,
            out_dir=tmp_path,
            on_event=events.append,
            render=render,
        )
        return outcome, events

    return run


def said(events):
    return [(it.tick, it.text) for it in events if it.kind == "human" and it.tick is not None]


def test_commands_queue_and_speech_waits_for_the_last(episode):
    human = ScriptedModel(acts(f"{GRAB}\n{PUT}", "It's there."))
    outcome, events = episode(human)
    assert outcome.native.contract_world_success
    assert (len(human.requests), human.requests[0].max_tokens) == (1, None)
    assert said(events) == [(1, "It's there.")]
    assert [event.text for event in events if event.kind == "note"] == ["Private."]


def test_a_failure_drops_the_speech_and_is_shown_on_the_next_call(episode):
    human = ScriptedModel(acts(f"{PUT}\n{GRAB}", "Done."), ASKS)
    _, events = episode(human)
    assert commands_of(events) == ["PutOn red_mug table"]
    assert said(events) == [(1, "Where is it?")]
    assert "failed (PLACE_UNSTABLE)" in human.requests[1].messages[0].text


@pytest.mark.parametrize(
    ("family", "reply", "objection"),
    [
        ("GUIDE", "I will get it.", "neither <action> nor <speak>"),
        ("GUIDE", acts("[Juggle] <red_mug> (1)"), "unknown verb"),
        ("GUIDE", acts("[Grab] <unicorn> (1)"), "not in your list"),
        ("GUIDE", acts("[Grab] <milk> (1)"), "you cannot see the"),
        ("GUIDE", acts(""), "act on what the Assistant said"),
        ("GUIDE", acts("", "Done!"), "done nothing yet"),
        ("GUIDE", acts("", "Which command should I use?"), "speak as a person"),
        ("ASK", acts(f"{GRAB}, {PUT}"), "one command at most"),
        ("FIND", acts(GRAB), "not in your list"),
    ],
)
def test_a_reply_that_breaks_a_rule_is_asked_for_again(episode, family, reply, objection):
    human = ScriptedModel(reply, ASKS)
    _, events = episode(human, family=family, ticks=1)
    assert objection in human.requests[1].messages[0].text
    assert (commands_of(events), said(events)) == ([], [(0, "Where is it?")])


def test_it_may_go_for_an_unseen_thing_once_told_where(episode):
    human = ScriptedModel(acts("[Grab] <milk> (1)", "Got it."))
    _, events = episode(human, "Take the milk from the fridge.")
    assert commands_of(events) == ["Grab milk"]


@pytest.mark.parametrize(
    ("family", "check"), [("GUIDE", "human_executor_ok"), ("ASK", "no_material_human_leakage")]
)
def test_eight_refused_replies_void_the_episode_as_the_platforms_fault(episode, family, check):
    human = ScriptedModel(acts(GRAB))
    failure, _ = episode(human, "$silent$", family=family)
    assert (failure.fault, len(human.requests)) == ("platform", 8)
    assert failure.message.startswith(f"{check} failed")


def test_its_endpoint_being_down_is_told_apart():
    played = make_episode(pack(), human=ScriptedModel(EndpointError("HTTP 503")), render=False)
    played.reset()
    void = played.step("Move the red mug.").void
    assert void.fault == "human" and "HTTP 503" in void.message


def test_keys_are_scrubbed_from_its_speech(episode):
    _, events = episode(ScriptedModel(acts("", "Is it <red_mug> (1), k7_jar or secret_key?")))
    assert said(events) == [(0, "Is it mug, jar or thing?")]


def test_in_a_search_it_gets_opaque_handles_and_only_what_it_sees(episode):
    human = ScriptedModel(ASKS)
    episode(human, family="FIND", ticks=1)
    legend = human.requests[0].messages[0].text
    assert "<landmark_" in legend and "red mug" in legend
    assert "red_mug" not in legend and "milk" not in legend


@pytest.mark.parametrize(("family", "sees"), [("GUIDE", True), ("NARRATE", False)])
def test_a_blind_wearer_gets_no_images_colours_or_print(episode, family, sees):
    human = ScriptedModel(ASKS)
    episode(human, family=family, ticks=1, render=True)
    [message] = human.requests[0].messages
    assert (bool(message.images), ": red mug" in message.text, "OATS" in message.text) == (
        sees,
    ) * 3


@pytest.mark.parametrize(
    ("action", "command"),
    [
        ("[Put] <table> (1)", "[Put] <mug> (1) <table> (1)"),
        ("[puton] mug table", "[PutOn] <mug> (1) <table> (1)"),
        ("`[Grab] <mug>`", "[Grab] <mug> (1)"),
        ("[PutOn] <mug> (1) <table> (1) @place_spot=9:9", "[PutOn] <mug> (1) <table> (1)"),
        ("[Wait] 600 seconds", "[Wait]"),
        ("[TurnLeft] 45", "[TurnLeft] 45"),
    ],
)
def test_commands_are_repaired(action, command):
    assert [str(it) for it in read_reply(f"<action>{action}", "mug").commands] == [command]


def test_a_command_with_connectors_is_shown_on_the_next_call(episode):
    human = ScriptedModel(acts("[Attach] <red_mug> (1) <peg> (0) <table> (1) <hole> (0)"), ASKS)
    episode(human)
    assert "<red_mug> (1) <peg> (0) <table> (1)" in human.requests[1].messages[0].text


@pytest.mark.parametrize(
    ("action", "amount"),
    [
        ("[TurnLeft] <degrees> (45)", 45),
        ("[TurnLeft] (45)", 45),
        ("[TurnLeft] (1)", 90),
        ("[TurnLeft] 45 degrees.", 45),
        ("[Forward] <steps> (2)", 1.2),
        ("[Forward] 1.5m", 1.5),
    ],
)
def test_an_amount_is_kept_however_it_is_written(action, amount):
    [command] = read_reply(acts(action), None).commands
    assert command.amount == amount
