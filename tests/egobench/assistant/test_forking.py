import pickle
from copy import deepcopy

import pytest

from egobench.assistant.baselines import baseline
from egobench.assistant.factory import make_episode
from egobench.assistant.scenarios import SMOKE
from egobench.assistant.scenarios.compiler import compile_pack
from tests.egobench.assistant.acting import ScriptedModel, commands_of
from tests.egobench.assistant.packs import pack

COPIES = {"deepcopy": deepcopy, "pickle": lambda episode: pickle.loads(pickle.dumps(episode))}
either_way = pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)


def begun(task, **options):
    episode = make_episode(task, **{"render": False, **options})
    episode.reset()
    return episode


@either_way
@pytest.mark.parametrize("draft", SMOKE.drafts(), ids=lambda draft: draft.scenario.name)
def test_an_episode_that_is_copied_at_every_tick_ends_as_the_original_does(draft, copy):
    original, oracle = begun(compile_pack(draft)), baseline("oracle-verbal")
    fork = copy(original)
    while not original.over:
        reply = oracle(original)
        assert fork.step(reply).events == original.step(reply).events
        fork = copy(fork)
    assert fork.ending == original.ending and fork.ending.native.strict_success


@either_way
def test_a_fork_and_its_original_go_their_own_ways(copy):
    original = begun(pack())
    original.step("Put the red mug on the table.")
    assert original.human.busy
    fork = copy(original)
    fork.step("No, put it in the sink.")
    original.step("$silent$")
    assert commands_of(fork.trace.events) == ["Grab red_mug", "PutInside red_mug sink"]
    assert commands_of(original.trace.events) == ["Grab red_mug", "PutOn red_mug table"]
    assert not fork.step("$done$").ending.native.strict_success
    assert original.step("$done$").ending.native.strict_success


@either_way
def test_a_copy_sends_the_same_images(copy):
    original = begun(pack(), render=True)
    original.request()
    fork = copy(original)
    for episode in (original, fork):
        episode.step("Pick up the red mug.")
    assert fork.request() == original.request()
    assert len(fork.request().messages[-1].images) == 3


def test_forks_share_a_model_humans_model():
    model = ScriptedModel("")
    deepcopy(begun(pack(), human=model)).step("Pick up the red mug.")
    assert model.requests


def test_a_void_is_returned_with_the_events_that_led_to_it():
    episode = make_episode(pack(opening="Grab red_mug; Grab blue_mug"), render=False)
    last = episode.reset()
    assert (last.void.check, last.update, last.events[-1].ok) == ("scene_setup_ok", None, False)
    with pytest.raises(RuntimeError, match="over"):
        episode.step("$silent$")


def test_a_question_about_what_was_meant_is_marked_and_a_report_is_not():
    episode = begun(pack())
    asked, reported = (episode.step(f"Pick up the {it}.").events[-1] for it in ("jar", "red mug"))
    assert (asked.clarification, reported.clarification) == (True, False)
