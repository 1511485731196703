import base64
import threading
import time
import traceback
from email.utils import formatdate
from urllib.parse import quote

import pytest

from egobench.chat import EndpointError
from sim_worker.gateway import Retries, connect
from sim_worker.gateway.cleaning import MAX_REPLY_CHARS
from sim_worker.gateway.transport import MAX_REPLY_BYTES
from tests.sim_worker.gateway.calling import HELLO, KEY, model_at
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, PROVIDERS, Drop, Error, Raw, Say

ONCE = Retries(tries=1)


class Patient(threading.Event):
    """A stop signal that notes each wait, and skips it."""

    def __init__(self):
        super().__init__()
        self.waits = []

    def wait(self, timeout=None):
        self.waits.append(timeout)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_flaky_endpoint_is_retried_under_the_same_turn(fake, provider):
    fake.answers = [Error(500), Drop(), Error(429), Error(529), "First.", "Second."]
    model = model_at(fake.endpoint(provider))

    assert [model.complete(HELLO).text for _ in range(2)] == ["First.", "Second."]
    assert [call.turn for call in fake.calls] == [0, 0, 0, 0, 0, 1]
    assert len({call.headers["egoboard-episode"] for call in fake.calls}) == 1


def test_each_conversation_has_its_own_opaque_id(fake):
    for _ in range(2):
        connect(fake.endpoint("http-json"), LOOPBACK).complete(HELLO)

    assert len({call.headers["egoboard-episode"] for call in fake.calls}) == 2


def test_waits_double_until_the_tries_run_out(fake):
    fake.answers, stop = [Error(500, headers={})], Patient()

    with pytest.raises(EndpointError, match=r"HTTP 500 \(6 tries\)"):
        model_at(fake.endpoint("http-json"), retries=Retries(), stop=stop).complete(HELLO)

    for wait, most in zip(stop.waits, [0.5, 1, 2, 4, 8], strict=True):
        assert 0.75 * most <= wait <= most


@pytest.mark.parametrize(
    "busy",
    [
        lambda: Error(429, headers={"Retry-After": "40"}),
        lambda: Error(429, headers={"Retry-After": "1", "retry-after-ms": "40000"}),
        lambda: Error(503, headers={"Retry-After": formatdate(time.time() + 40, usegmt=True)}),
        lambda: Raw({"error": {"details": [{"links": []}, {"retryDelay": "40s"}]}}, 429),
    ],
)
def test_the_wait_that_an_endpoint_asks_for_is_honoured(fake, busy):
    fake.answers, stop = [busy(), "Hi."], Patient()

    assert model_at(fake.endpoint("http-json"), stop=stop).complete(HELLO).text == "Hi."
    assert stop.waits == [pytest.approx(40, abs=5)]


def test_a_wait_past_the_calls_budget_is_not_begun(fake):
    fake.answers, stop = [Error(429, headers={"Retry-After": "3600"})], Patient()

    with pytest.raises(EndpointError, match="rate-limited"):
        model_at(fake.endpoint("http-json"), stop=stop).complete(HELLO)

    assert stop.waits == []


@pytest.mark.parametrize(
    ("provider", "error", "advice"),
    [
        *((provider, Error(401), "needs a key") for provider in PROVIDERS),
        ("gemini", Error(400, "API key not valid."), "needs a key"),
        ("openai", Error(429, "Check your plan.", "insufficient_quota"), "out of credit"),
        ("anthropic", Error(413, "Too big.", "request_too_large"), "limit on request size"),
        ("openai", Error(400, "The maximum context length is 8192."), "--max-model-len"),
        ("openai", Raw({"detail": "At most 8192 (`--max-model-len`)."}, 400), "model's context"),
        ("openai", Raw({"detail": "Server is pinned to 'a'; requested 'b'."}, 400), "model's name"),
    ],
)
def test_what_waiting_cannot_cure_is_tried_once(fake, provider, error, advice):
    fake.answers = [error, "Hi."]

    with pytest.raises(EndpointError, match=advice):
        model_at(fake.endpoint(provider)).complete(HELLO)

    assert len(fake.calls) == 1


@pytest.mark.parametrize("slow", [Say("Hi.", delay_s=60), Raw(b" " * 6000, drip_s=0.01)])
def test_the_time_out_bounds_a_whole_try(fake, slow):
    fake.answers = [slow]

    with pytest.raises(EndpointError, match=r"no answer within 0\.15 s"):
        model_at(fake.endpoint("http-json", timeout_s=0.15), retries=ONCE).complete(HELLO)


def test_a_stop_hangs_up_on_a_call_in_flight(fake):
    stop = threading.Event()
    fake.answers = lambda call: stop.set() or Say("Hi.", delay_s=60)

    with pytest.raises(EndpointError, match="stopped"):
        model_at(fake.endpoint("http-json"), stop=stop).complete(HELLO)


def test_an_oversized_reply_is_refused_and_a_very_long_text_marked_as_cut(fake):
    fake.answers = ["a" * MAX_REPLY_BYTES, "a" * (MAX_REPLY_CHARS + 1)]
    model = model_at(fake.endpoint("http-json"))

    with pytest.raises(EndpointError, match="larger than 4 MiB"):
        model.complete(HELLO)
    reply = model.complete(HELLO)

    assert (len(reply.text), reply.truncated) == (MAX_REPLY_CHARS, True)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_text_that_stores_and_readers_trip_on_is_replaced(fake, provider):
    fake.answers = ["a\x00b\u2028c\x85d\ud800e 😀"]

    assert model_at(fake.endpoint(provider)).complete(HELLO).text == "ab\nc\nd\ufffde 😀"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_an_echoed_key_appears_in_no_reply_error_or_log(fake, provider, caplog):
    caplog.set_level("DEBUG")
    model = model_at(fake.endpoint(provider, api_key=KEY), retries=ONCE)
    encoded = base64.b64encode(KEY.encode()).decode()
    fake.answers = [f"{KEY} {quote(KEY, safe='')} {encoded}"]
    seen = [model.complete(HELLO).text]

    for echo in (
        Error(401, f"Bad key {KEY}", code=KEY),
        Error(400, "word " * 77 + KEY),
        Raw(f"Bearer {KEY}".encode(), 500),
        Raw(b"", 302, {"Location": f"/login?key={quote(KEY, safe='')}"}),
        Raw(b"", 500, {"X-Echo": KEY}),
        Raw({"choices": KEY, "content": KEY, "candidates": KEY, "ok": KEY}),
    ):
        fake.answers = [echo]
        with pytest.raises(EndpointError) as failed:
            model.complete(HELLO)
        assert failed.value.__context__ is None
        seen += [*traceback.format_exception(failed.value), repr(vars(failed.value.fault))]

    assert seen[0] == "[key] [key] [key]"
    assert "planted" not in f"{seen} {caplog.text}"


def test_a_placeholder_key_garbles_nothing(fake):
    fake.answers = ["There are none left."]

    reply = model_at(fake.endpoint("http-json", api_key="none")).complete(HELLO)

    assert reply.text == "There are none left."


def test_a_key_that_would_break_its_header_is_never_sent(fake):
    with pytest.raises(EndpointError, match="Paste it again") as failed:
        model_at(fake.endpoint("http-json", api_key="sk-one\r\nX-Two: 2")).complete(HELLO)

    assert fake.calls == []
    assert "sk-one" not in str(failed.value)
