import copy
import math
import pickle

import numpy as np
import pytest

from egobench.chat import ChatRequest
from egobench.world_model import models, planner, vision_planner
from egobench.world_model.actions import FORWARD, LEFT, RIGHT, as_text, as_viewpoints
from egobench.world_model.environment import Question
from egobench.world_model.episode import Episode, Imagine, make_environment
from egobench.world_model.images import similarity
from egobench.world_model.tasks import MOST_ROLLOUTS, SUITES, Task
from egobench.world_model.wire import BadReply


def task(kind, level=1, seed=1):
    return Task(kind=kind, room="kitchen", level=level, seed=seed)


def test_each_draw_fills_the_same_slots_with_other_tasks():
    public, other = (SUITES["world-model"].draw(seed) for seed in (0, "secret"))
    assert len({each.task_id for each in public}) == 120
    assert [each.task_id for each in public] == [each.task_id for each in other]
    assert not {each.seed for each in public} & {each.seed for each in other}


def test_a_plan_says_the_same_in_all_three_forms():
    plan = (FORWARD, *[LEFT] * 4, FORWARD, RIGHT)
    assert as_viewpoints(plan)[-2:] == ((0.2, 0.2, 90), (0.2, 0.2, 67.5))
    assert as_text(plan[:2]) == "Move forward 0.2 m, then turn left 22.5 degrees."
    assert as_text((5,)) == "Swap what is at the back left and the back middle of the table."


def test_the_viewpoints_are_where_the_walker_goes():
    world, plan = make_environment(task("navigation"), 32), (LEFT, FORWARD, RIGHT, RIGHT, FORWARD)
    world.floor.is_clear = lambda *_: True
    state = start = world.start
    for action in plan:
        state = world.after(state, action)
    ahead, left, azimuth = as_viewpoints(plan)[-1]
    cos, sin = math.cos(start.yaw), math.sin(start.yaw)
    expected = (start.x - ahead * sin - left * cos, start.y + ahead * cos - left * sin)
    assert state.point == pytest.approx(expected, abs=1e-3)
    assert state.degrees == pytest.approx((start.degrees + azimuth) % 360)


def test_nobody_walks_through_a_wall():
    world = make_environment(task("navigation"), 32)
    state = world.start
    for _ in range(60):
        state = world.after(state, FORWARD)
    assert world.after(state, FORWARD) == state and world.floor.is_free(state.point)


@pytest.mark.parametrize("kind", ["navigation", "rearrangement"])
def test_more_rollouts_only_add_plans_with_other_beginnings(kind):
    most = planner.propose(task(kind), 3, MOST_ROLLOUTS)
    assert most[:4] == planner.propose(task(kind), 3, 4)
    assert len(set(most)) == MOST_ROLLOUTS


def test_the_engine_solves_what_the_planner_alone_does_not():
    episode = Episode(task("rearrangement", level=2), side=64, rollouts=MOST_ROLLOUTS)
    scores = models.play(episode, models.engine).scores
    assert (scores["gain"], scores["success"], scores["controllability"]) == (1, 1, 1)


@pytest.mark.parametrize("kind", ["navigation", "rearrangement"])
def test_a_frozen_frame_leads_to_the_same_decisions_as_no_model(kind):
    unaided = Episode(task(kind), side=32, aided=False).reset()
    episode = Episode(task(kind), side=32)
    last, texts = episode.reset(), []
    while last.call:
        last = episode.step(models.frozen(episode, last.call))
        texts += [moment.decision.text for moment in last.moments]
    assert texts == [moment.decision.text for moment in unaided.moments]
    assert last.ending.scores["gain"] == 0 == unaided.ending.scores["gain"]


def test_the_planner_believes_the_frames_and_not_the_world():
    episode = Episode(task("navigation"), side=32)
    frames = models.noise(episode, episode.reset().call)
    frames[2] = episode.environment.cue()
    assert episode.step(frames).moments[0].decision.chosen == 2


def test_a_bad_reply_fails_the_episode_and_keeps_its_control():
    episode = Episode(task("rearrangement"), side=32)
    episode.reset()
    ending = episode.step(BadReply("Too few.")).ending
    assert (ending.stop_reason, ending.success) == ("bad_reply", False)
    assert ending.scores["gain"] == -ending.unaided_success


def test_a_copy_and_a_pickle_go_on_alike():
    episode = Episode(task("rearrangement", level=5), side=32)
    call = episode.step(models.engine(episode, episode.reset().call)).call
    forks = [copy.deepcopy(episode), pickle.loads(pickle.dumps(episode)), episode]
    assert len({fork.step(models.engine(fork, call)).moments[0].decision for fork in forks}) == 1


def test_similarity_falls_from_the_same_frame_to_noise():
    world = make_environment(task("navigation"), 64)
    here, near, turned = world.frame(world.goal), *world.rollout(world.goal, (FORWARD, LEFT))
    noise = np.random.default_rng(0).integers(0, 256, here.shape, dtype=np.uint8)
    same, *others = similarity(np.array([here, near, turned, noise]), here).tolist()
    assert same == pytest.approx(1) and others[0] > max(others[1:]) and others[2] < 0.2


@pytest.mark.parametrize(("kind", "level"), [("recognition", 1), ("question", 1), ("question", 2)])
def test_an_answer_is_checked_against_the_world(kind, level):
    episode = Episode(task(kind, level), side=64)
    question = episode.environment.question
    wrong = next(option for option in question.options if option != question.answer)
    assert len(episode.reset().call.messages[0].images) == 2
    call = episode.step(f"ANSWER: {wrong}").call
    assert isinstance(call, Imagine)
    request = episode.step(models.engine(episode, call)).call
    assert isinstance(request, ChatRequest) and len(request.messages[0].images) == 6
    last = episode.step("PLAN: 3")
    assert last.moments[0].decision.chosen == 2
    episode.step(models.frozen(episode, last.call))
    assert episode.step(f"I see it.\n**Answer:** {question.answer}.").ending.scores["gain"] == 1


@pytest.mark.parametrize(
    ("reply", "plan", "answer"),
    [
        ("Plan 1 hits the wall.\nPLAN: 2", 1, None),
        ("Plan 1 is poor, so PLAN: 3", 2, None),
        ("**Plan:** <4>", 3, None),
        ("PLAN: 9", 0, None),
        ("answer: The Toy Car", 0, "toy car"),
        ("ANSWER: mug or toy car", 0, None),
        ("", 0, None),
    ],
)
def test_the_planners_last_readable_line_counts(reply, plan, answer):
    question = Question("What?", ("mug", "toy car"), "mug")
    assert vision_planner.read(reply, question, 4) == vision_planner.Choice(plan, answer)


@pytest.mark.exhaustive
@pytest.mark.parametrize("suite", SUITES)
def test_every_task_of_a_draw_can_be_built_and_is_not_solved_already(suite):
    for each in SUITES[suite].draw("sweep"):
        world = make_environment(each, SUITES[suite].frame_side)
        assert world.shortest > 0 and not world.is_solved(world.start)
        assert not world.question or world.question.answer in world.question.options
