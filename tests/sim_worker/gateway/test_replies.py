"""The same answer, as ordinary servers variously send it."""

import gzip
import json
import zlib

import pytest

from egobench.chat import ChatMessage, ChatRequest, EndpointError
from sim_worker.gateway.transport import MAX_REPLY_BYTES
from sim_worker.messages import Findings
from tests.sim_worker.gateway.calling import HELLO, KEY, model_at
from tests.sim_worker.gateway.fake_endpoint import PROVIDERS, Raw, Say

JPEG, PNG = b"\xff\xd8\xff\xe0 one", b"\x89PNG two"
EVENTS = {"Content-Type": "text/event-stream"}
RESPONSES = Findings(responses_api=True)


def completion(text, reason="stop", **more):
    return {"choices": [{"message": {"content": text}, "finish_reason": reason}], **more}


def stream(*texts, end=b"data: [DONE]\r\n\r\n"):
    chunks = [{"choices": [{"delta": {"content": text}}]} for text in texts]
    events = "".join(f"data: {json.dumps(chunk)}\r\n\r\n" for chunk in chunks)
    return Raw(b": waiting\r\n\r\n" + events.encode() + end, headers=EVENTS)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_reasoning_is_taken_out_and_the_raw_reply_kept(fake, provider):
    fake.answers = ["<think>$interrupt$No?</think>$silent$<|im_end|>", "<think>Well"]
    model = model_at(fake.endpoint(provider))

    first, second = model.complete(HELLO), model.complete(HELLO)

    assert (first.text, first.raw, first.truncated) == ("$silent$", fake.answers[0], False)
    assert (second.text, second.truncated) == ("", True)


def test_a_cut_off_thought_is_not_spoken_once_the_template_is_known_to_open_it(fake):
    fake.answers = ["Hm.</think>One.", Say("Shall I say", True), Say("Hm.</think>Go le", True)]
    model = model_at(fake.endpoint())

    assert [model.complete(HELLO).text for _ in range(3)] == ["One.", "", "Go le"]


@pytest.mark.parametrize(
    ("provider", "half"),
    [
        ("openai-compatible", completion("Take the", "abort")),
        ("openai-compatible", completion("Take the", "error")),
        ("openai-compatible", completion("Take the", "insufficient_system_resource")),
        ("http-json", {"ok": True, "text": "Take the", "finish_reason": "abort"}),
        ("anthropic", {"content": [{"type": "text", "text": "Take"}], "stop_reason": "abort"}),
        ("http-json", {"ok": True, "text": "Take", "finish_reason": "timeout"}),
        ("openai", {"choices": [{"message": {"content": "Take"}, "error": {"code": 502}}]}),
    ],
)
def test_a_reply_that_the_server_gave_up_on_is_tried_again(fake, provider, half):
    fake.answers = [Raw(half), "Take the mug."]

    assert model_at(fake.endpoint(provider)).complete(HELLO).text == "Take the mug."


def test_a_failed_response_is_tried_again(fake):
    fake.answers = [Raw({"status": "cancelled", "output": []}), Say(None, True)]

    reply = model_at(fake.endpoint(findings=RESPONSES)).complete(HELLO)

    assert (reply.text, reply.truncated, len(fake.calls)) == ("", True, 2)


@pytest.mark.parametrize("provider", ["openai-compatible", "anthropic"])
def test_streaming_is_declined(fake, provider):
    model_at(fake.endpoint(provider)).complete(HELLO)

    assert fake.calls[0].json["stream"] is False


def test_a_stream_sent_anyway_is_joined_and_a_broken_one_tried_again(fake):
    failed = b'data: {"error": {"message": "Upstream failed."}}\n\n'
    fake.answers = [stream("Ta", end=b""), stream("Ta", end=failed), stream("Take ", None, "it.")]

    assert model_at(fake.endpoint()).complete(HELLO).text == "Take it."


@pytest.mark.parametrize(("name", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_reply_is_read_within_the_byte_cap(fake, name, pack):
    bodies = (json.dumps(completion(text)).encode() for text in ("Go.", "a" * MAX_REPLY_BYTES))
    fake.answers = [Raw(pack(body), headers={"Content-Encoding": name}) for body in bodies]
    model = model_at(fake.endpoint())

    assert model.complete(HELLO).text == "Go."
    with pytest.raises(EndpointError, match="larger than 4 MiB"):
        model.complete(HELLO)


def test_gzip_is_known_by_its_bytes_whatever_a_proxy_does_to_its_header(fake):
    body = json.dumps(completion("Go.")).encode()
    fake.answers = [Raw(gzip.compress(body)), Raw(body, headers={"Content-Encoding": "gzip"})]
    model = model_at(fake.endpoint())

    assert [model.complete(HELLO).text for _ in range(2)] == ["Go.", "Go."]
    assert len(fake.calls) == 2


@pytest.mark.parametrize(("key", "header"), [(KEY, "api-key"), ("eyJ0.eyJ1.c2ln", "authorization")])
def test_azures_target_uri_works_as_pasted(fake, key, header):
    path = "/openai/deployments/fake-model/chat/completions?api-version=2024-10-21"

    model_at(fake.endpoint(base_url=fake.origin + path, api_key=key)).complete(HELLO)

    (call,) = fake.calls
    assert (call.path, [n for n, value in call.headers.items() if key in value]) == (path, [header])


@pytest.mark.parametrize(
    ("provider", "findings"),
    [*((each, Findings()) for each in PROVIDERS[:4]), ("openai", RESPONSES)],
)
def test_each_image_is_labelled_by_its_bytes(fake, provider, findings):
    request = ChatRequest("", (ChatMessage("user", "See.", (JPEG, PNG)),))

    model_at(fake.endpoint(provider, findings=findings)).complete(request)

    (call,) = fake.calls
    assert call.images == [JPEG, PNG]
    assert call.body.index(b"image/jpeg") < call.body.index(b"image/png")


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        (
            "openai",
            completion(
                "", usage={"prompt_tokens": 90, "prompt_tokens_details": {"cached_tokens": 60}}
            ),
        ),
        (
            "anthropic",
            {
                "content": [],
                "usage": {
                    "input_tokens": 10,
                    "cache_creation_input_tokens": 20,
                    "cache_read_input_tokens": 60,
                },
            },
        ),
        (
            "gemini",
            {
                "candidates": [{"finishReason": "STOP"}],
                "usageMetadata": {"promptTokenCount": 90, "cachedContentTokenCount": 60},
            },
        ),
        ("http-json", {"ok": True, "text": "", "input_tokens": 90, "cached_tokens": 60}),
    ],
)
def test_cached_tokens_are_recorded_as_a_part_of_the_input(fake, provider, body):
    fake.answers = [Raw(body)]

    reply = model_at(fake.endpoint(provider)).complete(HELLO)

    assert (reply.input_tokens, reply.cached_tokens) == (90, 60)


def marked(call):
    messages = call.json["messages"]
    return [n for n, message in enumerate(messages) if "cache_control" in message["content"][-1]]


def test_anthropic_caches_a_history_that_grows_and_not_one_that_is_rewritten(fake):
    model = model_at(fake.endpoint("anthropic"))

    for texts in ("a", "a.b", "a.b.c", "x.b.c.d", "y.b.c.d.e", "y.b.c.d.e.f"):
        messages = (ChatMessage("assistant" if text == "." else "user", text) for text in texts)
        model.complete(ChatRequest("Help.", tuple(messages)))

    assert [marked(call) for call in fake.calls] == [[0], [0, 2], [2, 4], [4, 6], [], [8, 10]]
