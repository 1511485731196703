"""How long a new install takes to have something to show: `python -m benchmarks.first_start`."""

import tempfile
import time
from pathlib import Path

from egobench.assistant.scenarios import SUITES
from tests.support.server import Server, wait_for

RANKED_WITHIN_S = 30


def main() -> None:
    started = time.monotonic()

    def reached(what: str) -> None:
        print(f"{time.monotonic() - started:5.0f} s  {what}", flush=True)

    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        reached("the sign-in link")

        def video() -> object:
            """Asked for as a visitor would, by opening the episode."""
            episode = server.get("episodes/", state="finished")["results"][0]
            return server.get(f"episodes/{episode['id']}/")["video_url"]

        milestones = {
            f"both baselines ranked (limit {RANKED_WITHIN_S} s)": lambda: server.get(
                "boards/smoke/leaderboard/", score="native"
            )["results"][1:],
            "the video that a visitor opens then": video,
            "every board open, if not before": lambda: server.get("boards/")["results"][
                len(SUITES) :
            ],
        }
        for what, condition in milestones.items():
            wait_for(condition, what, 900)
            reached(what)


if __name__ == "__main__":
    main()
