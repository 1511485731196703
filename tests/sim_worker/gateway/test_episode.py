import threading

import httpx2
import pytest

from egobench.chat import ChatMessage, ChatRequest, EndpointError
from sim_worker.gateway import EpisodeModels, LoopbackModel, serve
from sim_worker.messages import EpisodeJob, EpisodeSettings, RecordedReply
from tests.sim_worker.gateway.calling import HELLO
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, Error, Say

NOTES = EpisodeSettings(memory="notes")


def models_for(fake, events, stop=None, **fields):
    endpoint = fake.endpoint("http-json")
    roles = {"assistant": endpoint, "human": endpoint, "addresses": LOOPBACK}
    return EpisodeModels(
        EpisodeJob(task_id="T", taskpack="", **roles | fields), events.append, stop
    )


def converse(model, *turns):
    """Each turn is the wearer's words and new frames. Only the newest frames stay in a request."""
    history, replies = [], []
    for text, frames in turns:
        request = ChatRequest("Help.", (*history, ChatMessage("user", text, frames)))
        replies.append(model.complete(request).text)
        history += [ChatMessage("user", text), ChatMessage("assistant", replies[-1])]
    return replies


def test_a_call_through_the_loopback_is_answered_and_recorded(fake):
    fake.answers, events = [Say("Go le", truncated=True)], []
    request = ChatRequest("Act.", (ChatMessage("user", "Now?", (b"one", b"two")),), 320)

    with serve(models_for(fake, events, conversation="abc-123")) as gateway:
        reply = LoopbackModel(gateway, "human").complete(request)

    (call,), (event,) = fake.calls, events
    assert (call.role, call.images) == ("human", [b"one", b"two"])
    assert call.headers["egoboard-episode"] == "abc-123"
    assert (reply.text, reply.truncated) == ("Go le", True)
    assert (event.role, event.reply, event.truncated, event.images) == ("human", "Go le", True, 2)
    assert (event.finish_reason, event.input_tokens, event.output_tokens) == ("length", 100, 7)


@pytest.mark.parametrize(("speaker", "fault"), [("assistant", "endpoint"), ("human", "human")])
def test_an_outage_voids_the_attempt_and_is_never_an_answer(fake, speaker, fault):
    fake.answers, events, stop = [Error(500)], [], threading.Event()
    models = models_for(fake, events, stop)

    with serve(models) as gateway, pytest.raises(EndpointError, match="HTTP 500"):
        LoopbackModel(gateway, speaker).complete(HELLO)

    assert (models.failure.fault, stop.is_set(), events) == (fault, True, [])


def test_the_releases_probe_is_answered_without_a_call(fake):
    events = []
    probe = ChatRequest("", (ChatMessage("user", "Say OK."),), 8)

    with serve(models_for(fake, events)) as gateway:
        assert LoopbackModel(gateway, "assistant").complete(probe).text == "OK"

    assert (fake.calls, events) == ([], [])


def test_the_loopback_serves_only_its_own_engine(fake):
    good = {"messages": [{"role": "user", "text": "Hello?"}]}
    with serve(models_for(fake, [], human=None)) as gateway:

        def status(speaker, body, token=gateway.token):
            headers = {"Authorization": f"Bearer {token}"}
            options = {"headers": headers, "trust_env": False, "verify": False}
            return httpx2.post(gateway.url(speaker), json=body, **options).status_code

        assert status("assistant", good, token="guess") == 401
        assert status("human", good) == 404
        assert status("assistant", {"messages": []}) == 400

    assert fake.calls == []


def test_each_role_replays_its_own_replies_in_order(fake):
    replay = [("assistant", "A1"), ("human", "H1"), ("assistant", "A2")]
    models = models_for(fake, [], replay=[RecordedReply(role=r, text=t) for r, t in replay])

    assert [models.human.complete(HELLO).text for _ in range(2)] == ["H1", "Hi."]
    assert [models.assistant.complete(HELLO).text for _ in range(3)] == ["A1", "A2", "Hi."]


