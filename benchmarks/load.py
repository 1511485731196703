"""The server under many viewers and many workers, all on this machine's loopback.

    python -m benchmarks.load viewers [--embedded] [--viewers 500]
    python -m benchmarks.load workers [--embedded] [--workers 200] [--runs 10]

The workers here simulate nothing: they send what a real one would, through the real interface.
"""

import argparse
import asyncio
import json
import random
import statistics
import struct
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, ExitStack, contextmanager
from pathlib import Path

import httpx2
from websockets.asyncio.client import connect

from sim_worker import messages as m
from tests.cluster.clients import Api
from tests.support.cluster import Cluster
from tests.support.played import EVENTS, result
from tests.support.processes import running_services
from tests.support.server import Server, descendants, wait_for

EPISODES, FRAMES_A_SECOND, SECONDS, FRAME_BYTES = 8, 2, 30, 25_000
# A five-minute Isaac episode: ticks, frames that the model saw, and the sizes of its files.
TICKS, SHOTS, SHOT_BYTES, VIDEO_BYTES, ARCHIVE_BYTES = 30, 120, 250_000, 2 << 20, 32 << 20
LIMITS = {"EGOBOARD_SOCKETS_A_MINUTE": "100000", "EGOBOARD_LEASE_SECONDS": "600"}


class Worker:
    def __init__(self, url, token, name):
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx2.AsyncClient(base_url=url, timeout=300, trust_env=False, verify=False)
        self.headers, self.name, self.requests, self.retries = headers, name, 0, 0

    async def send(self, method, path, content, **headers):
        self.requests += 1
        for _ in range(5):
            try:
                response = await self.http.request(method, path, content=content, headers=headers)
                if not response.is_server_error:
                    return response.raise_for_status()
            except httpx2.TransportError:
                pass
            self.retries += 1
        raise SystemExit(f"{path} failed five times.")

    async def claim(self):
        request = m.ClaimRequest(engine="builtin", worker=self.name).model_dump_json()
        response = await self.send("POST", f"/{m.API_ROOT}claim", request, **self.headers)
        return m.Claim.model_validate_json(response.content) if response.content else None

    async def on(self, claim, route, message, method="POST"):
        body = message if isinstance(message, bytes) else message.model_dump_json()
        path = f"/{m.API_ROOT}attempts/{claim.attempt}/{route}"
        return await self.send(method, path, body, **self.headers, **{m.LEASE_HEADER: claim.lease})

    async def play(self, claim, ticks, files):
        for tick in range(ticks):
            await self.on(claim, "events", m.EventBatch(first=tick * len(EVENTS), events=EVENTS))
        urls = (await self.on(claim, "uploads", m.UploadRequest(names=tuple(files)))).json()["urls"]
        names = iter(files)

        async def upload():
            for name in names:
                await self.send("PUT", urls[name], files[name])

        await asyncio.gather(*(upload() for _ in range(4)))
        await self.on(claim, "outcome", m.Report(outcome=result()))


