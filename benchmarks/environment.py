"""Steps a second with frames, through Gymnasium's `AsyncVectorEnv`, beside the machine's limit.

    python -m benchmarks.environment [--processes N] [--steps 100] [--suite home]

Each environment plays fresh tasks with the oracle's replies, which are worked out within the time.
The limit is as many processes, each playing the same tasks on the bare core: no Gymnasium, no pipe,
no decoding, and no waiting for the slowest. Resets take time, and don't count as steps.
The last row plays the row before it again without asking the oracle: the environment's own cost.
"""

import argparse
import multiprocessing
import time

import gymnasium
from gymnasium.utils.seeding import np_random

from egoboard.environment.sampling import TaskSampler
from egoworld import check_graphics
from sim_worker.engines import Playthrough, Setup, cores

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


def at_the_limit(suite, processes, steps):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(processes) as pool:
        everybody = manager.Barrier(processes)
        jobs = [(suite, seed, steps, everybody) for seed in range(processes)]
        starts, ends, played, frames = zip(*pool.starmap(bare, jobs, chunksize=1), strict=True)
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
        "The bare core": at_the_limit(*sizes),
        "AsyncVectorEnv": through_gymnasium(*sizes, [], prefetch=False),
        "with prefetch": through_gymnasium(*sizes, replies, prefetch=True),
        "replies ready": through_gymnasium(*sizes, replies, prefetch=True),
        "and prefetch=2": through_gymnasium(*sizes, replies, prefetch=2),
    }
    print(f"{given.processes} processes on {cores()} cores, {check_graphics().renderer}")
    for name, (steps, frames) in rows.items():
        share = steps / rows["The bare core"][0]
        print(f"{name:15} {steps:7.1f} steps/s {frames:7.1f} frames/s {share:5.0%} of the limit")


if __name__ == "__main__":
    main()