def test_a_replay_ends_where_the_words_differ_and_ignores_the_pictures(fake):
    fake.answers, first = ["One.", "Two.", "Three.", "Afresh.", "Still afresh."], []
    converse(models_for(fake, first).assistant, ("A", (b"a",)), ("B", ()), ("C", ()))
    again = models_for(fake, [], replay=[RecordedReply.of(call) for call in first]).assistant

    replies = converse(again, ("A", (b"redrawn",)), ("Not B", ()), ("C", ()))

    assert replies == ["One.", "Afresh.", "Still afresh."]


def test_notes_carry_what_has_left_the_frames(fake):
    fake.answers = ["<think>Hm.</think> Keys: desk.", "One.", "Two.", "Keys: bag.", "Three."]
    events = []
    model = models_for(fake, events, settings=NOTES).assistant

    replies = converse(model, ("Start.", (b"desk",)), ("Well?", ()), ("Moved.", (b"bag",)))

    assert replies == ["One.", "Two.", "Three."]
    assert [call.role for call in fake.calls] == [
        "notes",
        "assistant",
        "assistant",
        "notes",
        "assistant",
    ]
    assert [event.purpose for event in events] == ["notes", "turn", "turn", "notes", "turn"]
    assert fake.calls[2].system == "Help.\n\nYour own notes on the episode so far:\nKeys: desk."
    rewrite = fake.calls[3]
    assert rewrite.images == [b"bag"]
    assert all(said in rewrite.text for said in ("Keys: desk.", "One.", "Well?", "Two.", "Moved."))
    assert "Start." not in rewrite.text
    assert fake.calls[4].system.endswith("Keys: bag.")


@pytest.mark.parametrize("rewrite", [Say(""), Say("Ke", truncated=True)])
def test_a_failed_rewrite_forgets_nothing(fake, rewrite):
    fake.answers = ["Keys: desk.", "One.", rewrite, "Two."]

    converse(models_for(fake, [], settings=NOTES).assistant, ("A", (b"a",)), ("B", (b"b",)))

    assert fake.calls[-1].system.endswith("Keys: desk.")


def test_a_small_token_cap_binds_the_reply_and_not_the_notes(fake):
    assistant = fake.endpoint("http-json", max_tokens=40)

    converse(models_for(fake, [], settings=NOTES, assistant=assistant).assistant, ("A", (b"a",)))

    assert [call.json["max_new_tokens"] for call in fake.calls] == [1024, 40]


def test_a_retry_restores_the_notes_from_the_replay(fake):
    turns, events = [("A", (b"a",)), ("B", ())], []
    fake.answers = ["Keys: desk.", "One.", Error(401), "Two."]
    with pytest.raises(EndpointError):
        converse(models_for(fake, events, settings=NOTES).assistant, *turns)
    replay = [RecordedReply(role=event.role, text=event.reply) for event in events]

    replies = converse(models_for(fake, [], settings=NOTES, replay=replay).assistant, *turns)

    assert replies == ["One.", "Two."]
    assert fake.calls[-1].body == fake.calls[-2].body


def test_a_call_records_what_was_sent_back_and_whether_it_held_an_answer(fake):
    fake.answers, events = ["<think>Hm.</think>$silent$", "<think>Hm.</think>", " "], []
    model = models_for(fake, events).human

    assert [model.complete(HELLO).text for _ in range(3)] == ["$silent$", "", ""]
    assert [event.reply for event in events] == fake.answers
    assert [event.empty for event in events] == [False, True, True]


def test_a_replayed_call_is_recorded_as_it_was_the_first_time(fake):
    fake.answers, first, second = [Say("<think>Hm.</think>Go.", delay_s=0.01)], [], []
    models_for(fake, first).assistant.complete(HELLO)

    replay = [RecordedReply.of(call) for call in first]
    reply = models_for(fake, second, replay=replay).assistant.complete(HELLO)

    assert (reply.text, len(fake.calls)) == ("Go.", 1)
    assert second == [first[0].model_copy(update={"replayed": True})]
    assert (second[0].input_tokens, second[0].latency_s >= 0.01) == (100, True)


def test_the_protocols_cap_does_not_cut_off_a_thinking_human(fake):
    models_for(fake, []).human.complete(ChatRequest("", HELLO.messages, max_tokens=320))

    assert "max_new_tokens" not in fake.calls[0].json
