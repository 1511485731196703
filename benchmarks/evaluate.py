"""`egoboard evaluate` against a slow endpoint, beside Inspect AI with its frames ready on disk.

    .venv/extras/bin/python -m benchmarks.evaluate [--episodes 48] [--at-once 16] [--reply-s 5]

`make test-extras` builds that environment. Each episode of `home` gets its oracle's replies for ten
turns, and is never told done. Inspect then sends the very requests that `evaluate` did, from files:
it simulates and draws nothing. Every call takes as long, the endpoint check's too. Memory is the
peak of the proportional set size, over all of a command's processes.
"""

import argparse
import json
import os
import resource
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from hashlib import sha256
from operator import truediv
from pathlib import Path

import psutil

from egobench.assistant.replies import SILENT, Reply
from egobench.assistant.thinning import evenly
from egoboard.evaluation.tasks import suite_tasks
from sim_worker.builtin import rehearse
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint, Say, attentive

TURNS = 10
ROOT = Path(__file__).parents[1]


def oracle_scripts(count):
    """Task ids and replies, by the opening words, which are all that tells the endpoint a task."""
    scripts = {}
    for task in suite_tasks("home"):
        played = rehearse(task.pack, "oracle-verbal", max_ticks=TURNS)
        turns = [it for it in played.events if it.kind == "assistant" and it.mode != "done"]
        replies = [str(Reply(it.mode, it.text)) for it in turns]
        scripts.setdefault(played.updates[0].heard, (task.task_id, replies))
    return dict(evenly(list(scripts.items()), count))


class SlowModel:
    """Answers `evaluate`, and keeps each request in `folder` for the peer to send again."""

    def __init__(self, scripts, reply_s, folder):
        self.scripts, self.reply_s, self.folder = scripts, reply_s, folder
        self.requests = defaultdict(list)
        self.replies = {}
        self.times = []

    def __call__(self, call):
        arrived = time.monotonic()
        text = attentive(call) if call.role == "check" else SILENT
        if call.role != "check":
            self.times.append(arrived)
        if call.role == "assistant":
            episode = call.headers["egoboard-episode"]
            if episode not in self.replies:
                lines = call.turns[0].text.splitlines()
                heard = (it.removeprefix("Wearer: ") for it in lines if it.startswith("Wearer: "))
                self.replies[episode] = iter(self.scripts[tuple(heard)][1])
            text = next(self.replies[episode], SILENT)
            turns = [(it.role, it.text, list(map(self.keep, it.images))) for it in call.turns]
            self.requests[episode].append([("system", call.system, []), *turns])
        tokens = len(call.text.split()) + 250 * len(call.images)
        return Say(text, delay_s=self.reply_s - (time.monotonic() - arrived), input_tokens=tokens)

    def keep(self, image):
        path = self.folder / f"{sha256(image).hexdigest()}.jpg"
        if not path.exists():
            path.write_bytes(image)
        return str(path)


def measure(name, command, fake):
    model, log = fake.answers, tempfile.TemporaryFile()  # noqa: SIM115
    model.times.clear()
    started, cpu_before, peak = time.monotonic(), children_cpu_s(), 0
    environment = os.environ | {"FAKE_API_KEY": "none", "FAKE_BASE_URL": fake.url()}
    process = psutil.Popen(
        list(map(str, command)), stdout=log, stderr=log, env=environment, cwd=ROOT
    )
    while process.poll() is None:
        fake.calls.clear()
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.5)
    wall_s = time.monotonic() - started
    if process.returncode or not model.times:
        log.seek(0)
        sys.exit(log.read().decode())
    print(
        f"{name:10} {wall_s:6.1f} s {peak / 1e9:5.2f} GB {children_cpu_s() - cpu_before:6.1f} s CPU"
        f"  {len(model.times)} calls, the first after {model.times[0] - started:.1f} s,"
        f" load {os.getloadavg()[0]:.1f}",
        flush=True,
    )
    return wall_s, started + wall_s - model.times[0]


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=48)
    parser.add_argument("--at-once", type=int, default=16)
    parser.add_argument("--reply-s", type=float, default=5)
    given = parser.parse_args()
    scripts = oracle_scripts(given.episodes)
    waiting_s = len(scripts) * TURNS * given.reply_s / given.at_once
    print(f"{'Waiting':10} {waiting_s:6.1f} s", flush=True)
    with tempfile.TemporaryDirectory() as name, FakeEndpoint() as fake:
        folder = Path(name)
        fake.answers = model = SlowModel(scripts, given.reply_s, folder)
        ours = [
            *(sys.executable, "-m", "egoboard.cli", "evaluate", "--suite", "home"),
            *("--task-id", ",".join(task_id for task_id, _ in scripts.values())),
            *("--assistant-model", fake.model, "--assistant-base-url", fake.url()),
            *("--max-ticks", TURNS, "--jobs", given.at_once, "--output-dir", folder / "out"),
        ]
        our_times = measure("evaluate", ours, fake)
        (folder / "requests.json").write_text(json.dumps(model.requests))
        peer = [
            *(Path(sys.executable).with_name("inspect"), "eval", "benchmarks/inspect_replay.py"),
            *("-T", f"requests={folder / 'requests.json'}", "--log-dir", folder / "logs"),
            *("--model", f"openai-api/fake/{fake.model}", "--max-connections", given.at_once),
            *("--display", "plain"),
        ]
        whole, playing = map(truediv, our_times, measure("Inspect AI", peer, fake))
        print(f"evaluate takes {whole:.2f} times as long, and {playing:.2f} from the first call on")


if __name__ == "__main__":
    main()
