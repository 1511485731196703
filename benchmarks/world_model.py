"""What reference world models gain on the default suite, and what the suite costs.

    .venv/bin/python -m benchmarks.world_model gains [--draws 1] [--only engine frozen]
    .venv/bin/python -m benchmarks.world_model cost

`gains` plays draws that nothing was tuned on.
`cost` times `egoboard evaluate` against an endpoint that answers at once with the frame that it was
sent, so that nearly every episode uses all of its decisions. Memory is the peak of the proportional
set size, over all of its processes.
"""

import argparse
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from egobench.tracks import WORLD_MODEL
from egobench.world_model import models
from egobench.world_model.episode import Episode
from egobench.world_model.tasks import ROLLOUTS, SUITES
from tests.support.server import descendants
from tests.support.world_model_endpoint import serving

SUITE = SUITES["world-model"]
CONDITIONS = {
    "engine": (models.engine, ROLLOUTS),
    "frozen": (models.frozen, ROLLOUTS),
    "noise": (models.noise, ROLLOUTS),
    "action-ignoring": (models.action_ignoring, ROLLOUTS),
    **{f"ignores-{n}%": (models.Degraded(ignored=n / 100), ROLLOUTS) for n in (20, 40, 70)},
    **{f"blur-{n}%": (models.Degraded(blur=n / 100), ROLLOUTS) for n in (3, 6, 12, 24)},
    **{f"rollouts-{n}": (models.engine, n) for n in (2, 8)},
}


def play(task, names):
    """Every condition in turn, so that they share the room and its frames."""
    episode, scores = Episode(task, side=SUITE.frame_side), {}
    for name in names:
        model, episode.rollouts = CONDITIONS[name]
        scores[name] = models.play(episode, model).scores
    return scores


def gains(draws, names):
    tasks = [task for draw in range(draws) for task in SUITE.draw(f"benchmark-{draw}")]
    with multiprocessing.get_context("spawn").Pool() as pool:
        results = pool.starmap(play, [(task, names) for task in tasks], chunksize=1)
    print(f"{len(tasks)} tasks, in percent. The engine is to gain 25 points or more.")
    for name in names:
        cells = []
        for metric in WORLD_MODEL.metrics:
            values = [result[name][metric.name] for result in results]
            found = metric.estimate(values, [task.scenario for task in tasks])
            cells.append(f"{metric.name} {metric.show(found.estimate):>5}")
            if metric is WORLD_MODEL.headline:
                cells.append(f"[{metric.show(found.low):>5}, {metric.show(found.high):>5}]")
                for kind in SUITE.kinds:
                    own = [v for v, task in zip(values, tasks, strict=True) if task.kind == kind]
                    cells.append(f"{kind} {metric.show(sum(own) / len(own)):>5}")
        print(f"{name:16}", *cells, sep="  ")


def usage(pid):
    """Bytes of memory, and seconds of CPU."""
    kilobytes = re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return 1024 * int(kilobytes), sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def cost():
    with serving() as url, tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "egoboard.cli", "evaluate", "--suite", SUITE.name]
        process = subprocess.Popen([*command, "--world-model", url, "--output-dir", folder])
        started, peak, cpu_s = time.monotonic(), 0, {}
        while process.poll() is None:
            with suppress(OSError, TypeError):  # a process has just ended
                family = {pid: usage(pid) for pid in (process.pid, *descendants(process.pid))}
                peak = max(peak, sum(memory for memory, _ in family.values()))
                cpu_s |= {pid: seconds for pid, (_, seconds) in family.items()}
            time.sleep(1)
    print(
        f"{time.monotonic() - started:.0f} s (limit 600), {sum(cpu_s.values()):.0f} s of CPU, "
        f"{peak / 1e9:.2f} GB (limit 1), at a load of {os.getloadavg()[0]:.1f}"
    )
    sys.exit(process.returncode)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("gains", "cost"))
    parser.add_argument("--draws", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    given = parser.parse_args()
    gains(given.draws, given.only) if given.what == "gains" else cost()
