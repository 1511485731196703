"""What a rendered replay with its video costs, against MuJoCo's bare rendering of its frames.

    python benchmarks/render.py [TASKPACK...]

Without packs it plays an errand in a bare scene. Both sides are timed in the same pass: the bare
side is the time inside `mjr_render` and `mjr_readPixels`, and the whole is everything from
building the world to the finished MP4, ffmpeg included. Mesa is held to one thread, so CPU seconds
are those of one core. On a GPU, read the wall-clock columns.
"""

import os
import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from egoworld import FPS, World, check_graphics
from egoworld.clip import Pixels
from sim_worker.video import VideoWriter
from taskpacks import Command, TaskPack, load_taskpack, parse_commands

ERRAND = parse_commands(
    "[Grab] <can_of_soda> (1), [Put] <can_of_soda> (1) <coffee_table_0> (1), [LookAround], "
    "[Grab] <apple> (1), [PutInside] <apple> (1) <fridge_0> (1), [Close] <fridge_0> (1), "
    "[Walk] <bed_0> (1), [Walk] <toilet_0> (1), [Grab] <mug> (1), [Sit] <sofa_0> (1)"
)


@dataclass
class Cost:
    cpu: float = 0.0
    wall: float = 0.0

    @classmethod
    def now(cls) -> "Cost":
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return cls(time.process_time() + children.ru_utime + children.ru_stime, time.perf_counter())

    def add_since(self, start: "Cost") -> None:
        end = Cost.now()
        self.cpu += end.cpu - start.cpu
        self.wall += end.wall - start.wall


def replay(source: TaskPack | str, commands: Sequence[Command]) -> Cost:
    cost, start = Cost(), Cost.now()
    world = World(source, render=False)
    for command in commands:
        if not (step := world.step(command)).ok:
            sys.exit(f"{command} failed: {step.detail}")
    cost.add_since(start)
    return cost


def measure(name: str, source: TaskPack | str, commands: Sequence[Command], folder: Path) -> None:
    unrendered = replay(source, commands)
    whole, bare, drawn = Cost(), Cost(), 0
    start = Cost.now()
    with World(source) as world, VideoWriter(folder / "replay.mp4", fps=FPS) as video:
        render = world.renderer.render

        def timed_render() -> Pixels:
            nonlocal drawn
            before = Cost.now()
            pixels = render()
            bare.add_since(before)
            drawn += 1
            return pixels

        world.renderer.render = timed_render
        for command in commands:
            for frame in world.step(command).clip.frames():
                video.add(frame)
    whole.add_since(start)
    print(
        f"{name:20}{video.frames:7}{drawn:7}{unrendered.cpu:10.2f}"
        f"{video.frames / whole.cpu:10.1f}{whole.cpu / bare.cpu:9.2f}"
        f"{video.frames / whole.wall:10.1f}{whole.wall / bare.wall:9.2f}{drawn / bare.wall:10.1f}"
    )


def main() -> None:
    os.environ.setdefault("LP_NUM_THREADS", "0")
    graphics = check_graphics()
    if not graphics.ok:
        sys.exit(f"{graphics.detail}: {graphics.fix}")
    print(f"{graphics.renderer}, 512x405; frames in which nothing moves are not drawn again")
    print(f"{'':34}{'no render':>10}{'CPU time':>19}{'wall clock':>29}")
    print(
        f"{'':20}{'frames':>7}{'drawn':>7}{'CPU s':>10}"
        f"{'frames/s':>10}{'x bare':>9}{'frames/s':>10}{'x bare':>9}{'bare f/s':>10}"
    )
    with tempfile.TemporaryDirectory() as folder:
        for pack in map(load_taskpack, sys.argv[1:]):
            commands = (*pack.story.prologue.actions, *pack.runtime.oracle_commands)
            measure(pack.task_id, pack, commands, Path(folder))
        if len(sys.argv) == 1:
            measure("an errand in Rs_int", "Rs_int", ERRAND, Path(folder))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB")


if __name__ == "__main__":
    main()
