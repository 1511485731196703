"""How long a new install takes to have something to show: `python -m benchmarks.first_start`."""

import tempfile
import time
from pathlib import Path

from tests.support.server import Server, wait_for


def main() -> None:
    started = time.monotonic()

    def reached(what: str) -> None:
        print(f"{time.monotonic() - started:5.0f} s  {what}", flush=True)

    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        reached("the sign-in link")
        milestones = {
            "an episode to watch": lambda: server.get("episodes/", state="running")["results"],
            "a video to review": lambda: server.get("episodes/", state="finished")["results"],
            "both baselines ranked": lambda: server.get(
                "boards/smoke/leaderboard/", score="native"
            )["results"][1:],
        }
        for what, condition in milestones.items():
            wait_for(condition, what, 900)
            reached(what)


if __name__ == "__main__":
    main()
