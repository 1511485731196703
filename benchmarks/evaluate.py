"""How long `egoboard evaluate` takes over `home`, against an endpoint that answers at once.

    python -m benchmarks.evaluate [--mode no-render|frames|video]... [--silent] [evaluate's flags]

The endpoint gives each task its oracle's replies or, with `--silent`, lets every task run out of
ticks. CPU time covers the command and all of its processes, but not the endpoint.

The endpoint knows a task by its opening words alone. Two that share them and start together may get
each other's replies and fail, so the number passed is exact only with `--jobs 1`.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from egobench.assistant import scenarios
from egobench.assistant.replies import SILENT, Reply
from egoboard.evaluation.tasks import read_suite
from sim_worker.builtin import rehearse
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint

MODES = {"no-render": ["--no-render"], "frames": [], "video": ["--video", "all"]}


def oracle_replies(suite):
    """By the wearer's opening words. Tasks that share them are listed in the order of play."""
    scripts = defaultdict(list)
    for task in sorted(read_suite(suite), key=lambda task: -task.pack.runtime.tick_budget):
        played = rehearse(task.pack, "oracle-verbal")
        turns = [event for event in played.events if event.kind == "assistant"]
        scripts[played.updates[0].heard].append([str(Reply(it.mode, it.text)) for it in turns])
    return scripts


def measure(suite, flags, scripts):
    unplayed = {words: list(queue) for words, queue in scripts.items()}
    playing = {}

    def answer(call):
        fake.calls.clear()
        episode = call.headers["egoboard-episode"]
        if episode not in playing:
            lines = call.turns[0].text.splitlines()
            words = tuple(it.removeprefix("Wearer: ") for it in lines if it.startswith("Wearer: "))
            playing[episode] = iter(unplayed[words].pop(0) if unplayed.get(words) else ())
        return next(playing[episode], SILENT)

    with FakeEndpoint(answer) as fake, tempfile.TemporaryDirectory() as out:
        command = [
            *(sys.executable, "-m", "egoboard.cli", "evaluate", "--suite", suite, *flags),
            *("--assistant-model", fake.model, "--assistant-base-url", fake.url()),
            *("--output-dir", out),
        ]
        started, cpu_before = time.monotonic(), children_cpu_s()
        subprocess.run(command, check=True, capture_output=True)
        wall_s, cpu_s = time.monotonic() - started, children_cpu_s() - cpu_before
        report = json.loads(Path(out, "report.json").read_text(encoding="utf-8"))
        megabytes = sum(path.stat().st_size for path in Path(out).rglob("*")) / 1e6
    ticks = sum(task["counters"]["n_ticks"] for task in report["tasks"])
    passed = report["native_taskpack"]["passed_tasks"]
    return (
        f"{wall_s:6.0f} s wall {cpu_s:6.0f} s CPU {megabytes:6.0f} MB  "
        f"{ticks} ticks, {passed} of {report['task_count']} passed, load {os.getloadavg()[0]:.1f}"
    )


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", choices=MODES, action="append")
    parser.add_argument("--silent", action="store_true")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as suite:
        scenarios.HOME.write(Path(suite))
        scripts = {} if arguments.silent else oracle_replies(Path(suite))
        for mode in arguments.mode or ("no-render", "frames"):
            print(f"{mode:10}", measure(suite, [*MODES[mode], *flags], scripts), flush=True)


if __name__ == "__main__":
    main()
