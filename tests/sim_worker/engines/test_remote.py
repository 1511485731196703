import os
from contextlib import closing

import pytest

from egobench.chat import ChatReply
from sim_worker.engines import EngineCrashed, EnginePool, Playthrough, RemotePlaythrough, Setup
from taskpacks import InputError
from tests.egobench.assistant.packs import pack
from tests.egoboard.agents import REPLIES
from tests.support.server import descendants
from tests.support.short_suite import short_pack

SETUP = Setup(short_pack(), render=False)


class Poison:
    """Ends the process that unpickles it."""

    def __reduce__(self):
        return os._exit, (3,)


@pytest.fixture(scope="module")
def pool():
    with closing(EnginePool(1)) as pool:
        yield pool


def test_many_episodes_wait_in_one_process():
    def engines():
        return {pid for pid, line in descendants(os.getpid()).items() if "engines.host" in line}

    before = engines()
    with closing(EnginePool(1)) as pool:
        episodes = [RemotePlaythrough(SETUP, pool) for _ in range(5)]
        assert all(episode.reset().request for episode in episodes)
        assert len(engines() - before) == 1
    assert not engines() - before


def test_a_crash_costs_only_the_episode_that_keeps_causing_it(pool):
    local, bystander, culprit = Playthrough(SETUP), *(RemotePlaythrough(SETUP, pool) for _ in "ab")
    culprit.reset()
    assert bystander.reset() == local.reset()
    assert bystander.step(REPLIES[0]) == local.step(REPLIES[0])
    with pytest.raises(EngineCrashed, match="exit code 3"):
        culprit.step(Poison())
    ticks = [bystander.step(reply) for reply in REPLIES[1:]]
    assert ticks == [local.step(reply) for reply in REPLIES[1:]]
    assert ticks[-1].outcome.native.strict_success


def test_a_model_human_is_asked_from_here_while_the_engine_plays_others(pool):
    action = "<action>[Grab] <red_mug> (1), [Put] <red_mug> (1) <table> (1)</action>"
    replies, other = ["No such reply.", action], RemotePlaythrough(SETUP, pool)
    other.reset()

    class Human:
        def complete(self, request):
            other.step("$silent$")
            return ChatReply(replies.pop(0))

    setup = Setup(pack(), baseline="oracle-verbal", human="model", render=False)
    episode = RemotePlaythrough(setup, pool, Human())
    tick = episode.reset()
    while not tick.outcome:
        tick = episode.step()
    assert tick.outcome.native.strict_success and not replies


def test_a_pack_that_cannot_be_played_raises_what_it_would_here(pool):
    unopened = short_pack().model_copy(update={"has_opening": False})
    with pytest.raises(InputError, match="opening"):
        RemotePlaythrough(Setup(unopened, render=False), pool).reset()
