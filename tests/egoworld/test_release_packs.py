"""InteractiveWorld's own packs, where a checkout is at hand."""

import pytest

from egoworld import World
from taskpacks.release import read_release

SAMPLE = (
    "ASK-12802",
    "FIND-13004",
    "GUIDE-111004",
    "NARRATE-14004",
    "ORCHESTRATE-13006",
    "WATCH-108002",
)
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(1, 10))]


@pytest.fixture(scope="module")
def packs(release_dir):
    return {task.task_id: task.pack for task in read_release(release_dir, partial=True).tasks}


def replay(pack, plan, seed):
    world = World(pack, seed=seed, render=False)
    for command in pack.story.prologue.actions:
        step = world.step(command)
        assert step.ok, f"{command}: {step.detail}"
        if command.family == "look_at":
            (key,) = command.keys
            assert key in (step.clip.legible() if world.thing(key).print else step.clip.visible())
    world.take_baseline()
    assert world.score().progress == 0
    assert all(world.step(command).ok for command in plan)
    return world.score().success


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("task_id", SAMPLE)
def test_the_oracle_succeeds_and_the_default_fails(packs, task_id, seed):
    pack = packs[task_id]
    assert replay(pack, pack.runtime.oracle_commands, seed)
    # This one's default reaches the same state by a longer way.
    assert replay(pack, pack.runtime.default_commands, seed) is (task_id == "ORCHESTRATE-13006")
