"""Steps a second with frames, through Gymnasium's `AsyncVectorEnv`, beside the machine's limit.

    python -m benchmarks.environment [--processes N] [--steps 100] [--suite home]

Each environment plays fresh tasks with the oracle's replies, which are worked out within the time.
The first row is as many processes, each playing the same tasks on the bare core: no Gymnasium, no
pipe, no decoding, and no waiting for the slowest. Resets take time, and don't count as steps.
With the replies ready, the oracle is not asked again, which leaves the environment's own cost.
The last line is the graphics' own limit: as many processes that only draw views made beforehand.
"""

import argparse
import multiprocessing
import time
from functools import partial

import gymnasium
from gymnasium.utils.seeding import np_random

from benchmarks.render import clips_of
from egoboard.environment.sampling import TaskSampler
from egoworld import World, check_graphics
from sim_worker.engines import Playthrough, Setup, cores

DRAWING_S = 3
WARM_UP = 25
"""Steps until every engine has started, and has modelled what most worlds share."""


def through_gymnasium(suite, processes, steps, replies, prefetch):
    """`replies` has each step's actions. The oracle adds those that it lacks."""
    envs = gymnasium.make_vec(
        "egoboard/Assistant-v0", processes, "async", suite=suite, prefetch=prefetch
    )
    envs.reset(seed=0)
    resetting = 0
    for number in range(WARM_UP + steps):
        if number in (0, WARM_UP):
            started, played, frames = time.monotonic(), 0, 0
        if number == len(replies):
            replies.append(envs.call("oracle_reply"))
        observations, _, terminated, truncated, _ = envs.step(replies[number])
        played += processes - resetting
        frames += sum(map(len, observations["frames"]))
        resetting = (terminated | truncated).sum()
    took_s = time.monotonic() - started
    envs.close()
    return played / took_s, frames / took_s


def bare(suite, seed, steps, everybody):
    tasks, (rng, _) = TaskSampler(suite, None), np_random(seed)
    tick = None
    for number in range(-1, WARM_UP + steps):
        if number == WARM_UP:
            everybody.wait()
        if number in (-1, WARM_UP):
            started, played, frames = time.monotonic(), 0, 0
        if tick is None or tick.outcome:
            episode = Playthrough(Setup(tasks.draw(rng, {}).pack))
            tick = episode.reset()
        else:
            tick, played = episode.step(episode.oracle_reply()), played + 1
        frames += len(tick.request.messages[-1].images) if tick.request else 0
    return started, time.monotonic(), played, frames


def only_drawing(suite, seed, steps, everybody):
    check_graphics()
    from egoworld.render.renderer import Renderer
    from egoworld.render.stage import shared_stage

    pack = TaskSampler(suite, None).draw(np_random(seed)[0], {}).pack
    world = World(pack)
    shown = [clip.arrangement(i) for clip in clips_of(world, pack) for i in clip.key_frames]
    views = list(map(Renderer(shown[0], pack, world.frame_size).view, shown))
    with shared_stage() as stage:
        for view in views:
            stage.draw(view)
        everybody.wait()
        started, frames = time.monotonic(), 0
        while time.monotonic() < started + DRAWING_S:
            stage.draw(views[frames % len(views)])
            frames += 1
    return started, time.monotonic(), 0, frames


def side_by_side(work, suite, processes, steps):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(processes) as pool:
        everybody = manager.Barrier(processes)
        jobs = [(suite, seed, steps, everybody) for seed in range(processes)]
        starts, ends, played, frames = zip(*pool.starmap(work, jobs, chunksize=1), strict=True)
    took_s = max(ends) - min(starts)
    return sum(played) / took_s, sum(frames) / took_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=cores())
    parser.add_argument("--steps", type=int, default=100, help="for each process")
    parser.add_argument("--suite", default="home")
    given = parser.parse_args()
    sizes = given.suite, given.processes, given.steps
    replies = []
    rows = {
        "The bare core": partial(side_by_side, bare, *sizes),
        "AsyncVectorEnv": partial(through_gymnasium, *sizes, replies, prefetch=False),
        "with prefetch": partial(through_gymnasium, *sizes, [], prefetch=True),
        "replies ready": partial(through_gymnasium, *sizes, replies, prefetch=True),
    }
    for name, measure in rows.items():
        steps, frames = measure()
        print(f"{name:15} {steps:7.1f} steps/s {frames:7.1f} frames/s", flush=True)
    _, most = side_by_side(only_drawing, *sizes)
    print(f"{'Only drawing':15} {most * steps / frames:7.1f} steps/s {most:7.1f} frames/s")
    print(f"{given.processes} processes on {cores()} cores, {check_graphics().renderer}")


if __name__ == "__main__":
    main()
