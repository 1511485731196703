"""A run of `home` under `egoboard up`, beside its endpoint's own time.

    python -m benchmarks.hosted [--concurrency 16] [--refuse] [--every N] [--videos N]

The endpoint takes 5 s a call, serves 16 at once, and gives each task its oracle's replies. Further
calls queue or, with `--refuse`, get a 429. Its own time is that of the run's calls, packed 16 at
once with no gap. The run is a trial, so that its tasks are the public ones.
"""

import argparse
import signal
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from egobench.assistant.baselines import baseline
from egobench.assistant.factory import make_episode
from egobench.assistant.replies import DONE
from egobench.assistant.thinning import evenly
from egoboard.evaluation.tasks import suite_tasks
from tests.cluster.clients import Api
from tests.sim_worker.gateway.fake_endpoint import Error, FakeEndpoint, Say, attentive
from tests.support.server import Server, descendants, wait_for

GOAL, MOST_STORED_MB = 1.1, 3


def oracle_replies(tasks):
    """By the wearer's opening words. Tasks that share them are listed in the order of play."""
    scripts = defaultdict(list)
    for task in sorted(tasks, key=lambda task: -task.pack.runtime.tick_budget):
        episode, oracle = make_episode(task.pack, render=False), baseline("oracle-verbal")
        heard = episode.reset().update.heard
        while not episode.over:
            episode.step(oracle(episode))
        scripts[heard].append(list(map(str, episode.conversation.replies)))
    return scripts


class Model:
    def __init__(self, scripts, flags):
        self.scripts, self.flags, self.playing = scripts, flags, {}
        self.places = threading.Semaphore(flags.capacity)
        self.calls = self.refusals = self.bytes = 0
        self.first_call_at = None

    def __call__(self, call):
        if not self.places.acquire(blocking=not self.flags.refuse):
            self.refusals += 1
            return Error(429, "Too many requests.", headers={})
        time.sleep(self.flags.latency)
        self.places.release()
        text = attentive(call) if call.role == "check" else self.reply(call)
        return Say(text, input_tokens=len(call.text.split()) + 260 * len(call.images))

    def reply(self, call):
        self.first_call_at = self.first_call_at or time.monotonic() - self.flags.latency
        self.calls, self.bytes = self.calls + 1, self.bytes + len(call.body)
        if (episode := call.headers["egoboard-episode"]) not in self.playing:
            lines = call.turns[0].text.splitlines()
            words = tuple(it.removeprefix("Wearer: ") for it in lines if it.startswith("Wearer: "))
            self.playing[episode] = iter(self.scripts[words].pop(0) if self.scripts[words] else ())
        return next(self.playing[episode], DONE)


def memory_gb(pids):
    """Shared pages are counted once."""
    total = 0
    for pid in pids:
        with suppress(OSError, IndexError):
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
            total += 1024 * int(rollup.split("Pss:")[1].split()[0])
    return total / 1e9


def follow(api, run, server, endpoint):
    """Gives the most memory and the most processes that the install used."""
    peak_gb = processes = 0
    said_at, started = 0, time.monotonic()
    while not api.get(f"runs/{run}/")["ended_at"]:
        endpoint.calls.clear()
        if (now := time.monotonic()) > said_at + 20:
            said_at, pids = now, [server.process.pid, *descendants(server.process.pid)]
            peak_gb, processes = max(peak_gb, memory_gb(pids)), max(processes, len(pids))
            print(f"{now - started:5.0f} s ", api.get(f"runs/{run}/outlook/"), flush=True)
        time.sleep(1)
    return peak_gb, processes


def stored_mb(api, run, server, count):
    """The mean for so many episodes, once they have their videos."""
    episodes = list(api.every("episodes/", run=run))
    chosen = evenly(episodes, count)
    for episode in chosen:
        api.get(f"episodes/{episode['id']}/")
    for episode in chosen:
        api.video_url(episode)
    folders = [file.parent for file in server.data_dir.glob("objects/attempts/*/video.mp4")]
    sizes = [file.stat().st_size for it in folders for file in it.rglob("*") if file.is_file()]
    return sum(sizes) / len(folders) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concurrency", type=int, help="by default the run finds it")
    parser.add_argument("--refuse", action="store_true")
    parser.add_argument("--capacity", type=int, default=16)
    parser.add_argument("--latency", type=float, default=5)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth task")
    parser.add_argument("--videos", type=int, default=0, metavar="N", help="then weigh N episodes")
    flags = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up
    tasks = suite_tasks("home")[:: flags.every]
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        model = Model(oracle_replies(tasks), flags)
        api = Api([server.url], server.command("admin", "api-token", "bench").stdout.strip())
        api.delete_baselines()
        wait_for(lambda: api.send("GET", "boards/world-model/").is_success, "every board", 600)
        with FakeEndpoint(model) as endpoint:
            fields = {"board": "home", "model": endpoint.model, "base_url": endpoint.url()}
            fields |= {"tasks": [task.task_id for task in tasks], "max_ticks": 100}
            fields |= {"concurrency": flags.concurrency} if flags.concurrency else {}
            submitted_at, run = time.monotonic(), api.post("runs/", **fields)["id"]
            peak_gb, processes = follow(api, run, server, endpoint)
        ended = api.get(f"runs/{run}/")
        assert ended["state"] == "finished", ended["problem"]
        took_s, own_s = (
            time.monotonic() - model.first_call_at,
            model.calls * flags.latency / flags.capacity,
        )
        check_s = model.first_call_at - submitted_at
        print(
            f"{ended['summary']['finished']} of {len(tasks)} episodes, {model.calls:,} calls of "
            f"{model.bytes / model.calls / 1e6:.2f} MB, {model.refusals} refused\n"
            f"From the first call to the result: {took_s:.0f} s, beside the endpoint's own "
            f"{own_s:.0f} s: {took_s / own_s:.2f}x (goal {GOAL}x)\n"
            f"Before that, the endpoint check and one opening: {check_s:.0f} s\n"
            f"At most {peak_gb:.2f} GB in {processes} processes, the server's among them"
        )
        if flags.videos:
            megabytes = stored_mb(api, run, server, flags.videos)
            print(f"Stored, with the video: {megabytes:.2f} MB an episode (limit {MOST_STORED_MB})")


if __name__ == "__main__":
    main()
