import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

import egoboard
from egobench.assistant.scenarios import HOME, SMOKE
from egoworld import World
from tests.egobench.assistant.packs import pack, pack_text
from tests.egoboard.agents import REPLIES

ID = "egoboard/Assistant-v0"


def follow_the_oracle(env):
    while True:
        _, reward, terminated, truncated, info = env.step(env.unwrapped.oracle_reply())
        if terminated or truncated:
            return reward, info
        assert reward == 0


@pytest.mark.parametrize("frames", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_it_passes_gymnasiums_checker_without_a_warning(short_suite, frames):
    env = gymnasium.make(ID, suite=short_suite if frames else "home", frames=frames)
    with warnings.catch_warnings(action="error"):
        check_env(env.unwrapped)


def test_tasks_are_endless_and_never_the_public_ones_unless_asked_for():
    env = gymnasium.make(ID, frames=False)
    slot = {"scenario": "top-up", "level": 2}
    infos = [env.reset(seed=seed, options=slot)[1] for seed in (0, 1, None, None, 1)]
    assert all(slot.items() <= info.items() for info in infos)
    ids = [info["task_id"] for info in infos]
    public = HOME.scenario("top-up").draft(HOME.public_seed, 1).task_id
    assert len({*ids, public}) == 5 and ids[1] == ids[4]
    assert env.reset(options={"task_id": public})[1]["task_id"] == public


def test_a_fixed_suite_stays_fixed():
    env = gymnasium.make(ID, suite="smoke", frames=False)
    drawn = {env.reset(seed=seed)[1]["task_id"] for seed in range(3)}
    assert drawn <= {draft.task_id for draft in SMOKE.drafts()}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": 0}, "has no level 0. It has: 1, 2"),
        ({"scenario": "juggling"}, "has no scenario"),
        ({"task_id": "ASK-1"}, "not among the tasks"),
        ({"levle": 1}, "'levle' is not an option"),
    ],
)
def test_a_wrong_option_is_named(options, cause):
    with pytest.raises(egoboard.InputError, match=cause):
        gymnasium.make(ID, frames=False).reset(options=options)


def test_strict_success_is_rewarded_at_the_end_and_nothing_else_is(short_taskpack):
    env = gymnasium.make(ID, taskpack=short_taskpack, frames=False)
    env.reset()
    reward, info = follow_the_oracle(env)
    assert (reward, info["result"]["strict_success"]) == (1, True)
    with pytest.raises(ResetNeeded):
        env.step("$done$")
    env.reset()
    _, reward, terminated, truncated, info = env.step("$done$")
    assert (reward, terminated, truncated) == (0, True, False)
    assert "mug is on the tray" in info["result"]["why_not_passed"][0]


def test_a_void_episode_is_truncated_with_its_reason(tmp_path):
    (path := tmp_path / "met.json").write_text(pack_text(goals=[("on", "red_mug", "counter")]))
    env = gymnasium.make(ID, taskpack=path, frames=False)
    env.reset()
    _, reward, terminated, truncated, info = env.step("$silent$")
    assert (reward, terminated, truncated) == (0, False, True)
    assert info["void"].startswith("scene_setup_ok failed") and "result" not in info


@pytest.mark.parametrize("frames", [False, True])
@pytest.mark.parametrize("fork", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_fork_goes_its_own_way(short_taskpack, fork, frames):
    env = gymnasium.make(ID, taskpack=short_taskpack, frames=frames)
    env.reset()
    env.step(REPLIES[0])
    before, loser, twin = env.unwrapped.messages(), fork(env), fork(env)
    assert loser.step("$done$")[1:3] == (0, True)
    loser.close()
    assert env.unwrapped.messages() == twin.unwrapped.messages() == before
    assert data_equivalence(env.step(REPLIES[1]), twin.step(REPLIES[1]), exact=True)
    env.close()
    assert follow_the_oracle(twin)[0] == 1


def test_prefetching_changes_no_task_and_no_frame(short_suite):
    def openings(prefetch):
        with gymnasium.make(ID, suite=short_suite, prefetch=prefetch) as env:
            seen = [env.reset(seed=1), env.reset(), copy.deepcopy(env).reset(), env.reset()]
            return [*seen, env.reset(seed=1), env.step("$done$")]

    plain = openings(prefetch=False)
    assert data_equivalence(openings(prefetch=True), plain, exact=True)
    assert len({info["task_id"] for *_, info in plain}) > 1


def test_the_async_vector_gives_what_one_environment_does_though_the_parent_has_drawn(tmp_path):
    words = "Où est ma tasse? 杯子 🍵"
    (path := tmp_path / "pack.json").write_text(pack_text(says=words))
    actions = ["$interrupt$Pick up the red mug from the counter. 拿", "$done$"]
    with World(pack()) as world:
        world.still().frame(0)
    single = gymnasium.make(ID, taskpack=path)
    expected = [single.reset(seed=0)[0], single.step(actions[0])[0]]
    assert words in expected[0]["text"] and np.std(expected[0]["frames"][-1]) > 5

    vector = gymnasium.vector.AsyncVectorEnv([lambda: gymnasium.make(ID, taskpack=path)] * 2)
    try:
        first, _ = vector.reset(seed=0)
        second, _, terminated, _, info = vector.step(actions)
        assert vector.call("messages")[0] == single.unwrapped.messages()
        third = vector.step(["$silent$"] * 2)[0]
    finally:
        vector.close()
    for batch, observation in zip((first, second), expected, strict=True):
        assert batch in vector.observation_space
        assert data_equivalence({key: batch[key][0] for key in batch}, observation, exact=True)
    assert list(terminated) == list(info["_result"]) == [False, True]
    assert third["text"][1] == expected[0]["text"]
