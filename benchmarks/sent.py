"""What an endpoint is sent on `home`'s oracle: `python -m benchmarks.sent [--every N]`.

Each request goes through the gateway to a stand-in endpoint, which counts the body's bytes. An
image is repeated if it lies in the prefix that the request shares with the one before, which is
what vendors and vLLM can cache.
"""

import argparse
import time
from contextlib import closing
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import mean

from egobench.assistant.baselines import baseline
from egobench.assistant.factory import make_episode
from egoboard.evaluation.tasks import suite_tasks
from sim_worker.gateway import connect
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, FakeEndpoint

MOST_BYTES, LEAST_REPEATED = 1e6, 0.7


@dataclass
class Sent:
    sizes: list[int] = field(default_factory=list)
    images: int = 0
    repeated: int = 0
    stored: int = 0

    def add_episode(self, calls):
        before = []
        for call in calls:
            parts = [call.system, *(part for it in call.turns for part in (it.text, *it.images))]
            shared = takewhile(lambda pair: pair[0] == pair[1], zip(before, parts, strict=False))
            self.sizes.append(len(call.body))
            self.images += len(call.images)
            self.repeated += sum(isinstance(part, bytes) for part, _ in shared)
            before = parts
        self.stored += sum(map(len, {image for call in calls for image in call.images}))


def play(pack, endpoint):
    model, oracle = connect(endpoint.endpoint(), LOOPBACK), baseline("oracle-verbal")
    endpoint.calls.clear()
    with closing(make_episode(pack)) as episode:
        episode.reset()
        while not episode.over:
            model.complete(episode.request())
            episode.step(oracle(episode))
    return endpoint.calls


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="home")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth task")
    flags = parser.parse_args()
    tasks, sent = suite_tasks(flags.suite)[:: flags.every], Sent()
    started = time.process_time()
    with FakeEndpoint() as endpoint:
        for task in tasks:
            sent.add_episode(play(task.pack, endpoint))
    print(
        f"{len(tasks)} tasks, {len(sent.sizes):,} calls, {time.process_time() - started:.0f} s CPU"
    )
    print(
        f"Sent: {mean(sent.sizes) / 1e6:.2f} MB a call (limit {MOST_BYTES / 1e6:.0f}), "
        f"and {max(sent.sizes) / 1e6:.2f} MB at most"
    )
    print(
        f"In a repeated prefix: {sent.repeated / sent.images:.0%} of {sent.images:,} images "
        f"(goal {LEAST_REPEATED:.0%})"
    )
    print(f"Distinct images: {sent.stored / len(tasks) / 1e6:.2f} MB an episode")


if __name__ == "__main__":
    main()
