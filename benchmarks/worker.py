"""What the gateway and the Isaac worker add to an episode: `python -m benchmarks.worker`.

It uses the tests' fake endpoint, server and GPU machine, so no model or simulator is in it.
Times are processor time, the fakes' own included.
"""

import os
import shlex
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import httpx2

from sim_worker.gateway import EpisodeModels, LoopbackModel, serve
from sim_worker.gateway.samples import largest_assistant_request
from sim_worker.gateway.wire import WireRequest
from sim_worker.isaac import Install, IsaacDriver
from sim_worker.messages import EpisodeJob, EpisodeSettings
from tests.release_run import writer
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, PROVIDERS, FakeEndpoint
from tests.sim_worker.isaac.machine import Machine
from tests.sim_worker.worker.fake_server import FakeServer
from tests.sim_worker.worker.running import working

ISAAC_EPISODE_S = 300
TICKS = 20
FRAMES_PER_TICK = 4


def processor_s() -> float:
    """Of this process and its children, so that other work on the machine hardly counts."""
    return sum(os.times()[:4])


def median_s(work: Callable[[], object], times: int = 5) -> float:
    work()
    spans = []
    for _ in range(times):
        started = processor_s()
        work()
        spans.append(processor_s() - started)
    return statistics.median(spans)


def measure_gateway() -> None:
    request = largest_assistant_request(EpisodeSettings(), "isaac")
    with FakeEndpoint() as fake, httpx2.Client(trust_env=False) as http:
        url = fake.url("http-json")
        direct_s = median_s(
            lambda: http.post(
                url, content=WireRequest.of(request).model_dump_json(exclude_none=True)
            )
        )
        megabytes = len(fake.calls[0].body) / 1e6
        print(f"The largest request ({megabytes:.0f} MB), sent directly: {direct_s * 1000:.0f} ms")
        for provider in PROVIDERS:
            endpoint = fake.endpoint(provider)
            job = EpisodeJob(task_id="T", taskpack="", assistant=endpoint, addresses=LOOPBACK)
            with serve(EpisodeModels(job, lambda event: None)) as gateway:
                took_s = median_s(partial(LoopbackModel(gateway, "assistant").complete, request))
            fake.calls.clear()
            print(f"  through the gateway, {provider}: {took_s / direct_s:.1f} times that")


def write_finished_run(machine: Machine, folder: Path) -> None:
    settings = EpisodeSettings(frame_cap=TICKS * FRAMES_PER_TICK)
    frames = cycle(largest_assistant_request(settings, "isaac").messages[-1].images)
    pack = machine.packs[0]
    with patch.object(writer, "frame", lambda *_: next(frames)):
        episode = writer.RunWriter(folder, tasks=[(pack.task_id, pack.sha256)]).episode(
            pack.task_id, pack.sha256
        )
        for _ in range(TICKS):
            episode.request()
            episode.reply("$interrupt$Pick up the mug.")
            episode.act("[Grab] <mug> (1)", frames=FRAMES_PER_TICK)
        episode.finish()


def measure_isaac_worker() -> None:
    """The launcher here only links a finished run into place, so none of our work overlaps its."""
    with tempfile.TemporaryDirectory() as root, FakeServer() as server, FakeEndpoint() as fake:
        machine, finished = Machine(Path(root)), Path(root, "finished")
        write_finished_run(machine, finished)
        link = f"cp -Rl {shlex.quote(str(finished))} run"
        machine.script("InteractiveWorld/launch/interactiveworld.sh", link)
        driver = IsaacDriver(Install(machine.checkout))
        with (
            patch.dict(os.environ, machine.environment),
            working(server, driver, poll_s=60) as slots,
        ):

            def play() -> None:
                server.received.clear()
                held = server.add(machine.job(fake))
                slots.wake()
                assert held.wait().kind == "episode", held.outcome

            took_s = median_s(play, times=3)
    print(
        f"An Isaac episode of {TICKS} ticks, from claim to outcome, less the launcher: "
        f"{took_s:.1f} s with {len(server.received) / 1e6:.0f} MB uploaded, "
        f"{took_s / ISAAC_EPISODE_S:.1%} of a five-minute episode"
    )


if __name__ == "__main__":
    measure_gateway()
    measure_isaac_worker()
