"""One of InteractiveWorld's own tasks through the whole path, with a real vision model. Opt-in:

    EGOBOARD_RELEASE_DIR=… EGOBOARD_TEST_MODEL_URL=http://127.0.0.1:PORT/v1 \\
    EGOBOARD_TEST_MODEL=NAME pytest -s tests/e2e/test_real_model.py
"""

import os

import pytest
from playwright.sync_api import expect

from tests.e2e.pages import SLOW, judge, seek, start_reviewing, submit_model
from tests.support.server import Server, wait_for

TASK = "GUIDE-111004"
URL, MODEL = os.environ.get("EGOBOARD_TEST_MODEL_URL"), os.environ.get("EGOBOARD_TEST_MODEL")
PATIENCE_S = 1500

pytestmark = [
    pytest.mark.skipif(not URL, reason="EGOBOARD_TEST_MODEL_URL names no model server"),
    pytest.mark.timeout(2 * PATIENCE_S),
]


def test_a_real_model_plays_a_real_task_and_gets_the_score_that_it_earns(
    release_dir, tmp_path, new_page
):
    with Server(tmp_path, "--slots", "2") as server:
        server.command("release", "import", release_dir, "--partial")
        page = new_page(server.url)
        page.goto(server.sign_in_link)
        trial = {"task": TASK, "frame_cap": 3, "max_ticks": 6}
        submit_model(page, "interactivebench-rehearsal", URL, MODEL, trial=trial)
        expect(page.locator("[data-run-state]")).to_have_text("finished", timeout=PATIENCE_S * 1000)
        page.get_by_label("Review priority").fill("10")
        page.get_by_role("button", name="Save").click()
        page.locator(".task-grid a").click()
        expect(page.locator("video")).to_be_visible(timeout=SLOW)
        assert seek(page.locator("video"), 0.5)[1] == 512

        # This test's reviewer reads the three goals off the page, in the criteria's order.
        goals = page.locator("section", has_text="Native score").locator(".checks .badge")
        archived, packet, pen = (badge.inner_text() == "yes" for badge in goals.all()[:3])
        held = [archived, archived and packet, archived and pen, archived and packet and pen]
        start_reviewing(page)
        expect(page.locator("#task-name")).to_have_text(TASK)
        expect(page.locator("#criteria > li")).to_have_count(4)
        judge(page, ["y" if value else "n" for value in held])

        def reviewed():
            (episode,) = server.get("episodes/", task_id=TASK)["results"]
            return episode["rubric"] and episode

        episode = wait_for(reviewed, "the review")
        earned = 0.4 * held[0] + 0.3 * held[1] + 0.3 * held[2]
        assert episode["rubric"] == {"passed": all(held), "completion": pytest.approx(earned)}
        page.goto("/boards/interactivebench-rehearsal/?score=rubric")
        expect(page.locator("[data-unranked]")).to_contain_text(MODEL)
        page.goto("/boards/interactivebench/")
        expect(page.locator("main")).not_to_contain_text(MODEL)

        assert server.get(f"runs/{episode['run']}/")["summary"]["input_tokens"] > 0
        steps = server.get(f"episodes/{episode['id']}/steps/")["results"]
        lines = [f"{s['kind']}: {s['text'] or s['mode']}" for s in steps if s["kind"] != "action"]
        print(*lines, f"native {episode['native']}, rubric {episode['rubric']}", sep="\n")