@contextmanager
def installed(embedded):
    """A server with no worker of its own, an admin's API, a worker token and its web processes."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        if embedded:
            install = stack.enter_context(Server(Path(name), "--slots", "0", **LIMITS))
            urls, tree = [install.url], descendants(install.process.pid)
            webs = [pid for pid, line in tree.items() if "serve web" in line]
        else:
            settings = stack.enter_context(running_services()).new_install()
            install = stack.enter_context(Cluster(Path(name), settings, workers=0, **LIMITS))
            urls, webs = install.urls, [web.process.pid for web in install.webs]
        api = Api(urls, install.command("admin", "api-token", "load").stdout.strip())
        wait_for(lambda: api.send("GET", "boards/home/").is_success, "the home suite")
        yield urls, api, install.command("admin", "worker-token", "load").stdout.strip(), webs


def usage(pids):
    """Seconds of CPU so far, and the largest resident size in MB."""
    listing = subprocess.check_output(
        ["ps", "-o", "cputimes=,rss=", "-p", ",".join(map(str, pids))]
    )
    rows = [list(map(int, line.split())) for line in listing.splitlines()]
    return sum(row[0] for row in rows), max(row[1] for row in rows) // 1024


def spread(delays):
    cuts = statistics.quantiles(delays, n=100)
    return f"median {cuts[49] * 1000:.0f} ms, 95% within {cuts[94] * 1000:.0f} ms"


async def viewers(urls, api, token, webs, count):
    workers = [Worker(urls[n % len(urls)], token, f"w{n}") for n in range(EPISODES)]
    claims = [await worker.claim() for worker in workers]
    episodes = [episode["id"] for episode in api.every("episodes/", state="running")]
    delays, seen = {"events": [], "frames": []}, Counter()
    ticks, noise = SECONDS * FRAMES_A_SECOND, random.randbytes(FRAME_BYTES)

    async def watch(number, socket):
        async for data in socket:
            if isinstance(data, bytes):
                delays["frames"].append(time.monotonic() - struct.unpack_from("d", data)[0])
            elif (message := json.loads(data))["type"] == "event":
                assert message["step"] == seen[number], "an event was lost or repeated"
                delays["events"].append(time.monotonic() - float(message["text"]))
                seen[number] += 1

    async def broadcast(index, worker, claim):
        start = time.monotonic() + index / EPISODES / FRAMES_A_SECOND
        for tick in range(ticks):
            # Stamped with when it was due, so that a slow server can't slow the load unseen.
            await asyncio.sleep((due := start + tick / FRAMES_A_SECOND) - time.monotonic())
            await worker.on(claim, "frame", struct.pack("d", due) + noise, "PUT")
            speech = m.HumanSpeech(step=tick, text=str(due))
            await worker.on(claim, "events", m.EventBatch(first=tick, events=[speech]))
        await worker.on(claim, "outcome", m.Report(outcome=result(video=None)))

    async with AsyncExitStack() as stack:

        async def join(number):
            server = urls[number // EPISODES % len(urls)].replace("http", "ws", 1)
            url = f"{server}/ws/episodes/{episodes[number % EPISODES]}/"
            return await stack.enter_async_context(connect(url, proxy=None, close_timeout=0.1))

        sockets = [await join(number) for number in range(count)]
        for number in range(EPISODES):
            (await join(number)).transport.pause_reading()
        cpu, _ = usage(webs)
        await asyncio.gather(
            *(watch(number, socket) for number, socket in enumerate(sockets)),
            *(broadcast(i, *pair) for i, pair in enumerate(zip(workers, claims, strict=True))),
        )
        spent, memory = usage(webs)
    print(f"{count} viewers and {EPISODES} stalled ones, {EPISODES} episodes, {SECONDS} s")
    for kind, samples in delays.items():
        print(f"  {kind}: {len(samples):,} of {count * ticks:,} arrived, {spread(samples)}")
    print(f"  web processes: {spent - cpu} s of CPU, at most {memory} MB each")


async def workers(urls, api, token, webs, count, runs):
    for _ in range(runs):
        api.post("curation/boards/home/baselines/")
    fleet = [Worker(urls[n % len(urls)], token, f"w{n}") for n in range(count)]
    shots = {f"frames/{n}.png": random.randbytes(SHOT_BYTES) for n in range(SHOTS)}
    large = {"video.mp4": random.randbytes(VIDEO_BYTES), "run.tar": random.randbytes(ARCHIVE_BYTES)}
    overheads = []
    for _ in range(5):
        started = time.monotonic()
        await fleet[0].play(await fleet[0].claim(), TICKS, shots | large)
        overheads.append(time.monotonic() - started)
    overhead = statistics.median(overheads)
    print(
        f"One large episode, claim to reviewable: {overhead:.2f} s, {overhead / 300:.2%} of 5 min"
    )

    claims = []

    async def drain(worker):
        while claim := await worker.claim():
            claims.append(claim.attempt)
            await worker.play(claim, 1, {"video.mp4": b"video"})

    fleet[0].requests, (cpu, _), started = 0, usage(webs), time.monotonic()
    await asyncio.gather(*map(drain, fleet))
    seconds, (spent, memory) = time.monotonic() - started, usage(webs)
    attempts = Counter((e["state"], len(e["attempts"])) for e in api.every("episodes/"))
    requests = sum(worker.requests for worker in fleet)
    print(f"{count} workers played {len(claims):,} episodes in {seconds:.0f} s")
    print(f"  {len(claims) / seconds:.1f} episodes/s, {requests / seconds:.0f} requests/s")
    print(f"  by state and attempts: {dict(attempts)}; retries: {sum(w.retries for w in fleet)}")
    print(f"  web processes: {spent - cpu} s of CPU, at most {memory} MB each")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["viewers", "workers"])
    parser.add_argument("--embedded", action="store_true")
    parser.add_argument("--viewers", type=int, default=500)
    parser.add_argument("--workers", type=int, default=200)
    parser.add_argument("--runs", type=int, default=10, help="of 120 episodes; an even number")
    options = parser.parse_args()
    with installed(options.embedded) as install:
        if options.what == "viewers":
            asyncio.run(viewers(*install, options.viewers))
        else:
            asyncio.run(workers(*install, options.workers, options.runs // 2))


if __name__ == "__main__":
    main()
