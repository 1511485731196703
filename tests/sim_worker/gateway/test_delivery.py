"""Servers that lose part of a request without saying so, at the check and during a run."""

import threading
import time
from copy import copy
from dataclasses import replace

import pytest

from egobench.chat import ChatMessage, ChatRequest, EndpointError
from sim_worker.gateway import EpisodeModels, check_endpoints
from sim_worker.messages import CheckJob, EpisodeJob, EpisodeSettings
from tests.sim_worker.gateway.calling import QUICK
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, PROVIDERS, Drop, Error, Say, attentive

SETTINGS = EpisodeSettings(frame_max_side=32)


def tokens(call, per_image=256):
    return len(call.text) // 4 + 4 * len(call.turns) + per_image * len(call.images)


def keeping(call, system=None, turns=None):
    kept = copy(call)
    kept.system = call.system if system is None else system
    kept.turns = call.turns if turns is None else turns
    kept.images = [image for turn in kept.turns for image in turn.images]
    kept.text = "\n".join([kept.system, *(turn.text for turn in kept.turns)])
    return kept


def whole(call):
    return call


def oldest_turns_dropped(window):
    def cut(call):
        while tokens(call) > window and len(call.turns) > 1:
            call = keeping(call, turns=call.turns[1:])
        return call

    return cut


def images_kept(part):
    def cut(call):
        places = [(n, i) for n, turn in enumerate(call.turns) for i in range(len(turn.images))]
        turns = [
            replace(turn, images=[x for i, x in enumerate(turn.images) if (n, i) in places[part]])
            for n, turn in enumerate(call.turns)
        ]
        return keeping(call, turns=turns)

    return cut


def ends_kept(call):
    """Half of the images at most, the first and the last among them."""
    if len(call.images) <= 16:
        return call
    first, *others = call.turns
    return keeping(call, turns=[replace(first, images=first.images[::2][:15]), *others])


def middle_turns_dropped(call):
    while tokens(call) > 10_000 and len(call.turns) > 4:
        middle = len(call.turns) // 2
        call = keeping(call, turns=call.turns[:middle] + call.turns[middle + 1 :])
    return call


def server(cut=whole, count=tokens, model=attentive):
    return lambda call: Say(model(seen := cut(call)), input_tokens=count(seen))


def weak(call):
    return "A picture of a room."


def check(fake, provider="http-json", settings=SETTINGS):
    job = CheckJob(assistant=fake.endpoint(provider), settings=settings, addresses=LOOPBACK)
    return check_endpoints(job)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_weak_but_whole_model_passes_on_its_counts(fake, provider):
    fake.answers = server(model=weak)

    result = check(fake, provider)

    assert (result.warnings, result.findings.tokens_per_image, len(fake.calls)) == ((), 256, 5)


@pytest.mark.parametrize("frame_cap", [0, 1, 2])
@pytest.mark.parametrize("max_ticks", [1, 2])
def test_the_smallest_runs_pass_too(fake, frame_cap, max_ticks):
    fake.answers = server(model=weak)
    settings = EpisodeSettings(frame_max_side=32, frame_cap=frame_cap, max_ticks=max_ticks)

    assert check(fake, settings=settings).warnings == ()


LOSSES = [
    (oldest_turns_dropped(2048), "OLLAMA_CONTEXT_LENGTH"),
    (oldest_turns_dropped(9000), "OLLAMA_CONTEXT_LENGTH"),
    (images_kept(slice(-8, None)), "limit on images"),
    (images_kept(slice(31)), "limit on images"),
    (images_kept(slice(0)), "images don't reach the model"),
]


@pytest.mark.parametrize(
    ("cut", "advice"), [*LOSSES, (lambda call: keeping(call, system=""), "system role")]
)
def test_a_loss_shows_in_the_counts_whatever_the_model_can_do(fake, cut, advice):
    fake.answers = server(cut, model=weak)

    assert advice in check(fake).message


@pytest.mark.parametrize(("cut", "advice"), LOSSES)
@pytest.mark.parametrize("count", [None, 0, 100])
def test_without_counts_a_loss_shows_in_a_planted_fact(fake, cut, advice, count):
    fake.answers = server(cut, count=lambda call: count)

    assert advice in check(fake).message


@pytest.mark.parametrize("cut", [ends_kept, middle_turns_dropped])
@pytest.mark.parametrize("count", [tokens, lambda call: None])
def test_a_loss_in_the_middle_is_not_excused_by_a_model_that_recalls_both_ends(fake, cut, count):
    fake.answers = server(cut, count)

    assert "silently cuts" in check(fake).message


@pytest.mark.parametrize(
    "count", [lambda call: 2050, *(lambda c, n=n: min(tokens(c), n) for n in (2050, 8192, 10_000))]
)
def test_a_count_that_stops_at_the_context_length_is_refused(fake, count):
    fake.answers = server(count=count, model=weak)

    assert "OLLAMA_CONTEXT_LENGTH" in check(fake).message


