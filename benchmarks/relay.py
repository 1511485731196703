"""What a relay adds to a call: `python -m benchmarks.relay`. It takes about a minute.

One gateway makes an episode's calls twice: straight to an endpoint on loopback that answers at
once, and through the real `egoboard up` and `egoboard submit --relay` to the same endpoint.
"""

import random
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from egobench.chat import ChatMessage, ChatModel, ChatRequest
from sim_worker.gateway import EpisodeModels, connect
from sim_worker.messages import ClaimRequest
from sim_worker.worker.server import Server as WorkersServer
from tests.cluster.clients import Api
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK, FakeEndpoint
from tests.support.server import EGOBOARD, SMOKE_ONLY, Server, wait_for

LIMIT_MS = 50
CALLS = 60
NEW_FRAMES, MOST_FRAMES, FRAME_BYTES = 3, 32, 30_000


def requests() -> list[ChatRequest]:
    """Each has three new frames, and as many earlier ones as the cap allows."""
    chance, made = random.Random(0), []
    frames = [b"\xff\xd8\xff" + chance.randbytes(FRAME_BYTES) for _ in range(CALLS * NEW_FRAMES)]
    for call in range(1, CALLS + 1):
        earlier = (
            ChatMessage("user", "Wearer: Done."),
            ChatMessage("assistant", "$silent$"),
        ) * call
        shown = tuple(frames[: call * NEW_FRAMES][-MOST_FRAMES:])
        made.append(ChatRequest("Help. " * 400, (*earlier, ChatMessage("user", "Now?", shown))))
    return made


def call_ms(model: ChatModel, request: ChatRequest) -> float:
    started = time.perf_counter()
    model.complete(request)
    return (time.perf_counter() - started) * 1000


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--slots", "0", **SMOKE_ONLY) as server,
        FakeEndpoint() as endpoint,
    ):
        token = server.command("admin", "api-token", "benchmark").stdout.strip()
        api = Api([server.url], token)
        for run in api.every("runs/"):
            api.post(f"runs/{run['id']}/cancel/")
        worker = WorkersServer(
            server.url, api.post("operations/worker-tokens/", name="b", boards=["smoke"])["token"]
        )
        flags = ["--board", "smoke", "--model", endpoint.model, "--base-url", endpoint.url()]
        relay = subprocess.Popen(
            [EGOBOARD, "submit", "--relay", "--server", server.url, *flags],
            env=server.environment | {"EGOBOARD_TOKEN": token},
            stderr=subprocess.DEVNULL,
        )
        try:
            with closing(worker):
                asking = ClaimRequest(engine="builtin", worker="benchmark")
                claim = wait_for(lambda: worker.claim(asking), "the relay")
            relayed = EpisodeModels(claim.job, lambda call: None).assistant
            direct = connect(endpoint.endpoint(), LOOPBACK)
            pairs = [(call_ms(direct, it), call_ms(relayed, it)) for it in requests()][5:]
        finally:
            relay.terminate()
            relay.wait()
    added = sorted(through - straight for straight, through in pairs)
    straight, through = map(statistics.median, zip(*pairs, strict=True))
    print(f"A call, median of {len(pairs)}: {straight:.0f} ms direct, {through:.0f} ms relayed")
    print(
        f"The relay adds {statistics.median(added):.0f} ms (90th percentile "
        f"{added[len(added) * 9 // 10]:.0f}). The limit is {LIMIT_MS}."
    )


if __name__ == "__main__":
    main()
