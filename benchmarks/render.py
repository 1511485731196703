"""What frames cost, against MuJoCo's bare drawing of the same frames in the same pass.

    python benchmarks/render.py [TASKPACK...]

Without packs it plays twelve tasks of `home`. It measures three things:

- key frames, as an episode draws them, from a new world for each task;
- every frame, through to the finished MP4 with ffmpeg included, for the first two tasks;
- what the head camera adds to a frame.

*Bare* is the time inside `mjr_render` and `mjr_readPixels`. On a CPU, Mesa is held to one thread
and the times are CPU time, so they are those of one core. On a GPU they are wall-clock time.
"""

import os
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from egobench.assistant.scenarios import SUITES
from egoworld import FPS, World, check_graphics
from egoworld.clip import Clip
from egoworld.head_camera import HeadCamera
from sim_worker.video import VideoWriter
from taskpacks import TaskPack, load_taskpack


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


class Stopwatch:
    """Seconds by name. What is timed within something else counts for itself alone."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self.seconds: Counter[str] = Counter()

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        start, counted = self._clock(), self.seconds.total()
        yield
        self.seconds[name] += self._clock() - start - (self.seconds.total() - counted)

    def watch(self, owner: Any, method: str, name: str) -> None:
        original = getattr(owner, method)

        def timed(*args: Any, **options: Any) -> Any:
            with self.timing(name):
                return original(*args, **options)

        setattr(owner, method, timed)


def clips_of(world: World, pack: TaskPack) -> list[Clip]:
    steps = map(world.step, (*pack.story.prologue.actions, *pack.runtime.oracle_commands))
    return [step.clip for step in steps if step.ok]


def key_frames(packs: Sequence[TaskPack], watch: Stopwatch) -> None:
    watch.seconds.clear()
    steps = frames = 0
    for pack in packs:
        with watch.timing("laying out and acting"):
            clips = clips_of(World(pack), pack)
        with watch.timing("posing"):
            frames += len([clip.frame(index) for clip in clips for index in clip.key_frames])
        steps += len(clips)
    whole = watch.seconds.total()
    print(f"Key frames: {steps / whole:.1f} steps/s, {frames / whole:.0f} frames/s")
    for name, seconds in watch.seconds.most_common():
        print(f"  {name:24}{seconds / whole:5.0%}{seconds / len(packs) * 1000:7.0f} ms a world")


def video(packs: Sequence[TaskPack], watch: Stopwatch) -> None:
    watch.seconds.clear()
    with (
        tempfile.TemporaryDirectory() as folder,
        watch.timing("all else"),
        VideoWriter(Path(folder) / "replay.mp4", fps=FPS) as writer,
    ):
        for clip in (clip for pack in packs for clip in clips_of(World(pack), pack)):
            for frame in clip.frames():
                writer.add(frame)
    whole = watch.seconds.total()
    print(f"Video: {writer.frames / whole:.0f} frames/s, {whole / watch.seconds['bare']:.2f}x bare")


def head_camera(pack: TaskPack, clock: Callable[[], float]) -> None:
    """The same frames with it and without, in turn, once all that they show has been uploaded."""
    worlds = [World(pack), World(pack)]
    for world, camera in zip(worlds, (None, HeadCamera.seeded("dim", "benchmark")), strict=True):
        world.scene = replace(world.scene, camera=camera)
    from egoworld.render.renderer import Renderer

    views = [
        [clip.arrangement(index) for clip in clips_of(world, pack) for index in clip.key_frames]
        for world in worlds
    ]
    renderers = [Renderer(each[0], pack, worlds[0].frame_size) for each in views]
    watch = Stopwatch(clock)
    for _ in ("warming up", "measuring"):
        watch.seconds.clear()
        for pair in zip(*views, strict=True):
            for name, renderer, view in zip(("plain", "head"), renderers, pair, strict=True):
                with watch.timing(name):
                    renderer.draw(view)
    plain, head = (watch.seconds[name] / len(views[0]) * 1000 for name in ("plain", "head"))
    print(
        f"A frame: {plain:.2f} ms, and {head:.2f} ms with the head camera ({head / plain - 1:+.0%})"
    )


def home_packs() -> list[TaskPack]:
    with tempfile.TemporaryDirectory() as folder:
        SUITES["home"].write(Path(folder))
        return [
            load_taskpack(path) for path in sorted(Path(folder).rglob("*.taskpack.json"))[2::10]
        ]


def main() -> None:
    os.environ.setdefault("LP_NUM_THREADS", "0")
    graphics = check_graphics()
    if not graphics.ok:
        sys.exit(f"{graphics.detail}: {graphics.fix}")
    from egoworld.render.renderer import Renderer
    from egoworld.render.stage import Stage, shared_stage

    packs = list(map(load_taskpack, sys.argv[1:])) or home_packs()
    clock = cpu_time if "llvmpipe" in graphics.renderer else time.perf_counter
    watch = Stopwatch(clock)
    with watch.timing("stage"), shared_stage():
        pass
    print(f"{graphics.renderer}, 512x405; {watch.seconds['stage']:.2f} s once for each process")
    head_camera(packs[0], clock)
    watch.watch(Stage, "render", "bare")
    for owner, method in ((Renderer, "__init__"), (Renderer, "place"), (Stage, "load")):
        watch.watch(owner, method, "modelling and uploading")
    key_frames(packs, watch)
    video(packs[:2], watch)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Peak memory: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB")


if __name__ == "__main__":
    main()
