"""A world model's way through the real `egoboard up`."""

import httpx2
import pytest

from tests.support.server import Server, wait_for
from tests.support.world_model_endpoint import repeating, serving


@pytest.mark.exhaustive
def test_an_outage_is_replayed_and_the_episode_is_filmed(tmp_path):
    asked = []

    def answer(query):
        asked.append(query["plans"])
        # Two calls are the check's, and two are answered. A refusal is not tried again.
        return 400 if len(asked) == 5 else repeating(query)

    with Server(tmp_path) as server, serving(answer) as url:
        wait_for(lambda: "world-model" in str(server.get("boards/")), "the board", 240)
        token = server.command("admin", "api-token", "test").stdout.strip()
        flags = ("--model", "m", "--base-url", url, "--task-id", "rearrangement-kitchen-5")
        server.command(
            "submit", "--board", "world-model", *flags, "--public", "--watch", EGOBOARD_TOKEN=token
        )
        (run,) = server.get("runs/", board="world-model")["results"]
        (episode,) = server.get("episodes/", run=run["id"])["results"]
        assert [attempt["state"] for attempt in episode["attempts"]] == ["void", "finished"]
        assert episode["native"]["metrics"]["rollouts"] == 32
        assert asked.count(asked[2]) == 1 and asked.count(asked[4]) == 2
        assert httpx2.get(episode["video_url"], trust_env=False, follow_redirects=True).is_success
