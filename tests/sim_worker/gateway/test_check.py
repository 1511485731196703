import io

import pytest
from PIL import Image

from egobench.assistant import prompts
from egobench.assistant.humans.model.prompt import SYSTEM
from sim_worker.gateway import check_endpoints
from sim_worker.messages import CheckJob, EpisodeSettings
from tests.sim_worker.gateway.calling import HELLO, KEY, model_at
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, PROVIDERS, Error, Raw, Say, attentive

SMALL = EpisodeSettings(frame_cap=3, frame_max_side=64, max_ticks=2)


@pytest.fixture(autouse=True)
def small_request_first(monkeypatch):
    """However busy the machine is."""
    monkeypatch.setattr("sim_worker.gateway.check.HEAD_START_S", 60)


def check(fake, provider="openai-compatible", **changes):
    endpoint = fake.endpoint(provider, **changes)
    return check_endpoints(CheckJob(assistant=endpoint, settings=SMALL, addresses=LOOPBACK))


def refusing(condition, error):
    return lambda call: error if condition(call) else attentive(call)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_good_endpoint_passes_a_small_request_and_then_the_largest(fake, provider):
    result = check(fake, provider)

    assert (result.kind, result.warnings) == ("check", ())
    assert {call.role for call in fake.calls} == {"check"}
    assert (len(fake.calls[0].images), max(len(call.images) for call in fake.calls)) == (0, 3)


def test_both_roles_get_their_largest_real_request(fake):
    endpoint, fake.answers = fake.endpoint("http-json"), lambda call: "ready"

    check_endpoints(CheckJob(assistant=endpoint, human=endpoint, addresses=LOOPBACK), "isaac")

    assistant, human = largest = [call for call in fake.calls if len(call.images) in (8, 32)]
    images = [[Image.open(io.BytesIO(file)) for file in set(call.images)] for call in largest]
    assert [[image.size for image in each] for each in images] == [
        [(512, 405)] * 32,
        [(960, 760)] * 8,
    ]
    assert {image.format for each in images for image in each} == {"PNG"}
    assert len(assistant.turns) > 50
    assert "max_new_tokens" not in assistant.json | human.json


def test_the_built_in_engines_frames_are_jpeg_and_as_large_as_asked_for(fake):
    settings = SMALL.model_copy(update={"frame_cap": 1, "frame_max_side": 1200})

    check_endpoints(
        CheckJob(assistant=fake.endpoint("http-json"), settings=settings, addresses=LOOPBACK)
    )

    image = Image.open(io.BytesIO(next(call for call in fake.calls if call.images).images[0]))
    assert (image.format, image.size) == ("JPEG", (1200, 950))


def test_a_refused_token_parameter_is_swapped(fake):
    refusal = Error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    fake.answers = refusing(lambda call: "max_tokens" in call.json, refusal)

    assert check(fake, max_tokens=500).token_parameter == "max_completion_tokens"
    assert fake.calls[-1].json["max_completion_tokens"] == 500


def test_a_silently_ignored_token_parameter_is_swapped(fake):
    fake.answers = lambda call: Say("1 2 3", output_tokens=call.json.get("max_tokens", 120))

    assert check(fake, token_parameter="max_completion_tokens").token_parameter == "max_tokens"


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        (Say("1 2 3", output_tokens=120), "ignores the token cap"),
        (Say(None, True), "spent all 50 tokens"),
        (Say("<think>One word, so", True), "spent all 50 tokens before it said anything"),
        (Say("One word, so", True), "was cut off"),
        (Say(""), "empty (stop)"),
    ],
)
def test_what_would_only_cost_the_run_is_a_warning(fake, answer, warning):
    fake.answers = lambda call: answer

    assert warning in check(fake, max_tokens=50).warnings[0]


def test_a_wrong_key_is_named_and_not_repeated(fake):
    fake.key = "sk-the-right-one"

    failure = check(fake, api_key=KEY)

    assert (failure.fault, len(fake.calls)) == ("endpoint", 1)
    assert "Check the key" in failure.message
    assert KEY not in failure.message


def test_a_wrong_model_name_gets_the_served_ones(fake):
    assert "The nearest that it lists: fake-model" in check(fake, model="fake-modle").message


@pytest.mark.parametrize("model", ["fake-model", "also-wrong"])
def test_a_missing_v1_gets_the_url_that_works(fake, model):
    assert f"lacks /v1: use {fake.url()}" in check(fake, base_url=fake.origin, model=model).message


def test_a_wrong_path_is_not_blamed_on_a_missing_v1(fake):
    assert "Check the URL's path" in check(fake, base_url=f"{fake.origin}/api").message


@pytest.mark.parametrize(
    ("condition", "error", "advice"),
    [
        (
            lambda call: len(call.images) > 1,
            Raw({"object": "error", "message": "At most 1 image(s) may be provided."}, 400),
            "One image works. Raise the server's limit on images per request",
        ),
        (lambda call: call.images, Error(400, "Not a multimodal model."), "need a vision model"),
        (
            lambda call: len(call.images) > 1,
            Raw(b"<html>Request Entity Too Large</html>", 413),
            "limit on request size",
        ),
        (
            lambda call: "temperature" in call.json,
            Error(400, "Unsupported value: 'temperature' does not support 0 with this model."),
            "leave out the temperature",
        ),
        (
            lambda call: call.json["max_tokens"] > 4096,
            Error(400, "max_tokens is too large: 9000."),
            "Change the token cap",
        ),
    ],
)
def test_a_limit_is_explained_with_its_fix(fake, condition, error, advice):
    fake.answers = refusing(condition, error)

    assert advice in check(fake, max_tokens=9000).message


