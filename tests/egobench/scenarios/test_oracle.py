"""The oracle carries on from wherever wrong advice has led, or the task is truly lost."""

import pytest

from egobench.assistant.factory import make_episode
from egobench.assistant.oracle import Oracle, broken_for_good
from egobench.assistant.oracle.wording import instructions
from egobench.assistant.scenarios import HOME, HOME_HARD
from egobench.assistant.scenarios.authoring import Rng
from egobench.assistant.scenarios.compiler import compile_pack
from egobench.assistant.settings import EpisodeSettings
from taskpacks import Command

GUIDED = [it for it in (*HOME.scenarios, *HOME_HARD.scenarios) if it.category != "Prevention"]


def wrong_advice(episode, dice):
    things = {key: it for key, it in episode.world.things().items() if not it.absent}
    thing = dice.pick([key for key, it in things.items() if it.kind == "object"])
    place = dice.pick([key for key, it in things.items() if it.kind != "object"])
    verb = "PutInside" if things[place].kind == "container" else "PutOn"
    command = dice.pick([Command(verb, (thing, place))] * 3 + [Command("Grab", (thing,))])
    return next(instructions(command, things, blind=episode.body.blind), "Look around.")


def derailed(scenario, seed):
    """Played by the oracle, but for three pieces of wrong advice at seeded ticks."""
    dice = Rng("derail", scenario.name, seed)
    pack = compile_pack(scenario.draft(seed, dice.below(5)))
    episode = make_episode(pack, EpisodeSettings(max_ticks=250), render=False)
    episode.reset()
    oracle, wrong_at = Oracle(), dice.sample(range(len(pack.interaction.oracle_commands) + 2), 3)
    while not episode.over:
        if episode.tick in wrong_at:
            episode.step(wrong_advice(episode, dice))
            if episode.human.busy:
                episode.step("$silent$")
        else:
            episode.step(oracle(episode))
    return episode


def assert_saved_or_lost_for_a_reason(episode):
    unmet = [goal.text for goal in episode.ending.goals if not goal.ok]
    assert episode.ending.native.strict_success or broken_for_good(episode), unmet


@pytest.mark.parametrize("scenario", GUIDED[::7], ids=lambda it: it.name)
def test_the_oracle_mends_wrong_advice(scenario):
    assert_saved_or_lost_for_a_reason(derailed(scenario, 1))


def test_it_does_not_ask_them_to_pick_up_what_they_hold():
    episode = make_episode(compile_pack(HOME.scenario("guest-breakfast").draft(0, 0)), render=False)
    episode.reset()
    grab = episode.pack.interaction.oracle_commands[0]
    episode.step(next(instructions(grab, episode.world.things(), blind=False)))
    assert episode.world.held == grab.keys[0]
    reply = Oracle()(episode)
    assert "Put it on the tray" in reply and "from the" not in reply


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", [2, 3, 4])
@pytest.mark.parametrize("scenario", GUIDED, ids=lambda it: it.name)
def test_the_oracle_mends_wrong_advice_in_every_scenario(scenario, seed, record_property):
    episode = derailed(scenario, seed)
    record_property("saved", episode.ending.native.strict_success)
    assert_saved_or_lost_for_a_reason(episode)
