"""What decides a score may change only with the protocol's number. No frame is drawn here."""

import numpy as np

from egobench.world_model import PROTOCOL, planner, vision_planner
from egobench.world_model.episode import make_environment
from egobench.world_model.images import similarity
from egobench.world_model.tasks import RULES, SUITES
from taskpacks import digest_of

RECORDED = {2: "sha256:809aea2d72413aff"}


def behaviour():
    rng = np.random.default_rng(0)
    frames = rng.integers(0, 256, (2, 5, 4, 4, 3), dtype=np.uint8).repeat(8, 2).repeat(8, 3)
    for task in (task for suite in SUITES.values() for task in suite.draw()[::23]):
        world, plans = make_environment(task, 32), planner.propose(task, 0, 4)
        state = world.start
        for action in sum(plans, ()):
            state = world.after(state, action)
        costs = [round(cost, 3) for cost in planner.costs(task, frames, frames[0, 0])]
        yield repr((task, world.start, state, world.goal, world.question, plans, costs))
    yield repr((RULES, vision_planner.SYSTEM, f"{similarity(frames[0], frames[1]).mean():.3f}"))


def test_behaviour_is_what_this_protocol_recorded():
    assert digest_of(list(behaviour()))[:23] == RECORDED[PROTOCOL]