def test_an_echoed_image_is_left_out_of_the_message(fake):
    fake.answers = lambda call: Error(400, f"Bad: {call.body.decode()[-3000:]}")

    assert len(check(fake).message) < 600


def test_the_humans_outage_is_not_the_submitters(fake):
    job = CheckJob(human=fake.endpoint("http-json"), settings=SMALL, addresses=LOOPBACK)
    fake.answers = lambda call: Error(503)

    assert check_endpoints(job).fault == "human"


def thinking(call):
    """Needs 5,000 tokens before it answers."""
    config = call.json.get("generationConfig", call.json)
    cap = next((value for name, value in config.items() if "tokens" in name.lower()), 5000)
    return Say(None, True) if cap < 5000 else attentive(call)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_thinking_model_can_answer_in_either_role_by_default(fake, provider):
    fake.answers, endpoint = thinking, fake.endpoint(provider)

    job = CheckJob(assistant=endpoint, human=endpoint, settings=SMALL, addresses=LOOPBACK)

    assert check_endpoints(job).warnings == ()


def test_a_servers_own_small_cap_is_warned_of(fake):
    fake.answers = lambda call: Say(None, True)

    assert "may have by default before it said anything" in check(fake).warnings[0]


def test_anthropics_default_cap_comes_down_to_what_the_model_allows(fake):
    refusal = Error(400, "max_tokens is above 4096, the maximum allowed number of output tokens")
    fake.answers = refusing(lambda call: call.json["max_tokens"] > 4096, refusal)

    endpoint = check(fake, "anthropic").adjusted(fake.endpoint("anthropic"), "assistant")
    model_at(endpoint).complete(HELLO)

    assert fake.calls[-1].json["max_tokens"] == 4096


THOUGHT = {"type": "thinking", "thinking": "ready"}


@pytest.mark.parametrize(
    "filed",
    [
        *({name: "ready"} for name in ("reasoning_content", "reasoning", "thinking")),
        {"reasoning_details": [{"type": "reasoning.text", "text": "ready"}]},
        {"content": [THOUGHT]},
    ],
)
def test_an_answer_filed_as_reasoning_names_the_servers_parser(fake, filed):
    choice = {"message": {"content": None} | filed, "finish_reason": "stop"}
    fake.answers = lambda call: Raw({"choices": [choice]})

    assert "--reasoning-parser" in check(fake).message


def test_so_does_one_behind_the_other_apis(fake):
    item = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "ready"}]}
    fake.answers = lambda call: {
        "anthropic": Raw({"content": [THOUGHT], "stop_reason": "end_turn"}),
        "responses": Raw({"status": "completed", "output": [item]}),
    }.get(call.api, Error(404, "This model is only supported in v1/responses."))

    for provider in ("anthropic", "openai"):
        assert "--reasoning-parser" in check(fake, provider).message


def test_a_template_that_opens_the_reasoning_is_remembered(fake):
    fake.answers = lambda call: f"Hm.</think>{attentive(call)}"
    endpoint = check(fake).adjusted(fake.endpoint(), "assistant")
    fake.answers = [Say("Should I say $interrupt$Stop, or", True)]

    assert model_at(endpoint).complete(HELLO).text == ""


@pytest.mark.parametrize(
    ("provider", "block"),
    [
        ("openai", Error(400, "The prompt triggered the content policy.", "content_filter")),
        ("openai", Error(403, "Violated guardrail policy.")),
        ("openai", Raw({"choices": [{"message": {"content": None, "refusal": "I can't."}}]})),
        ("anthropic", Raw({"content": [], "stop_reason": "refusal"})),
        ("gemini", Raw({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})),
    ],
)
def test_a_filter_that_trips_on_any_of_our_prompts_is_named(fake, provider, block):
    endpoint = fake.endpoint(provider)
    job = CheckJob(assistant=endpoint, human=endpoint, settings=SMALL, addresses=LOOPBACK)

    for prompt, fault in ((prompts.BRIEFS["WATCH"], "endpoint"), (SYSTEM, "human")):
        fake.answers = refusing(lambda call, prompt=prompt: prompt in call.system, block)
        failure = check_endpoints(job)

        assert failure.fault == fault
        assert "Egoboard's own system prompt" in failure.message


@pytest.mark.parametrize(
    ("path", "refusal"),
    [
        ("/v1", Error(404, "This model is only supported in v1/responses.")),
        ("/v1/responses", Raw({"detail": "Not Found"}, 404)),
        ("/openai/responses?api-version=2025-04-01-preview", None),
        (
            "/openai/deployments/fake-model/chat/completions?api-version=2024-10-21",
            Error(400, "The chatCompletion operation does not work.", "OperationNotSupported"),
        ),
    ],
)
def test_a_model_served_only_through_responses_works(fake, path, refusal):
    def answer(call):
        if call.api != "responses":
            return refusal
        cold = Error(400, "Unsupported parameter: 'temperature'.")
        return cold if "temperature" in call.json else attentive(call)

    fake.answers, endpoint = answer, fake.endpoint("openai", base_url=fake.origin + path)

    result = check(fake, "openai", base_url=endpoint.base_url)

    assert result.warnings == ("The model refuses a temperature, so it is sent none.",)
    assert model_at(result.adjusted(endpoint, "assistant")).complete(HELLO).text == "ready"
    assert fake.calls[-1].json["store"] is False


def test_the_check_sends_every_part_of_the_assistants_prompt(fake):
    check(fake)

    parts = [
        text for name, text in vars(prompts).items() if name.isupper() and isinstance(text, str)
    ]
    largest = max(fake.calls, key=lambda call: len(call.images))
    assert all(text.format(cap=SMALL.frame_cap) in largest.system for text in parts)
