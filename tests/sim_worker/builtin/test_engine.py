import base64
import re
from io import BytesIO

import pytest
from PIL import Image

from egobench.assistant.prompts import LISTENING, system_prompt
from egobench.chat import EndpointError
from sim_worker.gateway import connect
from sim_worker.messages import EpisodeJob, EpisodeSettings
from tests.egobench.assistant.acting import ScriptedModel, commands_of
from tests.egobench.assistant.packs import FLAT, pack, pack_text
from tests.sim_worker.builtin.playing import play
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, FakeEndpoint
from tests.sim_worker.worker.fake_server import wait_until

SOLVES = ("Put the red mug on the table.", "$silent$", "$done$")


def run(out_dir, assistant, *, text=None, job=(), settings=(), **options):
    events = []
    outcome = play(
        EpisodeJob(
            task_id="t",
            taskpack=text or pack_text(),
            settings=EpisodeSettings(**dict(settings)),
            **dict(job),
        ),
        assistant=assistant,
        human=None,
        out_dir=out_dir,
        on_event=events.append,
        **options,
    )
    return outcome, events


def images_of(request):
    return [image for message in request.messages for image in message.images]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    out_dir, live, model = tmp_path_factory.mktemp("played"), [], ScriptedModel(*SOLVES)
    result, events = run(out_dir, model, on_frame=live.append)
    return out_dir, result, events, live, model


def test_unwatched_the_live_picture_is_the_last_frame_that_the_model_was_sent(played):
    *_, live, model = played
    assert live == [images_of(request)[-1] for request in model.requests]


def test_while_somebody_watches_the_picture_moves(tmp_path):
    live = []

    class Thinking(ScriptedModel):
        def complete(self, request):
            wait_until(lambda: len(set(live)) > 3)
            return super().complete(request)

    model = Thinking("$done$")
    run(tmp_path, model, on_frame=live.append, is_watched=lambda: True)
    assert Image.open(BytesIO(live[0])).format == "JPEG"
    assert set(live) - set(images_of(model.requests[0]))


def test_a_baseline_draws_nothing(tmp_path, monkeypatch):
    monkeypatch.delattr("egoworld.viewer.Viewer.renderer")
    result, _ = run(tmp_path, None, job={"control": "oracle-verbal"}, is_watched=lambda: True)
    assert result.native.strict_success and result.film_plan.stills == ()


def test_the_frames_that_are_kept_are_the_bytes_that_were_sent(played):
    out_dir, _, events, _, model = played
    turns = [event for event in events if event.kind == "assistant"]
    for turn, request in zip(turns, model.requests, strict=True):
        assert [(out_dir / name).read_bytes() for name in turn.frames] == images_of(request)
    assert [len(turn.frames) for turn in turns] == [4, 7, 10]
    assert Image.open(out_dir / turns[0].frames[0]).size == (512, 405)


def test_the_same_replies_give_the_same_episode(played, tmp_path):
    _, result, events, _, model = played
    again = ScriptedModel(*SOLVES)
    assert run(tmp_path, again) == (result, events)
    assert again.requests == model.requests


@pytest.mark.parametrize("family", ["GUIDE", "ASK"])
def test_the_bytes_sent_hold_no_key_command_goal_or_score(tmp_path, family):
    replies = ["Pick up the jar.", "Take the keys from the fridge.", *SOLVES]
    with FakeEndpoint(replies) as fake:
        model = connect(fake.endpoint("http-json"), LOOPBACK)
        run(tmp_path, model, text=pack_text(family), settings={"frame_cap": 1})
    keys = [key for block in ("containers", "objects") for key in FLAT[block] if "_" in key]
    private = [*keys, "kitchen_0", "A private", "A brief", "Move the red mug", f"{family}-1"]
    assert len(fake.calls) >= len(replies)
    for call in fake.calls:
        words = re.sub(r'"[A-Za-z0-9+/=]{200,}"', "", call.body.decode())
        assert not [secret for secret in private if secret in words]
        assert not re.search(r"\[[A-Z]\w+\]|<\w+> \(1\)|\b(score|progress|success|goal)\b", words)
        assert ("A public context." in words) == (family == "ASK")
    [image] = [b64 for turn in fake.calls[0].json["messages"] for b64 in turn.get("images_b64", [])]
    assert Image.open(BytesIO(base64.b64decode(image))).getexif() == {}


def test_a_low_cap_thins_and_a_small_size_shrinks(tmp_path):
    model = ScriptedModel(*SOLVES)
    result, _ = run(tmp_path, model, settings={"frame_cap": 2, "frame_max_side": 128})
    assert result.native.strict_success
    assert [len(images_of(request)) for request in model.requests] == [2, 2, 2]
    assert Image.open(BytesIO(images_of(model.requests[0])[0])).width == 128
    assert "Please talk me through this." in model.requests[-1].messages[0].text


def test_without_rendering_nothing_is_drawn_or_written(tmp_path):
    model, live = ScriptedModel(*SOLVES), []
    result, _ = run(tmp_path, model, render=False, on_frame=live.append)
    assert result.native.strict_success and result.video is None
    assert not (live or images_of(model.requests[-1]) or list(tmp_path.iterdir()))


def test_roles_alternate_and_no_message_is_empty(tmp_path):
    model = ScriptedModel("", "`$silent$`")
    run(tmp_path, model, render=False, settings={"max_ticks": 3})
    messages = model.requests[-1].messages
    assert [message.role for message in messages] == ["user", "assistant"] * 2 + ["user"]
    assert [message.text for message in messages[1::2]] == ["$silent$"] * 2
    assert messages[-1].text


def test_a_note_comes_back_to_the_model_and_reaches_nobody_else(tmp_path):
    model = ScriptedModel("$silent$ $note$Pick up the red mug.", "$done$")
    _, events = run(tmp_path, model, render=False)
    assert model.requests[1].messages[1].text == "$silent$\n$note$Pick up the red mug."
    assert "mug." not in repr(events) and not commands_of(events)


def test_only_the_literal_humans_board_describes_how_it_listens():
    assert LISTENING in system_prompt(pack(), "literal")
    assert LISTENING not in system_prompt(pack(), "model")


def test_a_failed_call_ends_the_episode_as_the_endpoints_fault(tmp_path):
    model = ScriptedModel(SOLVES[0], EndpointError("HTTP 503"))
    failure, events = run(tmp_path, model, render=False)
    assert (failure.fault, failure.message, len(model.requests)) == ("endpoint", "HTTP 503", 2)
    assert events[-1].command == "[Grab] <red_mug> (1)"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"text": "{}"}, "taskpack_version"),
        ({"job": {"human_policy": "scripted"}}, "cannot evaluate a model"),
        ({"job": {"human_policy": "model"}}, "needs an endpoint"),
    ],
)
def test_a_job_that_cannot_be_played_is_the_platforms_fault(tmp_path, changes, cause):
    failure, _ = run(tmp_path, ScriptedModel("$done$"), render=False, **changes)
    assert failure.fault == "platform" and cause in failure.message
