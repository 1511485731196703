"""What reading, verifying and ranking cost: `python -m benchmarks.formats`.

Times are CPU time, each with its ratio to a simpler job in the same run.
"""

import hashlib
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from egobench.assistant.scenarios import SMOKE
from rubric.statistics import rank_ranges
from sim_worker.release_run import read_run
from taskpacks import parse_taskpack
from tests.release_run import writer

TICKS = 40


def cpu_s(work: Callable[[], object], times: int = 3) -> float:
    spans = []
    for _ in range(times):
        started = time.process_time()
        work()
        spans.append(time.process_time() - started)
    return min(spans)


def show(what: str, seconds: float, floor: str, floor_seconds: float) -> None:
    print(f"{what}: {seconds * 1000:.1f} ms, {seconds / floor_seconds:.1f}x {floor}")


def reading(folder: Path) -> None:
    SMOKE.write(folder)
    packs = [path.read_bytes() for path in folder.rglob("*.taskpack.json")]
    seconds = cpu_s(lambda: [parse_taskpack(data, source="") for data in packs])
    bare = cpu_s(lambda: [json.loads(data) for data in packs])
    show(f"Checking {len(packs)} TaskPacks", seconds, "parsing their JSON", bare)


def verifying(folder: Path) -> None:
    noise = np.random.default_rng(0)
    writer.frame = lambda label, size: noise.bytes(250_000)
    episode = writer.RunWriter(folder).episode("ASK-1", "sha256:" + "0" * 64)
    for _ in range(TICKS):
        episode.request()
        episode.reply("Walk on.")
        episode.act("[Forward]", frames=4)
    episode.finish()
    files = list(episode.io.iterdir())
    seconds = cpu_s(lambda: read_run(folder).episodes["ASK-1"].verify())
    bare = cpu_s(lambda: [hashlib.sha256(path.read_bytes()) for path in files])
    show(f"Verifying an episode of {len(files)} files", seconds, "hashing them", bare)


def ranking() -> None:
    random = np.random.default_rng(0)
    scores = (random.random((200, 120)) < random.random((200, 1))).tolist()
    seconds, fewer = cpu_s(lambda: rank_ranges(scores)), cpu_s(lambda: rank_ranges(scores[:20]))
    show("Rank ranges of 200 runs on 120 tasks", seconds, "those of 20 runs", fewer)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        reading(Path(scratch, "suite"))
        verifying(Path(scratch, "run"))
    ranking()
