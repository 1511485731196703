import subprocess
import sys

import pytest

from egobench.chat import ChatMessage, ChatRequest, EndpointError
from tests.sim_worker.gateway.calling import HELLO, KEY, model_at
from tests.sim_worker.gateway.fake_endpoint import PROVIDERS, Error, Raw, Say, Turn

every_provider = pytest.mark.parametrize("provider", PROVIDERS)

FRAMES = (b"\x89PNG\xff\xfe one", b"\x89PNG\xfb\xff two")
DIALOGUE = ChatRequest(
    "Help the wearer.",
    (
        ChatMessage("user", "Où est ma tasse ?", FRAMES[:1]),
        ChatMessage("assistant", "Look left."),
        ChatMessage("user", "", FRAMES),
    ),
)


@every_provider
def test_a_dialogue_arrives_whole_and_its_answer_is_metered(fake, provider):
    fake.key, fake.answers = KEY, [Say("On the desk.", delay_s=0.01)]

    reply = model_at(fake.endpoint(provider, api_key=f" {KEY}\n")).complete(DIALOGUE)

    (call,) = fake.calls
    assert call.system == DIALOGUE.system
    assert call.turns == [Turn(m.role, m.text, list(m.images)) for m in DIALOGUE.messages]
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("On the desk.", 100, 7)
    assert reply.finish_reason.lower() in ("stop", "end_turn")
    assert reply.latency_s >= 0.01
    assert not reply.truncated


_COMMON = ("model", "system", "messages", "stream")


@pytest.mark.parametrize(
    ("provider", "header", "options"),
    [
        ("openai", "authorization", {"temperature": 0, "max_tokens": 9, "reasoning_effort": "low"}),
        ("http-json", "authorization", {"temperature": 0, "do_sample": False, "max_new_tokens": 9}),
        (
            "anthropic",
            "x-api-key",
            {"temperature": 0, "max_tokens": 9, "output_config": {"effort": "low"}},
        ),
        (
            "gemini",
            "x-goog-api-key",
            {"temperature": 0, "maxOutputTokens": 9, "thinkingConfig": {"thinking_level": "LOW"}},
        ),
    ],
)
def test_each_vendor_gets_its_own_spelling(fake, provider, header, options):
    endpoint = fake.endpoint(provider, api_key=KEY, max_tokens=9, reasoning_effort="low")

    model_at(endpoint).complete(ChatRequest("", HELLO.messages, max_tokens=320))

    (call,) = fake.calls
    sent = call.json.get("generationConfig", call.json)
    assert {k: v for k, v in sent.items() if k not in _COMMON} == options
    assert [name for name, value in call.headers.items() if KEY in value] == [header]


@every_provider
def test_nothing_is_sent_that_was_not_chosen(fake, provider):
    model_at(fake.endpoint(provider, send_temperature=False)).complete(HELLO)

    body = fake.calls[0].body.lower()
    assert b"temperature" not in body
    assert (b"tokens" in body) == (provider == "anthropic")


def test_anthropic_gets_its_version_its_required_cap_and_no_blank_text(fake):
    silent = (*HELLO.messages, ChatMessage("assistant", " "), *HELLO.messages)

    model_at(fake.endpoint("anthropic", base_url=fake.origin)).complete(ChatRequest("", silent))

    (call,) = fake.calls
    assert (call.headers["anthropic-version"], call.json["max_tokens"]) == ("2023-06-01", 16384)
    assert [turn.text for turn in call.turns] == ["Hello?", "Hello?"]


@pytest.mark.parametrize("provider", ["openai-compatible", "gemini"])
def test_an_empty_reply_never_returns_as_an_empty_turn(fake, provider):
    silent = (*HELLO.messages, ChatMessage("assistant", ""), *HELLO.messages)

    model_at(fake.endpoint(provider)).complete(ChatRequest("", silent))

    assert [turn.text for turn in fake.calls[0].turns] == ["Hello?", " ", "Hello?"]


@every_provider
def test_nothing_in_the_operators_environment_reaches_an_endpoint(fake, provider, monkeypatch):
    for variable in (
        *("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"),
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY", "GOOGLE_API_KEY"),
        *("GOOGLE_CLOUD_PROJECT", "GOOGLE_GENAI_API_VERSION"),
    ):
        monkeypatch.setenv(variable, "operators-own")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: operators-own")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Secret: operators-own")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")

    model_at(fake.endpoint(provider)).complete(HELLO)

    (call,) = fake.calls
    assert call.key == ""
    assert "operators-own" not in f"{call.path} {call.headers} {call.body}"


@every_provider
def test_a_budget_spent_on_reasoning_is_an_empty_truncated_answer(fake, provider):
    fake.answers = [Say(None, truncated=True)]

    reply = model_at(fake.endpoint(provider)).complete(HELLO)

    assert (reply.text, reply.truncated, len(fake.calls)) == ("", True, 1)


@pytest.mark.parametrize(
    ("provider", "answer", "reason"),
    [
        ("openai", Error(400, "Flagged by the usage policy.", "invalid_prompt"), "content_filter"),
        ("openai", Error(400, "max_tokens or model output limit was reached."), "length"),
        ("openai", Raw({"choices": [{"finish_reason": "content_filter"}]}), "content_filter"),
        ("anthropic", Raw({"content": [], "stop_reason": "refusal"}), "refusal"),
        ("gemini", Raw({"promptFeedback": {"blockReason": "SAFETY"}}), "SAFETY"),
        ("gemini", Raw({"candidates": [{"finishReason": "RECITATION"}]}), "RECITATION"),
    ],
)
def test_a_refusal_is_the_models_result_and_no_outage(fake, provider, answer, reason):
    fake.answers = [answer]

    reply = model_at(fake.endpoint(provider)).complete(HELLO)

    assert (reply.text, reply.finish_reason) == ("", reason)


THOUGHT_THEN_TEXT = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Go."}]


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("openai", {"choices": [{"message": {"content": THOUGHT_THEN_TEXT}}]}),
        ("openai", {"choices": [{"message": {"content": "Go."}}], "usage": {"prompt_tokens": "?"}}),
        ("anthropic", {"content": THOUGHT_THEN_TEXT}),
        (
            "gemini",
            {
                "candidates": [
                    {"content": {"parts": [{"text": "Hm.", "thought": True}, {"text": "Go."}]}}
                ]
            },
        ),
        ("http-json", {"ok": True, "text": "Go."}),
    ],
)
def test_only_the_spoken_text_is_kept_from_a_sparse_reply(fake, provider, body):
    fake.answers = [Raw(body)]

    reply = model_at(fake.endpoint(provider)).complete(HELLO)

    assert (reply.text, reply.input_tokens) == ("Go.", None)


@every_provider
def test_a_reply_of_the_wrong_shape_is_never_taken_for_silence(fake, provider):
    for body in (
        *(b"<html>Welcome</html>", b"", b"[" * 100_000, [], {}, {"ok": False}, {"ok": True}),
        {"error": {"message": "Upstream failed."}},
        {"choices": [{"message": {"content": 5}}], "content": 5, "candidates": 5},
    ):
        fake.answers = [Raw(body)]
        with pytest.raises(EndpointError):
            model_at(fake.endpoint(provider)).complete(HELLO)


def test_the_web_process_can_import_the_gateway_without_an_sdk():
    heavy = {"openai", "anthropic", "google.genai", "mujoco", "celery"}
    code = f"import sys, sim_worker.gateway, sim_worker.worker; print({heavy} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