def test_a_cut_is_found_in_a_run_without_frames(fake):
    fake.answers = server(oldest_turns_dropped(1800), model=weak)

    assert "OLLAMA_CONTEXT" in check(fake, settings=EpisodeSettings(frame_cap=0)).message


def test_a_model_that_sees_is_not_refused_for_counts_that_leave_images_out(fake):
    fake.answers = server(count=lambda call: tokens(call, per_image=1))

    result = check(fake)

    assert (result.warnings, result.findings.tokens_per_image) == ((), 0)


def test_with_neither_counts_nor_recall_the_check_says_that_it_proved_nothing(fake):
    fake.answers = server(count=lambda call: None, model=weak)

    assert "could not prove" in check(fake).warnings[0]


def test_a_model_that_recalls_only_now_and_then_is_not_taken_for_a_cut(fake):
    def forgetful(call):
        return attentive(call) if "pumpkin" in call.text and len(call.turns) < 20 else weak(call)

    fake.answers = server(count=lambda call: None, model=forgetful)

    assert "could not prove" in check(fake).warnings[0]


def play(fake, later, turns=12):
    """An episode, after a check that the server passed. History is cut in a block now and then."""
    fake.answers = server(model=weak)
    endpoint = check(fake).adjusted(fake.endpoint("http-json"), "assistant")
    fake.answers = server(*later, model=lambda call: "$silent$")
    job = EpisodeJob(task_id="T", taskpack="", assistant=endpoint, addresses=LOOPBACK)
    models, history = EpisodeModels(job, lambda event: None, retries=QUICK), []
    for turn in range(turns):
        if turn == 10:
            history = [replace(message, images=()) for message in history]
        history.append(ChatMessage("user", "Wearer: Now what?", (b"frame",) * (turn % 2 * 4)))
        reply = models.assistant.complete(ChatRequest("Help the wearer. " * 150, tuple(history)))
        history.append(ChatMessage("assistant", reply.text))
    return models


def test_a_whole_server_is_never_suspected_during_a_run(fake):
    assert play(fake, [whole]).failure is None


@pytest.mark.parametrize(
    "later",
    [
        [oldest_turns_dropped(4096)],
        [images_kept(slice(0))],
        [whole, lambda call: min(tokens(call), 4096)],
    ],
)
def test_a_server_that_starts_to_lose_input_voids_the_attempt(fake, later):
    with pytest.raises(EndpointError, match=r"cuts the context or drops images.*OLLAMA_CONTEXT"):
        play(fake, later)


class Crowded:
    """A whole server, each of whose calls takes `call_s`. It notes the most that it had at once."""

    def __init__(self, when_busy=None, call_s=0.05, cut=whole):
        self.when_busy, self.call_s, self.answer = when_busy, call_s, server(cut, model=weak)
        self.turn, self.under_way, self.most = threading.Lock(), [], 0

    def __call__(self, call):
        self.under_way.append(call)
        self.most = max(self.most, len(self.under_way))
        try:
            if not self.turn.acquire(blocking=self.when_busy is None):
                return self.when_busy
            time.sleep(self.call_s)
            self.turn.release()
            return self.answer(call)
        finally:
            self.under_way.remove(call)


def test_all_of_the_checks_calls_wait_for_the_model_together(fake):
    everyone, answer = threading.Barrier(5, timeout=20), server(model=weak)
    fake.answers = lambda call: (everyone.wait(), answer(call))[1]

    result = check(fake)

    assert (result.warnings, result.findings.tokens_per_image, len(fake.calls)) == ((), 256, 5)


@pytest.mark.parametrize("when_busy", [None, Error(429), Error(500), Error(400), Drop()])
@pytest.mark.parametrize("head_start_s", [0, 60])
def test_a_server_of_one_call_at_a_time_is_judged_alike(fake, monkeypatch, when_busy, head_start_s):
    monkeypatch.setattr("sim_worker.gateway.check.HEAD_START_S", head_start_s)
    fake.answers = Crowded(when_busy)
    result = check(fake)
    fake.answers = Crowded(when_busy, 0.01, images_kept(slice(31)))

    assert (result.warnings, result.findings.tokens_per_image) == ((), 256)
    assert "limit on images" in check(fake).message


def test_time_in_a_queue_behind_the_checks_own_calls_is_not_warned_of(fake):
    answer = server(model=weak)

    def queued(call):
        is_first = sum(len(each.images) == 32 for each in fake.calls) == 1
        return replace(answer(call), delay_s=2.1 * (is_first and len(call.images) == 32))

    fake.answers, endpoint = queued, fake.endpoint("http-json", timeout_s=2)
    job = CheckJob(assistant=endpoint, settings=SETTINGS, addresses=LOOPBACK)

    assert (check_endpoints(job).warnings, len(fake.calls)) == ((), 6)


def test_a_run_of_few_calls_at_once_is_checked_one_call_at_a_time(fake):
    fake.answers = Crowded()
    job = CheckJob(assistant=fake.endpoint("http-json"), settings=SETTINGS, addresses=LOOPBACK)

    assert (check_endpoints(job, calls_at_once=1).warnings, fake.answers.most) == ((), 1)
