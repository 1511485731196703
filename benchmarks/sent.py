"""What an endpoint is sent on `home`'s oracle: `python -m benchmarks.sent [--every N]`.

An image is repeated if it lies in the prefix that its request shares with the one before, which is
what vendors and vLLM can cache. That is counted over every task, without drawing. Every Nth task is
also drawn and sent through the gateway, to a stand-in endpoint that weighs each body.
"""

import argparse
from contextlib import closing
from itertools import takewhile
from statistics import mean

from egobench.assistant.baselines import baseline
from egobench.assistant.factory import make_episode
from egoboard.evaluation.tasks import suite_tasks
from sim_worker.gateway import connect
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, FakeEndpoint

MOST_MB, LEAST_REPEATED = 1, 0.7


def turns(pack, *, render):
    """The episode, each time that it waits for a reply."""
    oracle = baseline("oracle-verbal")
    with closing(make_episode(pack, render=render)) as episode:
        episode.reset()
        while not episode.over:
            yield episode
            episode.step(oracle(episode))


def measure_prefix(tasks):
    images = repeated = 0
    for task in tasks:
        before = []
        for episode in turns(task.pack, render=False):
            # A message's text counts its frames, so one that has lost any differs from its start.
            kept = episode.conversation.kept
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(before, kept, strict=False))
            images += sum(map(len, kept))
            repeated += sum(len(frames) for frames, _ in shared)
            before = kept
    print(
        f"In a repeated prefix: {repeated / images:.1%} of {images:,} images in {len(tasks)} tasks "
        f"(goal {LEAST_REPEATED:.0%})"
    )


def measure_bytes(tasks):
    sizes = []
    with FakeEndpoint() as endpoint:
        for task in tasks:
            model = connect(endpoint.endpoint(), LOOPBACK)
            for episode in turns(task.pack, render=True):
                model.complete(episode.request())
                sizes.append(len(endpoint.calls.pop().body) / 1e6)
    print(
        f"Sent: {mean(sizes):.2f} MB a call (limit {MOST_MB}), and {max(sizes):.2f} MB at most, "
        f"in {len(sizes)} calls of {len(tasks)} tasks"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="home")
    parser.add_argument("--every", type=int, default=7, metavar="N")
    flags = parser.parse_args()
    measure_prefix(tasks := suite_tasks(flags.suite))
    measure_bytes(tasks[:: flags.every])


if __name__ == "__main__":
    main()
