import io

import pytest
from PIL import Image

from sim_worker.gateway import check_endpoints
from sim_worker.messages import CheckJob, EpisodeSettings
from tests.sim_worker.gateway.calling import KEY
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, PROVIDERS, Error, Raw, Say

SMALL = EpisodeSettings(frame_cap=3, frame_max_side=64, max_ticks=2)


def check(fake, provider="openai-compatible", **changes):
    endpoint = fake.endpoint(provider, **changes)
    return check_endpoints(CheckJob(assistant=endpoint, settings=SMALL, addresses=LOOPBACK))


def refusing(condition, error):
    return lambda call: error if condition(call) else "ready"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_good_endpoint_passes_in_two_calls(fake, provider):
    result = check(fake, provider)

    assert (result.kind, result.warnings) == ("check", ())
    assert [(call.role, len(call.images)) for call in fake.calls] == [("check", 0), ("check", 3)]


def test_both_roles_get_their_largest_real_request(fake):
    endpoint = fake.endpoint("http-json")

    check_endpoints(CheckJob(assistant=endpoint, human=endpoint, addresses=LOOPBACK), "isaac")

    _, assistant, _, human = fake.calls
    sizes = [[Image.open(io.BytesIO(png)).size for png in set(c.images)] for c in fake.calls[1::2]]
    assert sizes == [[(512, 405)] * 32, [(960, 760)] * 8]
    assert len(assistant.turns) > 50
    assert human.json["max_new_tokens"] == 320


def test_the_built_in_engines_frames_are_as_large_as_asked_for(fake):
    settings = SMALL.model_copy(update={"frame_cap": 1, "frame_max_side": 1200})

    check_endpoints(
        CheckJob(assistant=fake.endpoint("http-json"), settings=settings, addresses=LOOPBACK)
    )

    assert Image.open(io.BytesIO(fake.calls[-1].images[0])).size == (1200, 950)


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
        (Error(400, "Blocked.", "content_filter"), "empty (content_filter)"),
    ],
)
def test_what_would_only_cost_the_run_is_a_warning(fake, answer, warning):
    fake.answers = lambda call: answer

    (given,) = check(fake, max_tokens=50).warnings

    assert warning in given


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
